import type { Progress } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { type CapabilityOptions, createAgent, FinalError, type Handler } from "../../src/sdk/agent/agent.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { numbered } from "../scenarios/scenario.js";
import type { Fleet } from "../support/fleet.js";
import { hasPostgres } from "../support/postgres.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { eventually } from "../support/waits.js";
import { openSession } from "./session.js";

const ORIGIN = "https://app.example";
const NEWEST = { versionNegotiation: { mode: { pin: "2026-07-28" } } } as const;
const TEXT = { type: "text", text: "done" };

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ ...WITH_TOKENS, corsOrigins: [ORIGIN] });
});
afterAll(() => server.close());

/** A new namespace in which an agent has the tool `t__Run`, and a caller's token. */
async function withTool(handler: Handler, options: CapabilityOptions = { description: "Runs" }) {
  const admin = await rootOf(server);
  const { namespace } = admin;
  const connection = { url: server.url, token: ADMIN_TOKEN, namespace };
  const agent = createAgent({
    ...connection,
    name: "w",
    capacity: 4,
    handleSignals: false,
    drainTimeoutMs: 1,
    log() {},
  });
  onTestFinished(agent.stop);
  await agent.capability("tool:t/Run", handler, options).start();
  const { token, tokenId } = await issue(server, admin, { role: Role.CALLER, principal: "user:a" });
  return { admin, agent, token, tokenId };
}

const untilStopped: Handler = ({ signal }) =>
  new Promise((resolve) => signal.addEventListener("abort", () => resolve({})));

function untilStates({ tasks }: Fleet, ...states: TaskState[]): Promise<unknown> {
  return eventually(async () =>
    expect((await tasks.listTasks({})).tasks.map(({ state }) => state).reverse()).toEqual(states),
  );
}

function post(token: string, message: object, { url = server.url } = {}) {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-session-id": "one",
  };
  return fetch(`${url}/mcp`, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
}
const CALL = { id: 1, method: "tools/call", params: { name: "t__Run", _meta: { progressToken: 1 } } };

describe.each([
  ["an older client", undefined],
  ["the newest client", NEWEST],
])("%s", (_, era) => {
  test("lists a capability with its schema, calls it as its own task, and gets its events as progress", async () => {
    const events = [{ progress: 0, total: 2 }, { text: "a" }, { progress: 1, total: 2, message: "b" }, { other: 1 }];
    const { admin, token } = await withTool(
      async ({ input, emit }) => {
        for (const event of events) await emit(event);
        return { got: input };
      },
      { description: "Runs", inputSchema: z.object({ n: z.number() }) },
    );
    const { client, call } = await openSession(server, token, era);
    expect((await client.listTools()).tools).toMatchObject([
      { name: "delegate" },
      { name: "explain_route" },
      { name: "t__Run", description: "Runs", inputSchema: { properties: { n: { type: "number" } }, required: ["n"] } },
    ]);
    const heard: Progress[] = [];
    const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
    const request = { name: "t__Run", arguments: { n: 1 }, _meta: { traceparent } };
    expect(await client.callTool(request, { onprogress: (progress) => heard.push(progress) })).toMatchObject({
      content: [{ text: '{"got":{"n":1}}' }],
      structuredContent: { got: { n: 1 } },
    });
    expect(heard).toEqual([
      events[0],
      { progress: 1e-6, message: "a" },
      events[2],
      { progress: 1 + 1e-6, message: '{"other":1}' },
    ]);
    expect((await admin.tasks.listTasks({})).tasks).toMatchObject([{ owner: "user:a", traceparent }]);
    await expect(call("t__Run", { n: "one" })).rejects.toThrow(/^the input is not valid: input\.n/);
    await expect(call("t__run")).rejects.toThrow("not found");
  });

  test("cancels its own task, and not that of another client with its token and request id", async () => {
    const { admin, token } = await withTool(untilStopped);
    const [first, second] = [await openSession(server, token, era), await openSession(server, token, era)];
    const stop = new AbortController();
    const cancelled = first.client.callTool({ name: "t__Run" }, { signal: stop.signal }).catch(() => "cancelled");
    await untilStates(admin, TaskState.RUNNING);
    const dropped = second.call("t__Run").catch(() => "dropped");
    await untilStates(admin, TaskState.RUNNING, TaskState.RUNNING);
    stop.abort();
    await untilStates(admin, TaskState.CANCELLED, TaskState.RUNNING);
    await second.client.close();
    await untilStates(admin, TaskState.CANCELLED, TaskState.CANCELLED);
    expect([await cancelled, await dropped]).toEqual(["cancelled", "dropped"]);
  });
});

test("a tool's own result is not wrapped again, and an output that only looks like one is", async () => {
  const { token } = await withTool(async ({ input, emit }) => {
    if (!input.isError) return input;
    await emit({ result: input });
    throw new FinalError("done");
  });
  const { client } = await openSession(server, token);
  const resultOf = (output: Record<string, unknown>) => client.callTool({ name: "t__Run", arguments: output });
  const result = { content: [TEXT], structuredContent: { a: 1 } };
  expect(await resultOf(result)).toEqual(result);
  expect(await resultOf({ ...result, isError: true })).toEqual({ ...result, isError: true });
  for (const output of [{ content: [TEXT], usage: 1 }, { content: ["text"] }, {}])
    expect((await resultOf(output)).structuredContent).toEqual(output);
});

