import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { resultOf, updateOf } from "../../src/server/a2a/output.js";
import { freshNamespace } from "../support/clients.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { all, gate, openPeer, startAgent } from "./peer.js";

const PAGE = "https://app.example.com";
const CARD = "/.well-known/agent-card.json";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ corsOrigins: [PAGE], allowedHosts: ["proxy.example"], limits: { waitingCalls: 8 } });
});
afterAll(() => server.close());

async function call(path, { method = "GET", headers = {}, body = undefined } = {}) {
  const [response] = await once(request(server.url + path, { method, headers }).end(body), "response");
  const answer = await text(response);
  return { status: response.statusCode, headers: response.headers, body: answer && JSON.parse(answer) };
}

async function peerOf(capabilities) {
  const clients = await freshNamespace(server);
  const { namespace } = clients;
  await startAgent({ url: server.url, namespace }, capabilities);
  return { clients, ...(await openPeer(`${server.url}/a2a/${namespace}/`)) };
}

test("without tokens a namespace's card has its skills, and sends the client there", async () => {
  const peer = await peerOf({ "skill:shout": [({ input }) => ({ text: input.text.toUpperCase() })] });
  const card = await peer.card();
  expect(card).toMatchObject({ skills: [{ id: "shout" }], supportedInterfaces: [{ tenant: peer.clients.namespace }] });
  expect(card.securitySchemes).toBeUndefined();
  expect((await peer.send()).artifacts[0].parts).toEqual([{ text: "HELLO" }]);
  expect((await call(CARD)).body.skills).toEqual([]);
  expect((await call(`/a2a/unknown${CARD}`)).status).toBe(404);
});

test("the card gives the address that its reader came by, and no cache may keep it", async () => {
  const forwarded = { host: "proxy.example", "x-forwarded-proto": "https", "x-forwarded-host": "other.example" };
  const { body, headers } = await call(CARD, { headers: forwarded });
  expect([body.supportedInterfaces[0].url, headers["cache-control"]]).toEqual([
    "https://proxy.example/a2a",
    "no-store",
  ]);
  expect((await call(CARD, { headers: { host: "other.example" } })).status).toBe(403);
});

test("only the pages of a listed origin may call", async () => {
  const { headers } = await call("/a2a", { method: "OPTIONS", headers: { origin: PAGE } });
  expect(headers["access-control-allow-headers"]).toContain("A2A-Version");
  expect((await call(CARD, { headers: { origin: PAGE } })).headers["access-control-allow-origin"]).toBe(PAGE);
  expect((await call("/a2a", { method: "POST", headers: { origin: "https://other.example" } })).status).toBe(403);
});

const rpc = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 7, method, params });
const sending = (fields, more = {}) =>
  rpc("SendMessage", {
    message: { messageId: "m", parts: [{ text: "a" }], metadata: { skill: "a" }, ...fields },
    ...more,
  });

