import { afterAll, beforeAll, expect, test } from "vitest";
import { SCHEMES } from "../../src/control/triggers/connections/schemes.js";
import { atOnce } from "../../src/core/slices.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatched, freshSource, post, SECRET, standardHeaders } from "../support/webhooks.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

async function paidSource() {
  const source = await freshSource(server, Provider.STANDARD_WEBHOOKS);
  await source.triggers.putEventType({ eventType: { name: "invoice.paid" } });
  await source.subscribe({ eventType: "invoice.paid" });
  return source;
}

const secretOf = (bytes: number) => `whsec_${Buffer.alloc(bytes, 0xfb).toString("base64")}`;

test("an event needs a fresh signature, and fires once, under either family of headers", async () => {
  const source = await paidSource();
  await expect(source.subscribe()).rejects.toThrow("comes from GITHUB");
  const body = '{"type":"Invoice.Paid"}';
  const statuses: number[] = [];
  for (const [id, options] of [
    ["stale", { age: 600_000 }],
    ["fresh", {}],
    ["fresh", { age: 5_000, prefix: "svix" }],
    ["branded", { prefix: "svix" }],
    ["forged", { prefix: "svix", secret: secretOf(24) }],
  ])
    statuses.push((await post(server.url + source.path, body, standardHeaders(id, body, options))).status);
  expect(statuses).toEqual([401, 200, 200, 200, 401]);
  expect(await dispatched(source)).toEqual(["branded", "fresh"]);
});

test("an event is named as senders name it, and one with no name can be subscribed to", async () => {
  const source = await paidSource();
  await source.subscribe({ eventType: "standard_webhooks.any", filter: { "/status": "done" } });
  for (const [id, payload] of Object.entries({
    camel: { eventType: "invoice.paid" },
    other: { type: "invoice.sent", event: "invoice.paid" },
    plain: { type: 7, event: "invoice.paid" },
    snake: { event_type: "invoice.paid" },
    unnamed: { status: "done" },
  })) {
    const body = JSON.stringify(payload);
    expect((await post(server.url + source.path, body, standardHeaders(id, body))).status).toBe(200);
  }
  expect(await dispatched(source)).toEqual(["camel", "plain", "snake", "unnamed"]);
});

test("a secret needs neither its padding nor its prefix, but 24 bytes of base64", async () => {
  const source = await paidSource();
  const update = (secret) => source.triggers.updateConnection({ connection: { name: "source", secret } });
  await expect(update(secretOf(23))).rejects.toThrow("holds 23 bytes");
  for (const odd of [`${SECRET}=`, `whpk_${SECRET.slice(6)}`, "a long phrase that is no base64 at all"])
    await expect(update(odd)).rejects.toThrow("is not base64");
  for (const [bytes, leftOff] of [
    [24, /^whsec_/],
    [25, /==$/],
    [26, /^whsec_|=$/g],
  ]) {
    const secret = secretOf(bytes);
    await update(secret.replace(leftOff, ""));
    expect((await post(server.url + source.path, "{}", standardHeaders("id", "{}", { secret }))).status).toBe(200);
  }
});

test("a short secret that is already stored still verifies", () => {
  const secret = secretOf(4);
  const headers = standardHeaders("id", "{}", { secret });
  const sent = { body: Buffer.from("{}"), header: (name) => headers[name] ?? "" };
  expect(atOnce(SCHEMES.STANDARD_WEBHOOKS.read(sent, secret))).toMatchObject({ id: "id" });
});
