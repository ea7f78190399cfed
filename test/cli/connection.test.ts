import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { readDuration } from "../../src/sdk/duration.js";
import { runCli } from "../support/process.js";

async function listen(listener: RequestListener): Promise<{ server: Server; url: string }> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function expectOneLine(args: string[], text: string): Promise<void> {
  const { code, stdout, stderr } = await runCli(args, {
    env: { CAPROUTE_SERVER: (await listen((_request, response) => response.end())).url },
  });
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(text);
}

test("a server that is not running gets one line", async () => {
  const { server, url } = await listen(() => {});
  await once(server.close(), "close");
  await expectOneLine(["agents", "--server", url], `cannot reach ${url}: connection refused`);
});

test("a dispatch is told how to avoid a second task only if it may have made one", async () => {
  const { server, url } = await listen((request) => request.socket.destroy());
  const dispatch = ["dispatch", "job:a", "--server", url];
  await expectOneLine(dispatch, "to retry without a second task, add --request-id");
  await once(server.close(), "close");
  await expectOneLine(dispatch, "with --server or CAPROUTE_SERVER\n");
});

test.each([200, 404])("a web server that answers %i is not taken for caproute", async (status) => {
  const { url } = await listen((_request, response) =>
    response.writeHead(status, { "content-type": "text/html" }).end("<p>"),
  );
  await expectOneLine(["agents", "--server", url], "does not answer like caproute");
});

test("a silent server is given up on", async () => {
  const { url } = await listen(() => {});
  await expectOneLine(["agents", "--server", url, "--call-timeout", "200ms"], "did not answer in time");
});

test("the token is sent as a Bearer header", async () => {
  const seen: unknown[] = [];
  const { url } = await listen((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(200, { "content-type": "application/proto" }).end();
  });
  await runCli(["agents"], { env: { CAPROUTE_SERVER: url, CAPROUTE_TOKEN: "secret\n" } });
  expect(seen).toEqual(["Bearer secret", "Bearer secret"]);
});

test.each([
  [["apply", "missing.yaml"], "missing.yaml: no such file"],
  [["agents", "--server", "postgres://127.0.0.1/x"], "is not an HTTP address"],
  [["agents", "dissable", "a"], 'did you mean "disable"?'],
  [["lease", "job:x", "--ttl", "30"], "a number with a unit"],
  [["lease", "job:x", "--parent", ""], "It is empty"],
  [["agents", "--namespace", ""], "--namespace is empty"],
  [["serve", "--token", "x"], "--token is an option of the client commands"],
])("%j is refused before any call", async (args, text) => {
  await expectOneLine(args, text);
});

test("a duration is read whole or not at all", () => {
  expect(["500ms", "1.5s", "5m", "1h30m", "1d", "0"].map(readDuration)).toEqual([
    500, 1_500, 300_000, 5_400_000, 86_400_000, 0,
  ]);
  expect(["", "30", "-5s", "5min", "1h30", "x5s"].filter((text) => readDuration(text) !== undefined)).toEqual([]);
});

test.each([
  [["-n", "Team-A"], "team-a"],
  [[], "default"],
  [["-n", "名前"], "default"],
])("with %j, the namespace header is %s", async (flags, value) => {
  const seen = new Set<unknown>();
  const { url } = await listen((request, response) => {
    seen.add(request.headers["caproute-namespace"]);
    response.writeHead(200, { "content-type": "application/proto" }).end();
  });
  await runCli(["agents", ...flags], { env: { CAPROUTE_SERVER: url } });
  expect([...seen]).toEqual([value]);
});
