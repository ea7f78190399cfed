import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createAgent, type Handler } from "../../src/sdk/agent/agent.js";
import { type ClientOptions, createClient, TaskState, type TaskUpdate } from "../../src/sdk/client.js";
import { scrape } from "../operations/scrape.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { append, cancel, dispatch, putWorker, succeed } from "../support/tasks.js";
import { startProxy } from "./proxy.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ limits: { eventsPerAttempt: 5_000, eventBytesPerAttempt: 1_000_000 } });
});
afterAll(() => server.close());

const upTo = (count: number): number[] => [...Array(count).keys()];
const gistOf = ({ event, task }: TaskUpdate): unknown => (task ? TaskState[task.state] : event.n);

async function all(updates: AsyncIterable<TaskUpdate>): Promise<TaskUpdate[]> {
  const found: TaskUpdate[] = [];
  for await (const update of updates) found.push(update);
  return found;
}

async function setUp(
  handler?: Handler,
  options: { agent?: Partial<ClientOptions>; client?: Partial<ClientOptions> } = {},
) {
  const fleet = fleetOf(await freshNamespace(server));
  const connection = { url: server.url, namespace: fleet.namespace };
  const client = createClient({ ...connection, ...options.client });
  onTestFinished(client.close);
  if (handler) {
    const agent = createAgent({
      ...connection,
      ...options.agent,
      name: "w",
      capacity: 50,
      handleSignals: false,
      log() {},
    });
    await agent.capability("job:*", handler).start();
    onTestFinished(() => agent.stop());
  } else await putWorker(fleet);
  return { fleet, client, gists: async (taskId: string) => (await all(client.watchTask(taskId))).map(gistOf) };
}

async function appendCalls(): Promise<number> {
  const counts = Object.entries(await scrape(server)).filter(([name]) =>
    /^rpc_duration_seconds_count.*AppendTaskEvents/.test(name),
  );
  return counts.reduce((sum, [, count]) => sum + count, 0);
}

test("events that nobody awaits keep their order, share calls, and are stored before the result", async () => {
  const { client, gists } = await setUp((task) => {
    const event = { n: 0 };
    for (; event.n < 100; event.n++) void task.emit(event);
    return {};
  });
  const before = await appendCalls();
  for (const { taskId } of await Promise.all(upTo(30).map(() => client.runTask("job:a"))))
    expect(await gists(taskId)).toEqual(["RUNNING", ...upTo(100), "SUCCEEDED"]);
  expect((await appendCalls()) - before).toBeLessThan(15);
});

test("emit waits while the server is away, and a lost reply repeats nothing", async () => {
  const proxy = await startProxy(Number(new URL(server.url).port));
  let emitted = 0;
  const { client, gists } = await setUp(
    async (task) => {
      proxy.partition();
      for (; emitted < 400; emitted++) await task.emit({ n: emitted, text: "x".repeat(1_000) });
      return {};
    },
    { agent: { url: proxy.url } },
  );
  const { taskId } = await client.dispatch("job:a");
  await expect.poll(() => emitted).toBeGreaterThan(100);
  expect(emitted).toBeLessThan(130);
  const lost = proxy.loseReplyWith("application/proto");
  proxy.cut();
  await lost;
  expect(await gists(taskId)).toEqual(["RUNNING", ...upTo(400), "SUCCEEDED"]);
});

test("the next attempt goes on from the last checkpoint, awaited or not", async () => {
  const { client } = await setUp(async (task) => {
    const n = Number(task.lastCheckpoint?.next ?? 0);
    await task.emit({ n });
    await task.checkpoint({ next: -1 });
    void task.checkpoint({ next: n + 1 });
    if (n < 2) throw new Error("again");
    return { n };
  });
  const { taskId } = await client.dispatch("job:a", {}, { maxAttempts: 3, initialBackoffMs: 0 });
  const updates = await all(client.watchTask(taskId));
  expect(updates.filter(({ event }) => event)).toMatchObject(upTo(3).map((n) => ({ event: { n }, attempt: n + 1 })));
  expect(updates.at(-1)?.task?.output).toEqual({ n: 2 });
  expect(await all(client.watchTask(taskId, { after: updates.at(-1)?.cursor }))).toEqual([]);
});

