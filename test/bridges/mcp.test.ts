import { randomUUID } from "node:crypto";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { handlerOf } from "../../src/cli/bridge/call.js";
import { targetOf } from "../../src/cli/bridge/credentials.js";
import { mcpServer } from "../../src/cli/bridge/mcp.js";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { ROOT, runCli, startCli } from "../support/process.js";
import { createTools } from "./mcp-tools.js";
import { listening, SECRET, TRACEPARENT, useStage, WITH_SECRET } from "./stage.js";

const stage = useStage();
const TOOL = "tool:t/doit";
const ALL = [TOOL, "tool:t/second", "tool:t/third"];

/** The official server, in each of its ways to serve HTTP. */
async function httpServer(kind = "stateless") {
  const { state, createServer } = createTools();
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();
  const front: { handler?: RequestListener; authorization?: string } = {};
  async function withSessions(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response("", { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
    });
    await createServer().connect(transport);
    return transport.handleRequest(request);
  }
  const legacy = kind === "2026 only" ? "reject" : "stateless";
  const serve = kind === "sessions" ? withSessions : createMcpHandler(createServer, { legacy }).fetch;
  const http = await listening(async (request, response) => {
    const { method, headers } = request;
    const body = (await text(request).catch(() => "")) || undefined;
    front.authorization = headers.authorization;
    if (front.handler && body?.includes("tools/call")) return front.handler(request, response);
    const left = new AbortController();
    response.on("close", () => left.abort());
    const reply = await serve(new Request(http.url, { method, headers: headers as never, body, signal: left.signal }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    await pipeline(reply.body ?? [], response).catch(() => {});
  });
  return { ...http, state, sessions, front };
}

async function setUp(kind?: string, options = {}) {
  const [staged, server] = await Promise.all([stage(), httpServer(kind)]);
  const target = targetOf(server.url, WITH_SECRET);
  await staged.bridge((listener) => mcpServer(target, "tool:t/", listener), { redact: target.redact, ...options });
  return { ...staged, server };
}

test.each(["stateless", "sessions", "2026 only"])("tools are listed, called and cancelled (%s)", async (kind) => {
  const { server, run, stored, client } = await setUp(kind);
  const agent = await stored();
  expect(agent?.capabilities).toEqual(ALL);
  expect(agent?.capabilityDetails[0]).toMatchObject({ originalName: "doIt", description: "Does doIt" });
  const { output, events } = await run(TOOL, { text: "hi", count: 2 }, { headers: { traceparent: TRACEPARENT } });
  expect(output).toMatchObject({
    content: [{ type: "text", text: "hi\ufffd" }],
    structuredContent: { traceparent: TRACEPARENT },
  });
  expect(events).toEqual([1, 2].map((progress) => ({ progress, total: 2, message: "going" })));
  expect(server.front.authorization).toBe(`Bearer ${SECRET}`);

  const { taskId } = await client.dispatch(TOOL, { act: "wait" });
  await expect.poll(() => server.state.waiting).toHaveLength(1);
  await client.tasks.cancelTask({ taskId });
  await expect.poll(() => server.state.cancelled).toBe(1);
});

test("a tool's error is final and keeps its text, and the server's own is tried again", async () => {
  const { run } = await setUp();
  const attempt = (input: object) => run(TOOL, input, { maxAttempts: 2, initialBackoffMs: 100 });
  for (const [input, attempts, words] of [
    [{ act: "error", text: "no such page" }, 1, "no such page"],
    [{ act: "throw", text: "-32602" }, 1, "it cannot be"],
    [{ act: "huge", text: "300000" }, 1, "over the limit of 262144"],
    [{ act: "throw", text: "-32603" }, 2, "the call to the MCP server failed"],
  ] as const) {
    const { task, events } = await attempt(input);
    expect([task?.attempts.length, task?.error, events]).toEqual([attempts, expect.stringContaining(words), []]);
  }
  const long = "e".repeat(5_000);
  const { events } = await attempt({ act: "error", text: long });
  expect(events).toMatchObject([{ result: { isError: true, content: [{ text: long }] } }]);
});

test("a server that dies fails its task at once, is down, and comes back with its new list", async () => {
  const { server, client, follow, stored, run, log } = await setUp("sessions");
  const { taskId } = await client.dispatch(TOOL, { act: "wait" });
  await expect.poll(() => server.state.waiting).toHaveLength(1);
  server.stop();
  server.sessions.clear();
  expect((await follow(taskId)).error).toContain("its stream ended without an answer");
  await expect.poll(async () => (await stored())?.downCapabilities).toEqual(ALL);
  server.state.names = ["doIt", "doit", "bad*", "x".repeat(300), "fourth"];
  await server.restart();
  await expect.poll(stored).toMatchObject({ capabilities: [TOOL, "tool:t/fourth"], downCapabilities: [] });
  expect((await run(TOOL)).error).toBe("");
  expect(log.filter((line) => line.startsWith("left out"))).toHaveLength(3);
  server.state.endless = true;
  await expect.poll(() => log.at(-1)).toBe("the MCP server is down: it lists over 2000 tools");
});

test("a task that comes while a program is between two starts is not spent", async () => {
  const command = [process.execPath, join(ROOT, "test/bridges/mcp-tools.js")];
  const outside = mcpServer({ command }, "tool:t/", { onChange() {}, warn() {} });
  onTestFinished(outside.close);
  const [offer] = (await outside.list()).offers;
  const settings = {
    noun: "it",
    agentName: "b",
    idleMs: 60_000,
    maxOutputBytes: 1_000,
    redact: String,
    onFailure() {},
  };
  const agent = createAgent({ group: "g" }).capability(TOOL, handlerOf(offer as never, settings));
  expect((await agent.test(TOOL, { act: "exit" })).error).toContain("its process ended");
  expect((await agent.test(TOOL)).output).toHaveProperty("content");
});

test("a forgotten session costs no task", async () => {
  const { server, run } = await setUp("sessions", { probeIntervalMs: 60_000 });
  server.sessions.clear();
  expect((await run(TOOL)).error).toBe("");
});

test("a server that hangs, floods, limits or talks nonsense costs one task each", async () => {
  const { server, run, client } = await setUp("stateless", { idleMs: 700 });
  const answering =
    (status: number, type: string, body: string): RequestListener =>
    (_, response) =>
      response.writeHead(status, { "content-type": type }).end(body);
  for (const [handler, words] of [
    [() => {}, "it was silent for 700ms"],
    [answering(200, "application/json", "<html>"), "its answer is not MCP"],
    [answering(200, "application/json", "{}"), "its answer is not MCP"],
    [answering(200, "text/event-stream", "data: nonsense\n\n"), "its stream ended without an answer"],
    [answering(200, "text/event-stream", "x".repeat(9_000_000)), "a message of over 8388608 bytes"],
    [answering(500, "text/plain", `bad key ${SECRET}`), "bad key [redacted]"],
  ] as [RequestListener, string][]) {
    server.front.handler = handler;
    expect((await run(TOOL)).error).toContain(words);
  }
  server.front.handler = (_, response) =>
    response.writeHead(429, { "retry-after": new Date(Date.now() + 120_000).toUTCString() }).end();
  const { taskId } = await client.dispatch(TOOL, {}, { maxAttempts: 2 });
  const waitOf = async () =>
    Number((await client.tasks.getTask({ taskId })).task?.readyTime?.seconds) - Date.now() / 1_000;
  await expect.poll(waitOf).toBeGreaterThan(100);
  server.front.handler = undefined;
  expect((await run(TOOL)).error).toBe("");
});

test("a program never sees caproute's token, is started again, and outlasts a drain", async () => {
  const { env, run, client, follow } = await stage();
  const token = "a-token-for-caproute";
  const program = [process.execPath, join(ROOT, "test/bridges/mcp-tools.js"), "--json"];
  const bridge = startCli(["bridge", "mcp", "--group", "g", "--prefix", "t", "--", ...program], {
    env: { ...env, CAPROUTE_TOKEN: token, COPY: `Bearer ${token}`, ITS_OWN: "kept" },
  });
  onTestFinished(() => void bridge.kill());
  await bridge.waitFor(/is serving 3 capabilities/, "stderr");
  const { output, events } = await run(TOOL, { act: "env", count: 500 });
  expect(events).toHaveLength(500);
  expect(JSON.stringify(output)).toContain("ITS_OWN");
  expect(JSON.stringify(output)).not.toMatch(/CAPROUTE_|a-token-for/);

  expect((await run(TOOL, { act: "exit" })).error).toContain("its process ended");
  await bridge.waitFor(/is up again/, "stderr");
  expect((await run(TOOL, { act: "flood" })).error).toContain("exceeded maximum size");
  await bridge.waitFor(/is up again.*is up again/s, "stderr");
  const { taskId } = await client.dispatch(TOOL, { act: "sleep", count: 1 });
  for await (const { event } of client.watchTask(taskId)) if (event) break;
  expect(await bridge.kill("SIGTERM")).toMatchObject({ code: 0 });
  expect((await follow(taskId)).output).toHaveProperty("content");
});

test("a program that is missing, and a header that is, are named at once", async () => {
  const { bridge } = await stage();
  const missing = bridge((listener) => mcpServer({ command: ["caproute-no-such-program"] }, "tool:t/", listener));
  await expect(missing).rejects.toThrow("no such program");
  expect(() => targetOf("http://127.0.0.1:1", { headerEnv: ["X-Key=NOT_SET"] })).toThrow(
    "NOT_SET, which is empty or not set",
  );
  expect(() => targetOf("http://127.0.0.1:1", { bearerEnv: SECRET })).toThrow(/^--bearer-env names a variable that is/);
});

test("an import by URL reads every page", async () => {
  const [{ env, stored }, server] = await Promise.all([stage(), httpServer("sessions")]);
  const flags = ["--agent", "copy", "--prefix", "t", "--bearer-env", WITH_SECRET.bearerEnv];
  expect(await runCli(["import", "mcp", server.url, ...flags], { env })).toMatchObject({ code: 0 });
  expect((await stored("copy"))?.capabilities).toEqual(ALL);
  expect(server.front.authorization).toBe(`Bearer ${SECRET}`);
});
