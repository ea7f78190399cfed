import { once } from "node:events";
import { connect } from "node:http2";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { startTestServer } from "../support/server.js";

const PATH = "/caproute.v1.RoutingService/Lease";
const DAY_MS = 86_400_000;
const WAIT = { requiredCapabilities: ["job:a"], waitForAgent: true, maxWait: { nanos: 100_000_000 } };
const FRAME = Buffer.from("\0\0\0\0\x10\x12\x05job:a\x52\x05\x10\x80\xc2\xd7\x2f\x58\x01", "latin1");

async function serve() {
  const server = await startTestServer();
  onTestFinished(server.close);
  return server;
}

test("a distant deadline lets a call wait, on both ports", async () => {
  const { url, grpcPort } = await serve();
  const session = connect(`http://127.0.0.1:${grpcPort}`);
  onTestFinished(() => session.destroy());
  // The last shows that a near deadline still counts.
  for (const [timeout, status] of [
    ["720H", "0"],
    ["2592000S", "0"],
    ["99999999H", "0"],
    ["5m", "4"],
  ] as const) {
    const headers = { ":method": "POST", ":path": PATH, "content-type": "application/grpc", "grpc-timeout": timeout };
    const call = session.request(headers).end(FRAME).resume();
    const ending = once(call, "trailers");
    const [response] = await once(call, "response");
    expect(response["grpc-status"] ?? (await ending)[0]["grpc-status"], timeout).toBe(status);
    const web = { "content-type": "application/grpc-web", "grpc-timeout": timeout };
    const reply = await fetch(url + PATH, { method: "POST", headers: web, body: FRAME });
    expect(await reply.text(), timeout).toContain(`grpc-status: ${status}`);
  }
  const headers = { "content-type": "application/json", "connect-timeout-ms": String(30 * DAY_MS) };
  const reply = await fetch(url + PATH, {
    method: "POST",
    headers,
    body: JSON.stringify({ ...WAIT, maxWait: "0.1s" }),
  });
  expect(await reply.json()).toMatchObject({ outcome: "OUTCOME_UNROUTABLE" });
});

test("the SDK takes a distant deadline too", async () => {
  const client = createClient({ url: (await serve()).url });
  onTestFinished(() => client.close());
  expect(await client.routing.lease(WAIT, { timeoutMs: 30 * DAY_MS })).toMatchObject({ retryable: false });
});
