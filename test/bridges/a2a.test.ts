import { SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { a2aAgent } from "../../src/cli/bridge/a2a.js";
import { type CredentialFlags, targetOf } from "../../src/cli/bridge/credentials.js";
import { TaskState } from "../../src/sdk/client.js";
import { runCli } from "../support/process.js";
import { type AgentShape, a2aServer } from "./a2a-agent.js";
import { listening, SECRET, TRACEPARENT, useStage, WITH_SECRET } from "./stage.js";

const stage = useStage();
const SKILL = "skill:sayback";

// The SDK's server logs each error that it answers with.
beforeAll(() => vi.spyOn(console, "error").mockImplementation(() => {}).mockRestore);

function opening(url: string, flags: CredentialFlags = {}) {
  return (listener: Parameters<typeof a2aAgent>[2]) =>
    a2aAgent(targetOf(url, flags), { key: "k", namespace: "" }, listener);
}

async function setUp(shape: AgentShape = {}, idleMs?: number) {
  const [staged, agent] = await Promise.all([stage(), a2aServer(shape)]);
  const started = await staged.bridge(opening(agent.url, { ...WITH_SECRET, trustOrigin: [agent.origin] }), { idleMs });
  return { ...staged, agent, started };
}

const SHAPES = ["JSONRPC", "HTTP+JSON", "GRPC"].flatMap((binding) => [
  { binding, version: "1.0", streaming: true, tenant: "acme" },
  { binding, version: "1.0", streaming: false, tenant: "acme" },
  { binding, version: "0.3", streaming: true },
  { binding, version: "0.3", streaming: false },
]);

test.each(SHAPES)("a task runs, asks and is cancelled over $binding $version, streaming $streaming", async (shape) => {
  const { agent, run, client } = await setUp(shape);
  const { output, events, error } = await run(SKILL, { text: "hi" }, { headers: { traceparent: TRACEPARENT } });
  expect(error).toBe("");
  expect(output).toMatchObject({
    text: "you said hi",
    artifacts: [{ artifactId: "a", parts: [{ text: "you said hi" }] }],
  });
  expect(events.flatMap(({ artifact, text }) => (artifact ? text : [])).join("")).toBe("you said hi");
  if (shape.streaming && (shape.version === "1.0" || shape.binding === "JSONRPC"))
    expect(events).toContainEqual({
      text: "thinking",
      status: expect.objectContaining({ state: "TASK_STATE_WORKING" }),
    });
  expect(agent.heard[0]).toMatchObject({
    message: { metadata: { skill: "sayBack" } },
    headers: { authorization: `Bearer ${SECRET}`, traceparent: TRACEPARENT },
  });
  expect(agent.heard[0]?.tenant || undefined).toBe(shape.tenant);

  const { output: asked = {} } = await run(SKILL, { text: "INPUT_REQUIRED" });
  expect(asked).toMatchObject({ state: "input-required", text: "which one?", agent: "b" });
  const answered = await run(SKILL, { text: "this", contextId: asked.contextId, taskId: asked.taskId });
  expect(answered.output).toMatchObject({ text: "you said this", taskId: asked.taskId, contextId: asked.contextId });

  const { taskId } = await client.dispatch(SKILL, { text: "wait" });
  await expect.poll(() => agent.waiting.size).toBe(1);
  await client.tasks.cancelTask({ taskId });
  await expect.poll(() => agent.cancelled).toEqual([...agent.waiting.keys()]);
});

test("a principal reaches neither the context nor the task of another by stating its ids", async () => {
  const { agent, run } = await setUp();
  const as = (principal: string, input: object) => run(SKILL, input, { principal });
  const { output: asked = {} } = await as("user:ann", { text: "INPUT_REQUIRED" });
  const [ann] = agent.heard;
  for (const taskId of [asked.taskId, ann?.taskId]) {
    for (const input of [{ taskId, text: "x" }, { message: { task_id: taskId, parts: [{ text: "x" }] } }])
      expect((await as("user:bob", input)).error).toContain(
        "taskId is not one that this bridge gave to this principal",
      );
  }
  for (const contextId of [asked.contextId, ann?.contextId]) {
    await as("user:bob", {
      message: { contextId, referenceTaskIds: [asked.taskId, ann?.taskId], parts: [{ text: "x" }] },
    });
    expect(agent.heard.at(-1)?.contextId).not.toBe(ann?.contextId);
    expect(agent.heard.at(-1)?.message.referenceTaskIds).toEqual([]);
  }
  await as("user:ann", {
    message: { contextId: asked.contextId, referenceTaskIds: [asked.taskId], parts: [{ text: "x" }] },
  });
  expect(agent.heard.at(-1)).toMatchObject({ contextId: ann?.contextId, message: { referenceTaskIds: [ann?.taskId] } });

  for (const principal of ["user:ann", "user:bob", "user:ann"])
    expect((await as(principal, { text: "x", contextId: "chat" })).output?.contextId).toBe("chat");
  const [first, other, again] = agent.heard.slice(-3).map(({ contextId }) => contextId);
  expect([again === first, other === first]).toEqual([true, false]);
});

test("a stock client answers the agent's question through /a2a", async () => {
  const { agent, env } = await setUp();
  const client = await new ClientFactory().createFromUrl(env.CAPROUTE_SERVER);
  const say = async (messageId: string, parts: object[], ids = {}) => {
    const message = { messageId, role: "ROLE_USER", parts, ...ids };
    const task = await client.sendMessage(SendMessageRequest.fromJSON({ tenant: env.CAPROUTE_NAMESPACE, message }));
    return Task.toJSON(task as Task) as Record<string, unknown>;
  };
  const { id: taskId, contextId, status } = await say("1", [{ text: "INPUT_REQUIRED" }]);
  expect(status).toMatchObject({ state: "TASK_STATE_INPUT_REQUIRED", message: { parts: [{ text: "which one?" }] } });
  expect(await say("2", [{ text: "this" }, { data: { n: 1 } }], { taskId, contextId })).toMatchObject({
    id: taskId,
    status: { state: "TASK_STATE_COMPLETED" },
    artifacts: [{ parts: [{ text: "you said this" }] }],
  });
  await say("3", [{ text: "more" }], { contextId });
  expect(agent.heard[1]).toMatchObject({ taskId: agent.heard[0]?.taskId, message: { parts: [{}, {}] } });
  expect(new Set(agent.heard.map((heard) => heard.contextId)).size).toBe(1);
});

test("each way to end gives its words, and only a failure is tried again", async () => {
  const { run } = await setUp();
  const attempt = async (input: object) => {
    const { task } = await run(SKILL, input, { maxAttempts: 2, initialBackoffMs: 100 });
    return [task?.attempts.length, task?.error];
  };
  expect((await run(SKILL, { text: "chat" })).output).toMatchObject({ text: "hello", artifacts: [] });
  expect(await attempt({ text: "FAILED" })).toEqual([2, expect.stringContaining("the A2A agent failed: which one?")]);
  for (const [input, words] of [
    [{ text: "REJECTED" }, "rejected the task: which one?"],
    [{ text: "AUTH_REQUIRED" }, "asks for authentication"],
    [{ text: "huge" }, "over the 262144 bytes"],
    [{}, "it has neither"],
    [{ prompt: "x" }, "prompt"],
    [{ message: { parts: [{ kind: "file", file: {} }] } }, "parts[0] has no text"],
  ] as const)
    expect(await attempt(input)).toEqual([1, expect.stringContaining(words)]);
});

test("a stopped agent is not leased, comes back by itself, and a changed card is followed", async () => {
  const { agent, client, follow, stored, log, run } = await setUp();
  const { taskId } = await client.dispatch(SKILL, { text: "wait" });
  await expect.poll(() => agent.waiting.size).toBe(1);
  agent.stop();
  await expect.poll(async () => (await stored())?.downCapabilities).toEqual([SKILL]);
  expect(await client.routing.lease({ requiredCapabilities: [SKILL] })).toMatchObject({
    selectedAgent: "",
    retryable: true,
  });
  expect((await follow(taskId)).error).toContain("the call to the A2A agent failed: the connection was refused");
  expect(log.filter((line) => line.includes("is down"))).toHaveLength(1);

  agent.skills.splice(0, 1, ...["new", "New", "a*", ""].map((id) => ({ id, name: "", description: "" })));
  await agent.restart();
  await expect.poll(stored).toMatchObject({ capabilities: ["skill:new"], downCapabilities: [], version: "3" });
  expect((await run("skill:new", { text: "hi" })).output?.text).toBe("you said hi");
});

test("a task that was never sent waits for a restart, and one that was is not sent again", async () => {
  const [{ bridge, client, follow, log }, agent] = await Promise.all([stage(), a2aServer({})]);
  await bridge(opening(agent.url), { probeIntervalMs: 60_000 });
  const outages = () => log.filter((line) => line.includes("is down"));
  agent.stop();
  const { taskId } = await client.dispatch(SKILL, { text: "wait" });
  await expect.poll(outages).toHaveLength(1);
  await agent.restart();
  for await (const { event } of client.watchTask(taskId)) if (event) break;
  expect(agent.heard).toHaveLength(1);

  await expect.poll(() => log.at(-1)).toContain("is up again");
  agent.stop();
  await expect.poll(outages).toHaveLength(2);
  await agent.restart();
  expect((await follow(taskId)).error).toContain("the connection was refused");
  expect(agent.heard).toHaveLength(1);
});

test("a gRPC agent is down when its own port is, although its card is still served", async () => {
  const { agent, stored, run } = await setUp({ binding: "GRPC" });
  agent.grpc.stop();
  await expect.poll(async () => (await stored())?.downCapabilities).toEqual([SKILL]);
  await agent.grpc.start();
  await expect.poll(async () => (await stored())?.downCapabilities).toEqual([]);
  expect((await run(SKILL, { text: "hi" })).error).toBe("");
});

test("a stream that is cut goes on by polling, with no text twice", async () => {
  const { agent, client, follow } = await setUp();
  const { taskId } = await client.dispatch(SKILL, { text: "wait" });
  for await (const { event } of client.watchTask(taskId)) if (event?.artifact) break;
  agent.server.closeAllConnections();
  for (const end of agent.waiting.values()) end("COMPLETED");
  const { output, events } = await follow(taskId);
  expect(output?.text).toBe("you said wait");
  expect(events.flatMap(({ artifact, text }) => (artifact ? text : []))).toEqual(["you said ", "wait"]);
  expect(agent.heard).toHaveLength(1);
});

test("an agent that hangs costs one task, which it is told to cancel", async () => {
  const { agent, run } = await setUp({}, 2_000);
  expect((await run(SKILL, { text: "wait" })).error).toContain("it was silent for 2s");
  await expect.poll(() => agent.cancelled).toHaveLength(1);
  expect((await run(SKILL, { text: "hi" })).task?.state).toBe(TaskState.SUCCEEDED);
});

test("an agent that floods, limits or talks nonsense costs one task each", async () => {
  const { agent, run, client } = await setUp({});
  const streamed = (body: string) => (_: unknown, response: import("express").Response) =>
    void response.type("text/event-stream").end(body);
  for (const [handler, words] of [
    [streamed("data: <html>\n\n"), "Failed to parse"],
    [streamed(""), "its stream ended without an answer"],
    [streamed("x".repeat(5_000_000)), "exceeded the maximum"],
    [(_, response) => void response.status(500).end("x".repeat(9_000_000)), "a message of over 8388608 bytes"],
    [(_, response) => void response.redirect(307, "/a2a"), "redirects more than 5 times"],
  ] as [typeof agent.front.handler, string][]) {
    agent.front.handler = handler;
    expect((await run(SKILL, { text: "hi" })).error).toContain(words);
  }
  agent.front.handler = (_, response) => void response.status(429).set("retry-after", "120").end();
  const { taskId } = await client.dispatch(SKILL, { text: "hi" }, { maxAttempts: 2 });
  const waitOf = async () =>
    Number((await client.tasks.getTask({ taskId })).task?.readyTime?.seconds) - Date.now() / 1_000;
  await expect.poll(waitOf).toBeGreaterThan(100);
  agent.front.handler = undefined;
  expect((await run(SKILL, { text: "hi" })).task?.state).toBe(TaskState.SUCCEEDED);
});

describe("credentials stay with the origin that was given", () => {
  test("when the card points elsewhere", async () => {
    const [{ bridge, run, log }, agent] = await Promise.all([stage(), a2aServer()]);
    const given = await listening((_, response) => response.end(JSON.stringify(agent.card)));
    const seen: unknown[] = [];
    agent.server.on("request", ({ headers }) => seen.push(headers.authorization));
    await bridge(opening(given.url, WITH_SECRET));
    expect((await run(SKILL, { text: "hi" })).output?.text).toBe("you said hi");
    expect(new Set(seen)).toEqual(new Set([undefined]));
    expect(log.join()).toContain(`--trust-origin ${agent.url}`);
  });

  test("when a redirect does", async () => {
    const { agent, run } = await setUp();
    const reached = vi.fn((_, response) => response.end());
    const other = await listening(reached);
    agent.front.handler = (_, response) => response.redirect(307, other.url);
    expect((await run(SKILL, { text: "hi" })).error).toContain(`redirects to another origin, ${other.url}`);
    expect(reached).not.toHaveBeenCalled();
  });
});

test("a card that is none is refused at once, by its fault", async () => {
  const { bridge } = await stage();
  for (const [status, body, words] of [
    [404, "", "it has no card at /.well-known/agent-card.json or /.well-known/agent.json"],
    [401, "", "HTTP 401 Unauthorized; check the bridge's --bearer-env"],
    [200, "<html>", "its card is not JSON"],
    [200, '{"name":"x","url":"unix:/x","preferredTransport":"GRPC"}', "no A2A 0.3 or 1.0 address"],
  ] as const) {
    const { url } = await listening((_, response) => response.writeHead(status).end(body));
    await expect(bridge(opening(url))).rejects.toThrow(words);
  }
});

test("an import by URL keeps the card's binding and tenant", async () => {
  const [{ env, stored }, agent] = await Promise.all([stage(), a2aServer({ binding: "HTTP+JSON", tenant: "acme" })]);
  expect(await runCli(["import", "a2a", agent.url], { env })).toMatchObject({ code: 0 });
  expect(await stored("echo")).toMatchObject({
    endpoint: `${agent.url}/a2a`,
    endpointBinding: "HTTP+JSON",
    endpointTenant: "acme",
    capabilityDetails: [{ capability: SKILL, originalName: "sayBack" }],
  });
});
