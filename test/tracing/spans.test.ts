import { once } from "node:events";
import { type AddressInfo, createConnection, createServer } from "node:net";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { idGenerator } from "../../src/telemetry/ids.js";
import { startTelemetry, type Telemetry } from "../../src/telemetry/start.js";
import { connect, freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { type OtlpReceiver, type ReceivedSpan, startOtlpReceiver } from "../support/otlp.js";
import { runCli } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatch, fail, getTask, putWorker, succeed, watch } from "../support/tasks.js";
import { freshSource, githubHeaders, OPENED } from "../support/webhooks.js";

const CALLER_SPAN = "1a2b3c4d5e6f7081";
const DISPATCH = "caproute.v1.TaskService/Dispatch";

let otlp: OtlpReceiver;
let telemetry: Telemetry | undefined;
let server: TestServer;
const logged: Record<string, unknown>[] = [];
beforeAll(async () => {
  otlp = await startOtlpReceiver();
  for (const [name, value] of Object.entries(otlp.env())) vi.stubEnv(name, value);
  telemetry = await startTelemetry({ service: "caproute", warn: console.error, activeSpans: false });
  vi.unstubAllEnvs();
  const log = pino({ level: "debug" }, { write: (line) => void logged.push(JSON.parse(line)) });
  server = await startTestServer({ tracer: telemetry?.tracer, log });
});
afterAll(async () => {
  await server.close();
  await telemetry?.close();
  await otlp.close();
});

function newTrace(flags = "01") {
  const id = idGenerator.generateTraceId();
  const traceparent = `00-${id}-${CALLER_SPAN}-${flags}`;
  return { id, traceparent, headers: { traceparent } };
}

const idOf = (traceparent = "") => traceparent.slice(3, 35);

/** Spans are sent in order, so all that have ended have come once a later one has. */
async function spansOf(traceId?: string): Promise<ReceivedSpan[]> {
  const marker = telemetry?.tracer.startSpan("marker");
  marker?.end();
  await otlp.span(({ spanId }) => spanId === marker?.spanContext().spanId);
  return otlp.spans.filter((span) => span.name !== "marker" && span.traceId === (traceId ?? span.traceId));
}

