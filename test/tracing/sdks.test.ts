// The server here makes no spans, so what it stores and hands to agents is exactly what the SDKs sent.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import { join } from "node:path";
import { context, propagation, type SpanContext, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { core, node, tracing } from "@opentelemetry/sdk-node";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { a2aAgent } from "../../src/cli/bridge/a2a.js";
import { targetOf } from "../../src/cli/bridge/credentials.js";
import { createAgent, type Handler } from "../../src/sdk/agent/agent.js";
import { createClient } from "../../src/sdk/client.js";
import { a2aServer } from "../bridges/a2a-agent.js";
import { TRACEPARENT, useStage } from "../bridges/stage.js";
import { startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { runCli } from "../support/process.js";
import { PYTHON_SDK, requiredTracingPython } from "../support/python.js";
import { startTestServer } from "../support/server.js";

const stage = useStage();
const python = requiredTracingPython();
const exporter = new tracing.InMemorySpanExporter();
const tracer = trace.getTracer("test");

beforeAll(() =>
  new node.NodeTracerProvider({ spanProcessors: [new tracing.SimpleSpanProcessor(exporter)] }).register(),
);
beforeEach(() => exporter.reset());
afterAll(() => {
  for (const api of [trace, context, propagation]) api.disable();
});

const textOf = (span?: SpanContext) => (span ? `00-${span.traceId}-${span.spanId}-01` : "");
const active = () => textOf(trace.getActiveSpan()?.spanContext());

/** Runs `work` in a new trace, and gives that trace's context beside its result. */
function traced<Value>(work: () => Promise<Value>) {
  return tracer.startActiveSpan("caller", async () => ({ caller: active(), value: await work() }));
}

function ended(name: string) {
  const span = exporter.getFinishedSpans().find((one) => one.name === name);
  if (!span) throw new Error(`no span "${name}" has ended`);
  const { kind, status, attributes, events } = span;
  return { own: textOf(span.spanContext()), parent: textOf(span.parentSpanContext), kind, status, attributes, events };
}

/** The calls from now on, as an instrumentation of HTTP meets them. */
function watchCalls() {
  const calls: { name: string; isRecorded: boolean; header: unknown }[] = [];
  function note(message: unknown): void {
    const { request } = message as { request: ClientRequest };
    const isRecorded = !core.isTracingSuppressed(context.active());
    calls.push({ name: request.path.replace(/.*\//, ""), isRecorded, header: request.getHeader("traceparent") });
  }
  subscribe("http.client.request.start", note);
  onTestFinished(() => void unsubscribe("http.client.request.start", note));
  return calls;
}

async function startAgent(env: Record<string, string>, name: string, handler: Handler) {
  const place = { url: env.CAPROUTE_SERVER, namespace: env.CAPROUTE_NAMESPACE };
  const agent = createAgent({ ...place, name, capacity: 8, handleSignals: false, log() {} });
  await agent.capability(`${name}:*`, handler).start();
  onTestFinished(() => agent.stop());
}

test("each call of a batch keeps its caller's trace, and the batch is in none", async () => {
  const { client, env } = await stage();
  await startAgent(env, "job", () => ({}));
  const calls = watchCalls();
  const leased = async (options = {}) => {
    const { leaseId } = await client.lease("job:a", options);
    return async () => (await client.routing.getLease({ leaseId })).lease?.traceparent;
  };
  const dispatched = async (options = {}) => {
    const { traceparent } = await client.dispatch("none:a", {}, options);
    return async () => traceparent;
  };
  for (const [name, send] of Object.entries({ BatchLease: leased, BatchDispatch: dispatched })) {
    calls.length = 0;
    const [first, second, plain, stated] = await Promise.all([
      traced(send),
      traced(send),
      send(),
      traced(() => send({ traceparent: TRACEPARENT })),
    ]);
    expect(calls.filter((call) => /Lease|Dispatch/.test(call.name))).toEqual([{ name, isRecorded: false }]);
    const stored = await Promise.all([first.value(), second.value(), plain(), stated.value()]);
    expect(stored).toEqual([first.caller, second.caller, "", TRACEPARENT]);
  }
});

test("a call of a service picks up the active span, and a stated header wins over it", async () => {
  const { client, env } = await stage();
  const request = { requiredCapabilities: ["none:a"] };
  const { caller, value } = await traced(() => client.tasks.dispatch(request));
  expect(value.task?.traceparent).toBe(caller);

  const headers = { TraceParent: TRACEPARENT };
  const stating = createClient({ url: env.CAPROUTE_SERVER, namespace: env.CAPROUTE_NAMESPACE, headers });
  onTestFinished(() => stating.close());
  const { value: tasks } = await traced(async () => [
    await client.dispatch("none:a", {}, { headers }),
    (await client.tasks.dispatch(request, { headers })).task,
    await stating.dispatch("none:a"),
    (await stating.tasks.dispatch(request)).task,
  ]);
  expect(tasks.map((task) => task?.traceparent)).toEqual(Array(4).fill(TRACEPARENT));
  expect(await client.dispatch("none:a", {}, { traceparent: "not\none" })).toMatchObject({ traceparent: "" });
});

test("a handler runs in its task's trace and never in its agent's, and its error's message stays out", async () => {
  const { client, env } = await stage();
  const calls = watchCalls();
  await traced(() =>
    startAgent(env, "job", async ({ input, emit }) => {
      tracer.startSpan("inner").end();
      await emit({});
      throw new RangeError(String(input.text));
    }),
  );
  const run = () => client.runTask("job:a", { text: "hunter2" }, { maxAttempts: 1 });
  const { caller, value } = await traced(run);
  const handled = ended("handle job:*");
  expect(handled).toMatchObject({ parent: caller, kind: SpanKind.CONSUMER, events: [] });
  expect(handled.status).toEqual({ code: SpanStatusCode.ERROR });
  expect(handled.attributes).toMatchObject({ "error.type": "RangeError", "caproute.task.id": value.taskId });
  expect(JSON.stringify(handled)).not.toContain("hunter2");
  expect(ended("inner").parent).toBe(handled.own);

  exporter.reset();
  await run();
  expect(ended("handle job:*").parent).toBe("");
  expect(calls.map(({ name }) => name)).toEqual(expect.arrayContaining(["WatchAssignments", "CompleteTask"]));
  expect(calls.filter(({ isRecorded }) => isRecorded)).toEqual([]);
});

test("leased work runs in a span, which its renewals stay out of", async () => {
  const { client, env } = await stage();
  await startAgent(env, "job", () => ({}));
  const calls = watchCalls();
  const renewal = () => vi.waitUntil(() => calls.find(({ name }) => name === "Renew"), 10_000);
  const { caller, value } = await traced(() =>
    client.withLease("job:a", async ({ lease }) => ({ lease, held: active(), renewal: await renewal() }), {
      ttlMs: 1_000,
      headers: {},
    }),
  );
  expect(ended("with lease")).toMatchObject({
    own: value.held,
    parent: caller,
    attributes: { "caproute.agent": "job" },
  });
  expect(calls).toContainEqual(expect.objectContaining({ name: "Lease", header: value.held }));
  expect(value.renewal).toEqual({ name: "Renew", isRecorded: false });

  exporter.reset();
  await expect(client.withLease("none:a", () => {}, { traceparent: TRACEPARENT })).rejects.toThrow();
  expect(ended("with lease")).toMatchObject({ parent: TRACEPARENT, attributes: { "error.type": "LEASE_REFUSED" } });
});

test("a delegated lease outside any span stays in its parent's trace", async () => {
  const { client, env } = await stage();
  await Promise.all([startAgent(env, "job", () => ({})), startAgent(env, "sub", () => ({}))]);
  const { leaseId: parentLeaseId } = await client.lease("job:a", { traceparent: TRACEPARENT });
  const leaseId = await client.withLease("sub:a", ({ lease }) => lease.leaseId, { parentLeaseId });
  expect((await client.routing.getLease({ leaseId })).lease?.traceparent).toBe(TRACEPARENT);
});

test("an A2A agent is told of the span of the bridge's call", async () => {
  const [{ client, bridge }, agent] = await Promise.all([stage(), a2aServer({})]);
  await bridge((listener) => a2aAgent(targetOf(agent.url, {}), { key: "k", namespace: "" }, listener));
  await client.runTask("skill:sayback", { text: "hi" });
  const call = ended("SendMessage sayBack");
  expect(call).toMatchObject({ kind: SpanKind.CLIENT, parent: ended("handle skill:sayback").own });
  expect(agent.heard[0]).toMatchObject({ headers: { traceparent: call.own } });
});

test.each([
  [TRACEPARENT, TRACEPARENT],
  ["not\none", ""],
])("the command line takes TRACEPARENT=%j", async (given, stored) => {
  const { client, env } = await stage();
  await runCli(["dispatch", "none:a"], { env: { ...env, TRACEPARENT: given } });
  expect((await client.tasks.listTasks({})).tasks).toMatchObject([{ traceparent: stored }]);
});

test.runIf(python)("the Python package keeps the same promises", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const env = {
    PYTHONPATH: join(PYTHON_SDK, "src"),
    CAPROUTE_SERVER: `http://127.0.0.1:${server.grpcPort}`,
    CAPROUTE_NAMESPACE: (await freshNamespace(server)).namespace,
  };
  const cwd = join(PYTHON_SDK, "tests");
  const { code, stderr } = await startChild(python, ["-B", "-m", "unittest", "test_tracing"], { cwd, env }).exited;
  expect(code, stderr).toBe(0);
});