test.each([
  ["bad JSON", "{", -32700, "not a valid JSON"],
  ["a batch", "[]", -32600, "one JSON-RPC message"],
  ["no method", '{"jsonrpc":"2.0"}', -32600, "request.method"],
  ["an unknown method", rpc("Dance", {}), -32601, '"Dance"'],
  ["a method of 0.3", rpc("message/send", {}), -32009, '"0.3"'],
  ["a later version", rpc("GetTask", { id: "x" }), -32009, '"2.0"', { "a2a-version": "2.0" }],
  ["no message", rpc("SendStreamingMessage", {}), -32602, "params.message"],
  ["no parts", sending({ parts: [] }), -32602, "params.message.parts"],
  ["a null part", sending({ parts: [{ text: "" }, null] }), -32602, "params.message.parts[1]"],
  ["text that is none", sending({ parts: [{ text: {} }] }), -32602, "parts[0].text"],
  ["a NUL", sending({ parts: [{ text: "\0" }] }), -32602, "NUL"],
  ["too much text", sending({ parts: [{ text: "a".repeat(300_000) }] }), -32602, "input"],
  ["far too much", sending({ parts: [{ text: "a".repeat(900_000) }] }), -32602, "by its url"],
  ["no message id", sending({ messageId: "" }), -32602, "messageId"],
  ["a long context", sending({ contextId: "c".repeat(256) }), -32602, "contextId"],
  ["a pattern for a skill", sending({ metadata: { skill: "*" } }), -32602, "metadata.skill"],
  ["one requirement as text", sending({ metadata: { requiredCapabilities: "a" } }), -32602, "requiredCapabilities"],
  ["no skill at all", sending({ metadata: {} }), -32602, "describes a skill"],
  ["an unknown tenant", sending({}, { tenant: "unknown" }), -32602, '"unknown" does not exist'],
  ["a push address", sending({}, { configuration: { taskPushNotificationConfig: {} } }), -32003, "calls no client"],
  ["a push method", rpc("ListTaskPushNotificationConfigs", { taskId: "x" }), -32003, "calls no client"],
  ["an unknown task", rpc("SubscribeToTask", { id: "x" }), -32001, '"x" does not exist'],
  ["no task id", rpc("GetTask", {}), -32602, "id"],
  ["an id that has no text", rpc("GetTask", { id: { toString: 1 } }), -32602, "params"],
  ["a huge page", rpc("ListTasks", { pageSize: 101 }), -32602, "pageSize"],
])("%s gets the protocol's error", async (_, body, code, words, headers = {}) => {
  const answer = await call("/a2a", {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
  const id = code === -32700 || code === -32600 ? null : 7;
  expect(answer.body).toMatchObject({ jsonrpc: "2.0", id, error: { code, message: expect.stringContaining(words) } });
});

test("streams count against a namespace's share, a refused one makes no task, and leaving cancels nothing", async () => {
  const { open, opened } = gate();
  const crowd = await peerOf({ "skill:a": [() => opened] });
  // The agent's own stream is the eighth.
  const tasks = await Promise.all(Array.from({ length: 7 }, async () => (await crowd.stream().next()).value.task));
  await expect(crowd.send()).rejects.toMatchObject({ data: [{ reason: "OVERLOADED" }] });
  expect((await crowd.list()).tasks).toHaveLength(7);
  const neighbour = await openPeer(server.url);
  expect((await neighbour.send({ metadata: { requiredCapabilities: ["a:b"] } })).status.state).toBe(
    "TASK_STATE_REJECTED",
  );
  crowd.leave();
  open();
  const again = await openPeer(`${server.url}/a2a/${crowd.clients.namespace}/`);
  await expect.poll(async () => (await again.send()).status.state).toBe("TASK_STATE_COMPLETED");
  await expect.poll(async () => (await again.get(tasks[6].id)).status.state).toBe("TASK_STATE_COMPLETED");
});

test("a client that reads late gets every event, in order", async () => {
  const { open, opened } = gate();
  const texts = Array.from({ length: 60 }, (_, at) => String(at).padEnd(100_000));
  async function flood(task) {
    for (const text of texts) await task.emit({ text });
    open();
    return {};
  }
  const stream = (await peerOf({ "skill:a": [flood] })).stream();
  await stream.next();
  await opened;
  const got = (await all(stream)).slice(0, -1).map(({ statusUpdate }) => statusUpdate.status.message.parts[0].text);
  expect(got.map(Number)).toEqual(texts.map(Number));
});

test("an artifact is sent again at the end only if it differs from what was streamed", async () => {
  const artifactOf = (artifactId, text) => ({ artifactId, parts: [{ text }] });
  async function revise(task) {
    for (const id of ["kept", "revised"])
      for (const text of ["y", "es"]) await task.emit({ artifact: artifactOf(id, text), append: text !== "y" });
    return { artifacts: [artifactOf("kept", "yes"), artifactOf("revised", "no!")] };
  }
  const updates = await all((await peerOf({ "skill:a": [revise] })).stream());
  const artifacts = updates.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact ?? []);
  expect(artifacts.slice(4)).toEqual([artifactOf("revised", "no!")]);
});

test("a list of the largest outputs is under 4 MiB", async () => {
  const peer = await peerOf({ "skill:a": [() => ({ text: "a".repeat(262_000), more: 1 })] });
  for (let sent = 0; sent < 9; sent++) await peer.send();
  const page = await peer.list({ includeArtifacts: true });
  expect(page.nextPageToken).not.toBe("");
  expect(JSON.stringify(page).length).toBeLessThan(2 ** 22);
});

test("a card leaves out a capability whose id would call another", async () => {
  const peer = await peerOf({ plan: [() => ({})], "skill:Plan": [() => ({})] });
  expect((await peer.card()).skills).toMatchObject([{ id: "Plan", tags: ["skill:plan"] }]);
});

test("an MCP result becomes parts, and what has no known shape is kept as data", () => {
  const content = [
    { type: "text", text: "3" },
    { type: "image", data: "AA==", mimeType: "image/png" },
    { type: "resource_link", uri: "file:///a", name: "a" },
    { type: "resource", resource: { uri: "file:///b", text: "b" } },
    { type: "novel" },
  ];
  expect(resultOf({ content, structuredContent: { sum: 3 } }).artifacts[0].parts).toEqual([
    { text: "3" },
    { raw: "AA==", mediaType: "image/png" },
    { url: "file:///a", filename: "a" },
    { text: "b", metadata: { uri: "file:///b" } },
    { data: { type: "novel" } },
    { data: { sum: 3 } },
  ]);
  for (const data of [{ artifacts: ["a.zip"] }, { artifacts: [], total: 0 }, { content: "prose" }, { text: 1 }])
    expect(resultOf(data).artifacts).toMatchObject([{ parts: [{ data }] }]);
  for (const data of [
    { status: "busy" },
    { status: { state: "on" } },
    { artifact: { artifactId: "a", parts: [null] } },
  ])
    expect(updateOf(data)).toMatchObject({ message: { parts: [{ data }] } });
  const progress = { progress: 1, message: "one" };
  expect(updateOf(progress)).toMatchObject({ message: { parts: [{ text: "one" }, { data: progress }] } });
});

test("--public-url replaces the address, and a shutdown ends a stream with its reason", async () => {
  const { dataDir, databaseUrl } = server;
  const clients = await freshNamespace(server);
  await clients.agents.putAgent({ agent: { name: "idle", capabilities: ["skill:a"], acceptsTasks: true } });
  const stream = (await openPeer(`${server.url}/a2a/${clients.namespace}/`)).stream({ metadata: { skill: "a" } });
  await stream.next();
  await Promise.all([expect(all(stream)).rejects.toThrow("SHUTTING_DOWN"), server.close()]);
  server = await startTestServer({ dataDir, databaseUrl, publicUrl: "https://example.com/fleet" });
  expect((await call(CARD)).body.supportedInterfaces[0].url).toBe("https://example.com/fleet/a2a");
});