/** Each span's path from the top, sorted. */
function pathsOf(spans: ReceivedSpan[]): string[] {
  function pathOf({ name, parentId }: ReceivedSpan): string {
    const parent = spans.find(({ spanId }) => spanId === parentId);
    const own = name.replace(/^caproute.*\//, "");
    if (parent) return `${pathOf(parent)} > ${own}`;
    return { "": own, [CALLER_SPAN]: `caller > ${own}` }[parentId] ?? `MISSING > ${own}`;
  }
  return spans.map(pathOf).sort();
}

const named = (spans: ReceivedSpan[], name: string) => spans.filter((span) => span.name === name);

test("one trace shows a task's wait, decisions, attempts and delegation, and none of its text", async () => {
  const fleet = fleetOf(await freshNamespace(server, { protocol: "grpc" }));
  await putWorker(fleet, "w", { capacity: 1 });
  await fleet.put("helper", ["help:*"], { acceptsTasks: true });
  const blocker = await fleet.grant("job:a");
  const next = watch(fleet);
  const trace = newTrace();
  const { task } = await fleet.tasks.dispatch(
    {
      requiredCapabilities: ["job:a"],
      input: { text: "private input" },
      labels: { customer: "private label" },
      affinityKey: "private key",
      requestId: "private id",
      maxAttempts: 2,
      initialBackoff: { nanos: 20_000_000 },
    },
    trace,
  );
  async function assignment() {
    for (;;) {
      const event = await next();
      if (event.case === "assignment") return event.value;
    }
  }
  await fleet.release(blocker);
  await fail(fleet, await assignment(), "private error");
  const second = await assignment();
  await succeed(fleet, await dispatch(fleet, { requiredCapabilities: ["help:me"], parentLeaseId: second.leaseId }));
  const ended = await succeed(fleet, second, { text: "private output" });
  await expect(fleet.tasks.dispatch({ requiredCapabilities: ["private *"] }, newTrace())).rejects.toThrow("private");

  const spans = await spansOf(trace.id);
  const top = "caller > Dispatch > task";
  expect(pathsOf(spans)).toEqual([
    "caller > Dispatch",
    top,
    `${top} > attempt`,
    `${top} > attempt`,
    `${top} > attempt > task`,
    `${top} > attempt > task > attempt`,
    `${top} > attempt > task > decision`,
    `${top} > decision`,
    `${top} > decision`,
    `${top} > delay`,
    `${top} > wait`,
  ]);
  const own = spans.filter(({ attributes }) => attributes["caproute.task.id"] === task?.taskId);
  expect(named(own, "wait")[0]?.attributes["caproute.reason"]).toBe(task?.routingReason);
  expect(named(own, "decision")[1]?.attributes).toMatchObject({
    "caproute.agent": "w",
    "caproute.outcome": "GRANTED",
    "caproute.reason": ended.routingReason,
  });
  expect(named(own, "attempt")).toMatchObject([
    { failed: true, attributes: { "caproute.attempt": 1, "error.type": "ATTEMPT_FAILED" } },
    { failed: false, spanId: second.traceparent.slice(36, 52) },
  ]);
  const [start, end] = [ended.createTime, ended.endTime].map((time) => time && timestampMs(time));
  expect(named(own, "task")).toMatchObject([{ start, end, attributes: { "caproute.state": "SUCCEEDED" } }]);
  expect(named(spans, DISPATCH)).toMatchObject([
    {
      kind: "SERVER",
      attributes: { "rpc.system.name": "grpc", "rpc.method": DISPATCH, "rpc.status_code": "OK" },
      resource: { "service.name": "caproute" },
    },
  ]);
  expect(otlp.requests.filter(({ body }) => body.includes("private"))).toEqual([]);
  expect(logged).toContainEqual(expect.objectContaining({ operation: "Dispatch", trace_id: trace.id }));
});

test("what a call logs names its trace", async () => {
  const { admin, tokens, namespace } = await freshNamespace(server);
  const trace = newTrace();
  await tokens.createToken({ role: Role.VIEWER }, trace);
  await admin.deleteNamespace({ namespace }, trace);
  for (const msg of ["a token was created", "deleted the namespace"])
    expect(logged).toContainEqual(expect.objectContaining({ msg, namespace, trace_id: trace.id }));
});

test("a lease has its wait, decision and span, and the record finds them by the trace", async () => {
  const fleet = fleetOf(await freshNamespace(server));
  await fleet.put("a", ["job:*"], { capacity: 1 });
  const trace = newTrace();
  const request = { requiredCapabilities: ["job:a"] };
  const lease = await fleet.routing.lease(request, trace);
  await fleet.routing.lease({ ...request, maxWait: { nanos: 30_000_000 } }, trace);
  await fleet.release(lease);
  await fleet.grant("job:a");
  await fleet.lease("other:a");
  const spans = await spansOf(trace.id);
  expect(pathsOf(spans).map((path) => path.replace("caller > Lease", ""))).toEqual([
    ...["", "", " > decision", " > decision", " > lease", " > wait"],
  ]);
  expect(named(spans, "decision").map(({ attributes }) => attributes["caproute.outcome"])).toEqual(["GRANTED", "BUSY"]);

  for (const traceId of [trace.id.toUpperCase(), trace.traceparent])
    expect((await fleet.audit.listDecisions({ traceId })).decisions).toMatchObject([{}, { leaseId: lease.leaseId }]);
  await expect(fleet.audit.listDecisions({ traceId: "abc" })).rejects.toThrow("trace_id is not a trace id");
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: fleet.namespace };
  const { stdout, stderr } = await runCli(["decisions", "--trace", trace.id, "--json"], { env });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).decisions).toHaveLength(2);
});

test("each request of a batch keeps its own trace, and one without starts its own", async () => {
  const { tasks } = await freshNamespace(server);
  const stated = [newTrace().traceparent, newTrace().traceparent, "", "nonsense"];
  const requests = stated.map((traceparent) => ({ requiredCapabilities: ["job:a"], traceparent }));
  const { results } = await tasks.batchDispatch({ requests });
  const ids = results.map(({ result }) => idOf(result.case === "response" ? result.value.task?.traceparent : ""));
  expect(ids.slice(0, 2)).toEqual(stated.slice(0, 2).map(idOf));
  expect(new Set(ids).size).toBe(4);
  for (const [at, id] of ids.entries()) {
    const item = `${at < 2 ? "caller > " : ""}BatchDispatch item`;
    expect(pathsOf(await spansOf(id))).toEqual([item, `${item} > task`, `${item} > task > decision`]);
  }
});

test("a caller that is not sampled gets no spans, and its context is passed on", async () => {
  const { tasks } = await freshNamespace(server);
  const trace = newTrace("00");
  const { task } = await tasks.dispatch({ requiredCapabilities: ["job:a"] }, trace);
  expect(task?.traceparent).toBe(trace.traceparent);
  expect(await spansOf(trace.id)).toEqual([]);
});

test("a trigger's firing starts a trace", async () => {
  const source = await freshSource(server);
  await source.subscribe();
  const body = JSON.stringify(OPENED);
  const headers = { "content-type": "application/json", ...githubHeaders(body) };
  await fetch(server.url + source.path, { method: "POST", headers, body });
  const [task] = (await source.tasks.listTasks({})).tasks;
  expect(pathsOf(await spansOf(idOf(task?.traceparent)))).toEqual([
    "firing",
    "firing > task",
    "firing > task > decision",
  ]);
});

