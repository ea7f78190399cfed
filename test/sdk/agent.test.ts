import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  type AgentOptions,
  type AgentTask,
  createAgent,
  FinalError,
  RetryLaterError,
} from "../../src/sdk/agent/agent.js";
import { createClient, LeaseState, TaskState } from "../../src/sdk/client.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { startProxy, triedInOrder } from "./proxy.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const { QUEUED, SUCCEEDED, FAILED } = TaskState;
const PATIENT = { timeout: 10_000 };

/** A handler that runs until it is let go or aborted. */
function held() {
  const tasks: AgentTask[] = [];
  const gate = new AbortController();
  const opened = once(gate.signal, "abort");
  async function handler(task: AgentTask): Promise<object> {
    tasks.push(task);
    await Promise.race([opened, once(task.signal, "abort")]);
    return { held: true };
  }
  const begun = () => expect.poll(() => tasks.length, PATIENT).toBe(1);
  return { tasks, handler, begun, letGo: () => gate.abort() };
}

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  const port = (): number => (protocol === "grpc" ? server.grpcPort : Number(new URL(server.url).port));

  async function setUp(options: AgentOptions = {}) {
    const { namespace } = fleetOf(await freshNamespace(server));
    const connection = { url: `http://127.0.0.1:${port()}`, protocol, namespace };
    const client = createClient(connection);
    onTestFinished(client.close);
    function another() {
      const agent = createAgent({
        ...connection,
        name: "solo",
        capacity: 4,
        handleSignals: false,
        log() {},
        ...options,
        ...(Array.isArray(options.url) && { url: triedInOrder(namespace, options.url) }),
      });
      onTestFinished(agent.stop);
      return agent;
    }
    const stored = async () => (await client.agents.listAgents({})).agents[0];
    const endOf = async ({ taskId }: { taskId: string }) =>
      (await client.tasks.getTask({ taskId, maxWait: { seconds: 10n } })).task;
    return { namespace, client, agent: another(), another, stored, endOf };
  }

  test("the best pattern's handler runs, delegates and hands off", async () => {
    const { namespace, client, agent, another, endOf } = await setUp({ name: undefined, group: "lead" });
    const helper = createAgent({
      ...{ url: server.url, namespace },
      ...{ group: "tools", capacity: 2, handleSignals: false },
    });
    onTestFinished(helper.stop);
    expect(another().name).not.toBe(agent.name);
    await helper.capability("tool:*", ({ input }) => ({ echo: input })).start();
    agent.capability("job:*", () => ({ wrong: true }));
    agent.capability("Job:A", async ({ input, delegate, handOff }) => ({
      found: await delegate("tool:search", input),
      refusal: await delegate("skill:none").catch((error: Error) => error.message),
      later: await handOff("tool:mail", { to: "x" }),
    }));
    await agent.start();
    const { output } = await client.runTask("job:a", { q: 1 });
    expect(output).toMatchObject({ found: { echo: { q: 1 } }, refusal: expect.stringContaining("UNROUTABLE") });
    expect(await endOf({ taskId: String(output?.later) })).toMatchObject({ state: SUCCEEDED, detached: true });
  });

  test("a plain lease gives the agent's endpoint, and neither holds up a drain nor ends with it", async () => {
    const { client, agent, stored } = await setUp({ endpoint: "http://solo.example" });
    await agent.capability("job:a", () => ({})).start();
    const { leaseId, agentEndpoint } = await client.lease("job:a");
    expect(agentEndpoint).toBe("http://solo.example");
    await agent.stop();
    expect(await stored()).toMatchObject({ online: false });
    await client.renew(leaseId);
    expect((await client.routing.getLease({ leaseId })).lease?.state).toBe(LeaseState.ACTIVE);
  });

  test("a bad handler fails its task and not the agent", async () => {
    const { client, agent } = await setUp({ maxOutputBytes: 8_000_000 });
    const cases: [() => object, string][] = [
      [() => Promise.reject(new Error("no\0pe")), "no\ufffdpe"],
      [() => [], "output is of type Array"],
      [() => ({ a: "\0" }), "output.a holds a NUL"],
      [() => ({ a: "x".repeat(300_000) }), "over the limit of 262144"],
      [() => ({ a: "x".repeat(5_000_000) }), "the output was refused"],
    ];
    for (const [at, [handler]] of cases.entries()) agent.capability(`job:${at}`, handler);
    await agent.capability("job:fine", () => ({})).start();
    for (const [at, [, error]] of cases.entries())
      expect(await client.runTask(`job:${at}`)).toMatchObject({ state: FAILED, error: expect.stringContaining(error) });
    expect((await client.runTask("job:fine")).state).toBe(SUCCEEDED);
  });

  test("a final error ends a task at once, and a retry whose reply is lost makes one new task", async () => {
    const { namespace, client, agent, endOf } = await setUp();
    await agent.capability("job:a", () => Promise.reject(new FinalError("bad input"))).start();
    const task = await client.runTask("job:a", {}, { maxAttempts: 3 });
    expect(task).toMatchObject({ state: FAILED, error: "bad input", attempts: [{}] });
    const proxy = await startProxy(port());
    const caller = createClient({ url: proxy.url, protocol, namespace });
    onTestFinished(caller.close);
    const [retry] = await Promise.all([caller.tasks.retryTask({ taskId: task.taskId }), proxy.loseReplyWith("job:a")]);
    expect(await endOf(retry.task)).toMatchObject({ state: FAILED, retryOfTaskId: task.taskId });
    expect((await client.tasks.listTasks({})).tasks).toHaveLength(2);
  });

  test("a start time, a backoff and a handler's wait hold a task back, and a bad wait costs no result", async () => {
    const { client, agent } = await setUp();
    const waits = [Number.NaN, -1, "soon", undefined, 1e30, Infinity, 7_200_000.5];
    agent.capability("job:a", ({ input }) => {
      throw new RetryLaterError("429", { retryAfterMs: waits[input.at] });
    });
    await agent.start();
    const HOUR = 3_600_000;
    async function hoursOf({ taskId }: { taskId: string }) {
      const { readyTime } = (await client.tasks.getTask({ taskId })).task;
      return readyTime && Math.ceil((timestampMs(readyTime) - Date.now() - 5) / HOUR);
    }
    const terms = { maxAttempts: 2, initialBackoffMs: HOUR, maxBackoffMs: HOUR };
    const tasks = await Promise.all(waits.map((_, at) => client.dispatch("job:a", { at }, terms)));
    tasks.push(await client.dispatch("job:a", {}, { startTime: new Date(Date.now() + 5 * HOUR) }));
    await expect.poll(() => Promise.all(tasks.map(hoursOf)), PATIENT).toEqual([1, 1, 1, 1, 24, 24, 2, 5]);
  });

  test.each([
    ["failing", () => false],
    ["throwing", () => Promise.reject(new Error("gone"))],
    ["hanging", () => new Promise<boolean>(() => {})],
  ])("a %s probe takes only its capability out, and its recovery wakes the queue", async (_, broken) => {
    const { client, agent, stored, endOf } = await setUp({ heartbeatTtlMs: 600_000 });
    let works = false;
    agent.capability("tool:mail", () => ({}), {
      probe: () => works || broken(),
      probeIntervalMs: 10,
      probeTimeoutMs: 30,
    });
    await agent.capability("tool:search", () => ({})).start();
    const mail = await client.dispatch("tool:mail");
    expect(mail.state).toBe(QUEUED);
    expect((await client.runTask("tool:search")).state).toBe(SUCCEEDED);
    works = true;
    expect((await endOf(mail))?.state).toBe(SUCCEEDED);
    works = false;
    await expect.poll(async () => (await stored())?.downCapabilities, PATIENT).toEqual(["tool:mail"]);
  });

  test("a task runs once through a change of capabilities and the replay that follows", async () => {
    const { client, agent, stored } = await setUp();
    const work = held();
    await agent.capability("job:old", work.handler).start();
    const old = client.runTask("job:old");
    await work.begun();
    agent.drop("job:old").capability("job:new", () => ({}));
    expect((await client.runTask("job:new", {}, { waitForAgent: true })).state).toBe(SUCCEEDED);
    expect((await stored())?.capabilities).toEqual(["job:new"]);
    work.letGo();
    expect((await old).output).toEqual({ held: true });
    expect(work.tasks).toHaveLength(1);
  });

  test("a task outlives its TTL and a replica that goes silent", async () => {
    const proxy = await startProxy(port());
    const { client, agent } = await setUp({ url: [proxy.url, `http://127.0.0.1:${port()}`], heartbeatTtlMs: 3_000 });
    const work = held();
    await agent
      .capability("job:a", work.handler)
      .capability("job:b", () => ({}))
      .start();
    const first = client.runTask("job:a", {}, { ttlMs: 2_500 });
    await work.begun();
    proxy.partition();
    const [second] = await Promise.all([client.runTask("job:b"), sleep(2_700)]);
    work.letGo();
    expect([(await first).state, second.state, work.tasks.length]).toEqual([SUCCEEDED, SUCCEEDED, 1]);
  });

  test("a last attempt is not aborted merely because no server answers", async () => {
    const proxy = await startProxy(port());
    const { client, agent } = await setUp({ url: proxy.url, drainTimeoutMs: 0 });
    const work = held();
    await agent.capability("job:a", work.handler).start();
    const task = client.runTask("job:a", {}, { ttlMs: 1_000 });
    await work.begun();
    proxy.close();
    expect((await task).state).toBe(FAILED);
    expect(work.tasks[0]?.signal.aborted).toBe(false);
  });

  test("a dispatch whose reply is lost makes one task", async () => {
    const { namespace, client, agent } = await setUp();
    await agent.capability("job:a", () => ({})).start();
    const proxy = await startProxy(port());
    const caller = createClient({ url: proxy.url, protocol, namespace });
    onTestFinished(caller.close);
    await Promise.all([caller.runTask("job:a", {}, { maxWaitMs: 5_000 }), proxy.loseReplyWith("solo")]);
    expect((await client.tasks.listTasks({})).tasks).toHaveLength(1);
  });

  test("the caller's signal cancels the task and reaches the handler", async () => {
    const { client, agent } = await setUp();
    const [work, caller] = [held(), new AbortController()];
    await agent.capability("job:a", work.handler).start();
    const task = client.runTask("job:a", {}, { signal: caller.signal });
    await work.begun();
    caller.abort();
    await expect(task).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
    await expect.poll(() => work.tasks[0]?.signal.reason?.message, PATIENT).toContain("cancelled");
  });

  test("a drain takes no more work, finishes its own and deregisters", async () => {
    const { client, agent, stored } = await setUp();
    const work = held();
    await agent.capability("job:a", work.handler).start();
    const task = client.runTask("job:a");
    await work.begun();
    const stopped = agent.stop();
    await expect.poll(async () => (await stored())?.draining, PATIENT).toBe(true);
    expect((await client.dispatch("job:a")).state).toBe(QUEUED);
    work.letGo();
    await stopped;
    expect([(await task).state, (await stored())?.online]).toEqual([SUCCEEDED, false]);
  });

  test("a drain that runs out aborts the work and gives it back", async () => {
    const { client, agent } = await setUp({ drainTimeoutMs: 50 });
    const work = held();
    await agent.capability("job:a", work.handler).start();
    const { taskId } = await client.dispatch("job:a", {}, { maxAttempts: 2 });
    await work.begun();
    await agent.stop();
    expect(work.tasks[0]?.signal.aborted).toBe(true);
    expect((await client.tasks.getTask({ taskId })).task?.state).toBe(QUEUED);
  });

  test("a deleted agent registers again, and one whose name is taken stops", async () => {
    const { client, agent, another } = await setUp();
    await agent.capability("job:a", () => ({ by: 1 })).start();
    await client.agents.deleteAgent({ agentName: "solo" });
    expect((await client.runTask("job:a", {}, { waitForAgent: true })).output).toEqual({ by: 1 });
    const refused = expect(agent.closed).rejects.toThrow("give each instance its own name");
    await another()
      .capability("job:a", () => ({ by: 2 }))
      .start();
    await refused;
    expect((await client.runTask("job:a")).output).toEqual({ by: 2 });
  });

  test("a refused registration fails the start", async () => {
    const { agent } = await setUp({ namespace: "nowhere" });
    await expect(agent.start()).rejects.toMatchObject({ reason: "NAMESPACE_NOT_FOUND" });
  });
});

test("hundreds of results that are ready at once share their connections", async () => {
  const count = 400;
  const { namespace, tasks } = await freshNamespace(server);
  const proxy = await startProxy(Number(new URL(server.url).port));
  const agent = createAgent({
    url: proxy.url,
    namespace,
    name: "wide",
    capacity: count,
    handleSignals: false,
    log() {},
  });
  onTestFinished(agent.stop);
  const work = held();
  agent.capability("job:a", work.handler);
  await agent.start();
  await Promise.all(Array.from({ length: count }, () => tasks.dispatch({ requiredCapabilities: ["job:a"] })));
  await expect.poll(() => work.tasks.length).toBe(count);
  work.letGo();
  await expect
    .poll(async () => (await tasks.listTasks({ state: SUCCEEDED, pageSize: count })).tasks.length, { interval: 250 })
    .toBe(count);
  // A busy machine may make some calls overdue, and each of those lets another connect.
  expect(proxy.connections()).toBeLessThan(count * 0.75);
});
