import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { toolsOf } from "../../src/control/tools/catalog.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { openBuilder, openSession } from "./session.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ ...WITH_TOKENS, limits: { messageBytes: 100_000 } });
});
afterAll(() => server.close());

const ROUTING = ["delegate", "explain_route"];
const ALLOW = [
  ...["find_triggers", "dry_run_subscription", "request_connection", "get_approval"],
  ...["list_schedules", "list_subscriptions", "list_connections", "list_deliveries"],
];
const ASK = [
  "test_subscription",
  ...["create", "pause", "resume", "remove"].flatMap((verb) => [`${verb}_schedule`, `${verb}_subscription`]),
];
const ALL = [...ROUTING, ...ALLOW, ...ASK];

test.each([
  ["a builder", { role: Role.AGENT, principal: "agent:a", builder: true }, ALL],
  ["an agent", { role: Role.AGENT, principal: "agent:a" }, ROUTING],
  ["an admin", { role: Role.ADMIN }, ROUTING],
  ["a caller", { role: Role.CALLER, principal: "user:a" }, ROUTING],
  ["a viewer", { role: Role.VIEWER }, []],
])("%s is offered its tools, and can call no other", async (_, fields, offered: string[]) => {
  const { token } = await issue(server, await rootOf(server), fields);
  const { client, call } = await openSession(server, token);
  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([...offered].sort());
  for (const name of ALL.filter((tool) => !offered.includes(tool)))
    await expect(call(name)).rejects.toThrow("not found");
});

test("each change needs an approval, and each tool has a closed schema and all four hints", async () => {
  const declared = toolsOf({ role: "AGENT", principal: "agent:a", namespace: "a", builder: true });
  const asking = declared.filter(({ permission }) => permission === "ask").map(({ name }) => name);
  expect(asking.sort()).toEqual([...ASK].sort());
  const { client } = await openBuilder(server, await rootOf(server), "a");
  for (const { name, inputSchema, annotations } of (await client.listTools()).tools) {
    expect(
      Object.keys(annotations ?? {}).filter((key) => key.endsWith("Hint")),
      name,
    ).toHaveLength(4);
    JSON.stringify(inputSchema, (_, part) => {
      if (part?.properties) expect(part.additionalProperties, name).toBe(false);
      return part;
    });
  }
});

test("an agent delegates under its own lease, and gets the result", async () => {
  const admin = await rootOf(server);
  const worker = createAgent({
    url: server.url,
    token: WITH_TOKENS.adminToken,
    namespace: admin.namespace,
    name: "echo",
    handleSignals: false,
  });
  onTestFinished(worker.stop);
  await worker.capability("tool:echo", ({ input }) => ({ echo: input })).start();
  await admin.put("lead", ["job:lead"]);
  const { leaseId } = await admin.grant("job:lead");
  const { call } = await openBuilder(server, admin, "lead");
  const work = { required_capabilities: ["tool:echo"] };
  await expect(call("delegate", work)).rejects.toThrow("PARENT_LEASE_REQUIRED");
  const under = { ...work, parent_lease_id: leaseId };
  expect(await call("explain_route", under)).toMatchObject({ outcome: "OUTCOME_GRANTED", selected_agent: "echo" });
  const { request_id } = await call("delegate", { ...under, input: { n: 1 } });
  expect(await call("delegate", { ...under, input: { n: 1 }, request_id, wait_seconds: 20 })).toMatchObject({
    task: { state: "TASK_STATE_SUCCEEDED", output: { echo: { n: 1 } } },
  });
  await expect(call("delegate", { ...under, input: { n: 2 }, request_id })).rejects.toThrow("another value of input");
  await expect(call("delegate", { ...under, input: { n: 2 ** 60 } })).rejects.toThrow(/input\.n .* send it as text/);
  expect((await admin.tasks.listTasks({})).tasks).toHaveLength(1);
});

test("without tokens the routing tools are open, to a client of the newest protocol too", async () => {
  const open = await startTestServer();
  onTestFinished(open.close);
  const { client, call } = await openSession(open, undefined, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(ROUTING);
  expect(await call("explain_route", { required_capabilities: ["a:b"] })).toMatchObject({
    outcome: "OUTCOME_UNROUTABLE",
  });
});

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
test.each([
  ["a good request", 200, {}, JSON.stringify(PING)],
  ["no token", 401, { authorization: "" }, JSON.stringify(PING)],
  ["a foreign page", 403, { origin: "http://localhost:1" }, JSON.stringify(PING)],
  ["another content type", 415, { "content-type": "text/plain" }, JSON.stringify(PING)],
  ["a body over the limit", 429, {}, JSON.stringify({ ...PING, params: { text: "x".repeat(100_000) } })],
  ["broken JSON", 400, {}, "{"],
  ["a number out of range", 400, {}, '{"jsonrpc":"2.0","id":1e999,"method":"ping"}'],
  ["a batch", 400, {}, JSON.stringify([PING])],
])("%s is answered with %i", async (_, status, changed, body) => {
  const headers = {
    authorization: `Bearer ${WITH_TOKENS.adminToken}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    ...changed,
  };
  const response = await fetch(`${server.url}/mcp`, { method: "POST", headers, body });
  expect(response.status, await response.text()).toBe(status);
});

test("a listing's answer stays under 4 MiB, and its pages still hold everything", async () => {
  const roomy = await startTestServer(WITH_TOKENS);
  onTestFinished(roomy.close);
  const root = await rootOf(roomy);
  await root.put("a", ["job:*"], { acceptsTasks: true });
  const { approved, client } = await openBuilder(roomy, root, "a");
  const input = { text: '"'.repeat(100_000) };
  for (let hour = 0; hour < 8; hour++)
    await approved("create_schedule", { cron: `0 ${hour} 1 1 *`, required_capabilities: ["job:a"], input });
  const counts: number[] = [];
  let page_token = "";
  do {
    const answer = await client.callTool({ name: "list_schedules", arguments: { page_token } });
    expect(JSON.stringify(answer).length).toBeLessThan(4 * 1024 * 1024);
    const page = answer.structuredContent as { schedules: object[]; next_page_token: string };
    counts.push(page.schedules.length);
    page_token = page.next_page_token;
  } while (page_token);
  expect(counts).toEqual([4, 4]);
});

test.each([
  ["{", -32700],
  [JSON.stringify([PING]), -32600],
])("%s is answered with the JSON-RPC error %i", async (body, code) => {
  const headers = { authorization: `Bearer ${WITH_TOKENS.adminToken}`, "content-type": "application/json" };
  const response = await fetch(`${server.url}/mcp`, { method: "POST", headers, body });
  expect(await response.json()).toMatchObject({ jsonrpc: "2.0", id: null, error: { code } });
});