test("a quota's refusal is a tool error with its reason, and a rule takes the tool away from its principal alone", async () => {
  const { admin, token } = await withTool(() => ({}));
  await admin.policy.putQuota({ quota: { name: "hourly", limit: 1, window: { seconds: 3_600n } } });
  const { client, call } = await openSession(server, token, undefined, "?queue_seconds=0");
  await call("t__Run");
  await expect(call("t__Run")).rejects.toThrow(/^UNROUTABLE: .*hourly/);
  const rule = { name: "no", effect: Effect.DENY, principals: ["user:a"], capabilities: ["tool:t/*"], groups: ["*"] };
  await admin.policy.putRule({ rule });
  expect((await client.listTools()).tools).toHaveLength(2);
  await expect(call("t__Run")).rejects.toThrow("not found");
  const root = await openSession(server, ADMIN_TOKEN, undefined, `?namespace=${admin.namespace}`);
  expect((await root.client.listTools()).tools).toHaveLength(3);
  expect(await root.call("explain_route", { required_capabilities: ["tool:t/run"] })).toMatchObject({
    outcome: "OUTCOME_BUSY",
  });
  await expect(openSession(server, token, undefined, "?namespace=default")).rejects.toThrow("namespace");
});

test("a running agent's new description is listed, and a name with a digest is called", async () => {
  const { agent, token } = await withTool(() => ({}));
  const { client, call } = await openSession(server, token);
  agent.capability("tool:t/Run", () => ({}), { description: "Changed" });
  await eventually(async () => expect((await client.listTools()).tools[2]?.description).toBe("Changed"));
  agent.capability("tool:u/read.file", () => ({ read: true }), { description: "Reads" });
  await eventually(async () =>
    expect(await call((await client.listTools()).tools[3]?.name ?? "none")).toEqual({ read: true }),
  );
});

test("a long list is paged, and one agent's odd schema spoils nothing", async () => {
  const admin = await rootOf(server);
  const capabilities = numbered("tool:t", 1_200);
  const inputSchema = { $schema: 1, type: ["object", "null"], properties: { any: true }, required: "any" };
  const capabilityDetails = capabilities.map((capability) => ({ capability, inputSchema }));
  await admin.put("many", capabilities, { acceptsTasks: true, capabilityDetails });
  const { token } = await issue(server, admin, { role: Role.CALLER, principal: "user:a" });
  const { client } = await openSession(server, token);
  const { tools } = await client.listTools();
  expect(tools.slice(2).map(({ name }) => name)).toEqual(numbered("t", 1_200));
  expect(tools[2]?.inputSchema).toEqual({ type: "object", properties: { any: {} } });
  await expect(client.listTools({ cursor: "odd" })).rejects.toThrow("cursor is not from this list");
});

test("descriptions that grow in JSON make shorter pages", async () => {
  const admin = await rootOf(server);
  const description = "\x01".repeat(150_000);
  for (const capability of numbered("tool:t", 6))
    await admin.put(capability, [capability], { acceptsTasks: true, capabilityDetails: [{ capability, description }] });
  const { token } = await issue(server, admin, { role: Role.CALLER, principal: "user:a" });
  const page = await (await post(token, { id: 1, method: "tools/list" })).text();
  expect(Buffer.byteLength(page)).toBeLessThan(2 ** 20);
  expect((await (await openSession(server, token)).client.listTools()).tools).toHaveLength(2 + 6);
});

test("a client that reads late gets every event, in order", async () => {
  const { admin, token } = await withTool(async ({ emit }) => {
    for (let progress = 1; progress <= 200; progress++) await emit({ progress, message: "x".repeat(30_000) });
    return {};
  });
  const response = await post(token, CALL);
  await untilStates(admin, TaskState.SUCCEEDED);
  const text = await response.text();
  expect(text.match(/(?<="progress":)\d+/g)?.map(Number)).toEqual(Array.from({ length: 200 }, (_, at) => at + 1));
  expect(text.slice(-200)).toContain('"structuredContent":{}');
});

test("a revoked token's call ends with an error", async () => {
  const { admin, token, tokenId } = await withTool(untilStopped);
  const response = await post(token, CALL);
  await untilStates(admin, TaskState.RUNNING);
  await admin.tokens.revokeToken({ tokenId });
  expect(await response.text()).toMatch(/revoked.*may still run.*"isError":true/);
});

test("another replica has the details, takes a cancel, and cancels its calls' tasks when it stops", async ({
  skip,
}) => {
  if (!hasPostgres()) skip("this machine has no PostgreSQL");
  const { admin, token } = await withTool(untilStopped);
  const other = await startTestServer({ ...WITH_TOKENS, databaseUrl: server.databaseUrl });
  const { url } = other;
  try {
    const cancelled = await post(token, CALL, { url });
    await untilStates(admin, TaskState.RUNNING);
    await post(token, { method: "notifications/cancelled", params: { requestId: 1 } });
    expect(await cancelled.text()).toContain("CANCELLED");
    const cut = (await post(token, CALL, { url })).text();
    await untilStates(admin, TaskState.CANCELLED, TaskState.RUNNING);
    await other.close();
    expect(await cut).toContain("SHUTTING_DOWN");
    await untilStates(admin, TaskState.CANCELLED, TaskState.CANCELLED);
  } catch (error) {
    await other.close();
    throw error;
  }
});

test("a page of an allowed origin may send MCP's headers, and read its session id", async () => {
  const asked = ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-session-id", "mcp-param-region"];
  const { headers } = await fetch(`${server.url}/mcp`, {
    method: "OPTIONS",
    headers: { origin: ORIGIN, "access-control-request-headers": asked.join(",") },
  });
  expect(headers.get("access-control-allow-headers")?.toLowerCase().split(", ")).toEqual(expect.arrayContaining(asked));
  expect(headers.get("access-control-expose-headers")).toContain("Mcp-Session-Id");
});
