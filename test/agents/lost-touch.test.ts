import { setTimeout as sleep } from "node:timers/promises";
import { durationFromMs, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { startProxy } from "../sdk/proxy.js";
import { type ServerProcess, startServerProcess } from "../support/process.js";
import { workersOn } from "./workers.js";

let server: ServerProcess;

beforeAll(async () => {
  server = await startServerProcess();
});
afterAll(() => server.kill());

const { FAILED } = TaskState;

const SECOND = { seconds: 1n };
const POLITE = { hold: true, windDownMs: 20 };

test.for([
  ["its heartbeat", 2_000, { ttl: { seconds: 60n } }],
  ["its lease", 60_000, { ttl: { seconds: 2n } }],
  ["its timeout", 60_000, { timeout: { seconds: 2n } }],
])("a partitioned handler stops before %s runs out and the next attempt starts", async ([, heartbeatTtlMs, terms]) => {
  const { start, dispatch, ended, events } = await workersOn(server);
  const proxy = await startProxy(server.httpPort);
  await start("peer");
  const cutOff = await start("cut-off", 1, { url: proxy.url, heartbeatTtlMs });
  const task = await dispatch(POLITE, { preferredAgents: ["cut-off"], maxAttempts: 2, ...terms });
  await cutOff.waitFor(/^started /m);
  proxy.partition();

  expect((await ended(task)).output).toEqual({ by: "peer", attempt: 2 });
  await expect
    .poll(() => events().map(({ by, event }) => `${by} ${event}`))
    .toEqual(["cut-off started", "cut-off aborted", "cut-off finished", "peer started", "peer finished"]);
});

test("a last attempt rides out a partition, but for its timeout or a set grace", async () => {
  const { start, dispatch, ended, events, starts } = await workersOn(server);
  const proxy = await startProxy(server.httpPort);
  const options = { url: proxy.url, heartbeatTtlMs: 1_500 };
  await Promise.all([start("patient", 2, options), start("strict", 1, { ...options, outageGraceMs: 0 })]);
  const tasks = await Promise.all([
    dispatch(POLITE, { agent: "patient", ttl: SECOND }),
    dispatch(POLITE, { agent: "patient", timeout: { seconds: 2n } }),
    dispatch(POLITE, { agent: "strict" }),
  ]);
  await expect.poll(starts).toHaveLength(3);
  proxy.partition();

  for (const task of tasks) expect((await ended(task)).state).toBe(FAILED);
  const aborted = () => tasks.map(({ taskId }) => events().some((one) => one.id === taskId && one.event === "aborted"));
  await expect.poll(aborted).toEqual([false, true, true]);
  proxy.cut();
  await expect.poll(aborted).toEqual([true, true, true]);
});

test("after an outage, a result that was ready is recorded, and an aborted attempt is reported at once", async () => {
  const { start, dispatch, ended, starts } = await workersOn(server);
  const options = { heartbeatTtlMs: 5_000 };
  const [ready, aborted, last] = await Promise.all(["ready", "aborted", "last"].map((name) => start(name, 1, options)));
  const terms = { ttl: { seconds: 600n }, initialBackoff: durationFromMs(1) };
  const tasks = await Promise.all([
    dispatch(POLITE, { ...terms, agent: "ready", maxAttempts: 2 }),
    dispatch(POLITE, { ...terms, agent: "aborted", maxAttempts: 2 }),
    dispatch(POLITE, { ...terms, agent: "last" }),
  ]);
  await expect.poll(starts).toHaveLength(3);
  await server.kill("SIGKILL");
  // Only a break of over 5 s is an outage, after which the server gives grace.
  const outage = sleep(5_000);
  ready.process.stdin?.write("go\n");
  await Promise.all([aborted.waitFor(/^finished /m), outage]);
  server = await startServerProcess({ ...server.storage, httpPort: server.httpPort, grpcPort: server.grpcPort });
  await last.waitFor(/answers again/, "stderr");
  last.process.stdin?.write("go\n");

  expect(await Promise.all(tasks.map(ended))).toMatchObject([
    { output: { attempt: 1 } },
    { output: { attempt: 2 }, attempts: [{ error: "aborted lost touch with the server" }, {}] },
    { output: { attempt: 1 } },
  ]);
});

test("an assignment whose lease ran out while its agent was frozen is never started", async () => {
  const { start, dispatch, ended, starts } = await workersOn(server);
  const frozen = await start("frozen");
  frozen.process.kill("SIGSTOP");
  expect((await ended(await dispatch({}, { ttl: SECOND }))).state).toBe(FAILED);
  frozen.process.kill("SIGCONT");

  const next = await ended(await dispatch({}));
  await expect.poll(starts).toEqual([next.taskId]);
});

test("of hundreds of tasks released at once with a short TTL, none starts after its lease has expired", async () => {
  const { clients, start, dispatch, ended, events } = await workersOn(server);
  await start("solo", 300);
  const startTime = timestampFromMs(Date.now() + 1_500);
  // Every tenth has a long TTL, so it runs on any machine. Together those block the agent for twice the others' TTL.
  const isLong = (at: number): boolean => at % 10 === 0;
  const tasks = await Promise.all(
    Array.from({ length: 300 }, (_, at) =>
      isLong(at) ? dispatch({ blockMs: 70 }, { startTime }) : dispatch({}, { startTime, ttl: SECOND }),
    ),
  );
  for (const [at, task] of tasks.entries()) {
    const { state } = await ended(task);
    if (isLong(at)) expect(state).toBe(TaskState.SUCCEEDED);
  }
  await ended(await dispatch({}));

  const started = events().filter(({ event }) => event === "started");
  expect(started.length).toBeGreaterThanOrEqual(30);
  for (const { leaseId, time } of started) {
    const { lease } = await clients.routing.getLease({ leaseId });
    expect(time).toBeLessThan(timestampMs(lease.expireTime));
  }
});