test("MCP's _meta and A2A's header carry the context", async () => {
  const fleet = fleetOf(await freshNamespace(server));
  const { namespace } = fleet;
  const [mcp, a2a] = [newTrace(), newTrace()];
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url)));
  onTestFinished(() => client.close());
  const values = { namespace, required_capabilities: ["job:a"] };
  await client.callTool({ name: "delegate", arguments: values, _meta: mcp.headers });
  await putWorker(fleet, "w", { capabilities: ["job:a"] });
  const message = { messageId: "1", role: "ROLE_USER", parts: [{ text: "hi" }] };
  const params = {
    tenant: namespace,
    message,
    metadata: { requiredCapabilities: ["job:a"] },
    configuration: { returnImmediately: true },
  };
  const reply = await fetch(`${server.url}/a2a`, {
    method: "POST",
    headers: { "content-type": "application/json", ...a2a.headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendMessage", params }),
  });
  expect(await reply.json()).not.toHaveProperty("error");
  for (const task of (await fleet.tasks.listTasks({})).tasks) await fleet.tasks.cancelTask({ taskId: task.taskId });
  expect(pathsOf(await spansOf(mcp.id))).toContain("caller > tools/call > task > decision");
  expect(pathsOf(await spansOf(a2a.id))).toContain("caller > SendMessage > task > attempt");
});

test("heartbeats, renewals and probes make no spans", async () => {
  const fleet = fleetOf(await freshNamespace(server));
  await fleet.put("a", ["job:*"]);
  const { leaseId } = await fleet.grant("job:a");
  const before = (await spansOf()).length;
  await fleet.routing.renew({ leaseId });
  await fleet.agents.heartbeat({}).catch(Boolean);
  for (const path of ["/healthz", "/readyz", "/metrics"]) expect((await fetch(server.url + path)).ok).toBe(true);
  expect((await spansOf()).slice(before)).toEqual([]);
});

describe.runIf(requiresPostgres())("on PostgreSQL", () => {
  const WHOLE = ["", " > task", " > task > attempt", " > task > decision"].map((path) => `caller > Dispatch${path}`);

  test("two replicas that contend send each span once, also of tasks whose replica has gone", async () => {
    const replica = await startTestServer({ tracer: telemetry?.tracer, databaseUrl: server.databaseUrl });
    const fleet = fleetOf(await freshNamespace(server));
    await putWorker(fleet, "w", { capacity: 40 });
    const both = [fleet, connect(replica, { namespace: fleet.namespace })];
    const traces = Array.from({ length: 20 }, () => newTrace());
    const made = await Promise.all(
      traces.map((trace, at) => both[at % 2].tasks.dispatch({ requiredCapabilities: ["job:a"] }, trace)),
    );
    await replica.close();
    await Promise.all(made.map(({ task }) => task && succeed(fleet, task)));
    const spans = await spansOf();
    for (const { id } of traces) expect(pathsOf(spans.filter(({ traceId }) => traceId === id))).toEqual(WHOLE);
  });

  test("a commit whose answer is lost still sends its spans, once", async () => {
    const url = new URL(server.databaseUrl ?? "");
    const target = { host: url.hostname, port: Number(url.port) };
    let cuts = 0;
    const proxy = createServer((near) => {
      const far = createConnection(target);
      let isCut = false;
      for (const socket of [near, far]) socket.on("error", () => {});
      near.on("data", (bytes) => {
        isCut ||= bytes.includes("TASK_SUCCEEDED") && cuts++ === 0;
      });
      far.on("data", (bytes) => (isCut ? near.destroy() : near.write(bytes)));
      near.on("close", () => far.end()).pipe(far);
      far.on("close", () => near.destroy());
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    url.host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    const log = pino({ level: "silent" });
    const replica = await startTestServer({ tracer: telemetry?.tracer, databaseUrl: url.href, log });
    onTestFinished(() => replica.close());
    const fleet = fleetOf(await freshNamespace(replica));
    await putWorker(fleet);
    const trace = newTrace();
    const { task } = await fleet.tasks.dispatch({ requiredCapabilities: ["job:a"] }, trace);
    if (!task) throw new Error("no task");
    await vi.waitFor(() => succeed(fleet, task), 20_000);
    expect(await getTask(fleet, task)).toMatchObject({ state: TaskState.SUCCEEDED });
    expect(cuts).toBeGreaterThan(0);
    expect(pathsOf(await spansOf(trace.id))).toEqual(WHOLE);
  });
});