test.each<[string, Handler, string]>([
  ["a bad event that is ignored", (task) => ({ ignored: !task.emit({ n: 1n }) }), "event.n is of type bigint"],
  ["a bad event that is caught", (task) => task.emit([]).then(Object, () => ({})), ""],
  ["too many events", (task) => ({ count: upTo(6_000).map((n) => task.emit({ n })).length }), "--events-per-attempt"],
  [
    "an endless flood",
    async (task) => {
      for (;;) await task.emit({ text: "x".repeat(10_000) });
    },
    "--event-bytes-per-attempt",
  ],
])("no event is lost in silence: %s", async (_, handler, error) => {
  const { client } = await setUp(handler);
  const state = error ? TaskState.FAILED : TaskState.SUCCEEDED;
  expect(await client.runTask("job:a")).toMatchObject({ state, error: expect.stringContaining(error) });
});

test("a cancel ends a handler that only emits", async () => {
  let outcome: unknown;
  const { fleet, client } = await setUp(async (task) => {
    try {
      for (;;) await Promise.all([task.emit({}), task.checkpoint({})]);
    } catch (error) {
      outcome = error;
      return {};
    }
  });
  const task = await client.dispatch("job:a");
  for await (const { event } of client.watchTask(task.taskId)) if (event) break;
  await cancel(fleet, task);
  await expect.poll(() => outcome).toMatchObject({ code: expect.any(Number) });
});

test("agent.test gives the events and the checkpoint, and takes the last one", async () => {
  const agent = createAgent({ group: "g" }).capability("job:a", async (task) => {
    void task.emit({ from: task.lastCheckpoint?.step });
    await task.checkpoint({ step: 2 });
    void task.emit({ last: true });
    return {};
  });
  expect(await agent.test("job:a", {}, { lastCheckpoint: { step: 1 } })).toMatchObject({
    output: {},
    events: [{ from: 1 }, { last: true }],
    checkpoint: { step: 2 },
  });
});

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  const proxied = () => startProxy(protocol === "grpc" ? server.grpcPort : Number(new URL(server.url).port));

  test("a watch resumes through broken and silent connections, with no gap or repeat", async () => {
    const proxy = await proxied();
    const { fleet, client } = await setUp(undefined, { client: { url: proxy.url, protocol, timeoutMs: 500 } });
    const task = await dispatch(fleet);
    proxy.partition();
    const seen: unknown[] = [];
    const watching = (async () => {
      for await (const update of client.watchTask(task.taskId)) seen.push(gistOf(update));
    })();
    await expect.poll(() => proxy.connections()).toBeGreaterThan(1);
    for (const n of upTo(3)) {
      proxy.cut();
      await append(fleet, task, n, n);
      await expect.poll(() => seen).toContain(n);
    }
    await succeed(fleet, task);
    await watching;
    expect(seen).toEqual(["RUNNING", 0, 1, 2, "SUCCEEDED"]);
  });

  test("a watch ends with its signal or its loop, and refuses an unknown task at once", async () => {
    const { fleet, client } = await setUp(undefined, { client: { url: (await proxied()).url, protocol } });
    const { taskId } = await dispatch(fleet);
    const stop = new AbortController();
    const watching = all(client.watchTask(taskId, { signal: stop.signal }));
    for await (const _ of client.watchTask(taskId)) break;
    stop.abort();
    await expect(watching).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
    await expect.poll(async () => (await scrape(server)).calls_waiting).toBe(0);
    await expect(all(client.watchTask("nobody"))).rejects.toMatchObject({ reason: "TASK_NOT_FOUND" });
  });
});

test("dispatch --wait prints events on standard error, harmless to a terminal", async () => {
  const { fleet } = await setUp(async (task) => {
    await task.emit({ text: "a\u001b[2J\u009b\u202e\n" });
    return { done: true };
  });
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: fleet.namespace };
  const { code, stdout, stderr } = await runCli(["dispatch", "job:a", "--wait", "--json"], { env });
  expect([code, JSON.parse(stdout).task.output]).toEqual([0, { done: true }]);
  expect(stderr.split("\n").slice(1)).toEqual([
    "running on w (attempt 1 of 1)",
    String.raw`{"text":"a\u001b[2J\u009b\u202e\n"}`,
    "succeeded",
    "",
  ]);
});
