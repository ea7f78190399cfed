import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startProxy } from "../sdk/proxy.js";
import { type ServerProcess, startServerProcess } from "../support/process.js";
import { workersOn } from "./workers.js";

let server: ServerProcess;

beforeAll(async () => {
  server = await startServerProcess();
});
afterAll(() => server.kill());

test("a drain outlasts the TTLs of its lease and heartbeat, and still hears of a cancel", async () => {
  const { clients, start, dispatch, ended, starts } = await workersOn(server);
  const old = await start("old", 2, { heartbeatTtlMs: 2_000 });
  const long = await dispatch({ hold: true }, { ttl: { seconds: 2n }, maxAttempts: 2 });
  const unwanted = await dispatch({ hold: true, windDownMs: 1 }, { ttl: { seconds: 600n } });
  await expect.poll(starts).toHaveLength(2);
  const exit = old.kill("SIGTERM");
  await start("new");
  expect((await ended(await dispatch({ ms: 2_200 }))).output?.by).toBe("new");
  await clients.tasks.cancelTask({ taskId: unwanted.taskId });
  await old.waitFor(/^aborted /m);
  old.process.stdin?.write("go\n");

  expect((await ended(long)).output).toEqual({ by: "old", attempt: 1 });
  expect((await exit).code).toBe(0);
});

test.for([
  ["a second signal", undefined, 143],
  ["its timeout", 0, 0],
])("a drain that ends by %s lets its handler return before the next attempt", async ([, drainTimeoutMs, code]) => {
  const { start, dispatch, ended, events } = await workersOn(server);
  const [old] = await Promise.all([start("old", 1, { drainTimeoutMs, heartbeatTtlMs: 600_000 }), start("new")]);
  const task = await dispatch({ hold: true, windDownMs: 200 }, { preferredAgents: ["old"], maxAttempts: 2 });
  await old.waitFor(/^started /m);
  const exit = old.kill("SIGTERM");
  await old.waitFor(/draining on SIGTERM/, "stderr");
  if (drainTimeoutMs === undefined) old.process.kill("SIGTERM");

  expect((await ended(task)).output).toEqual({ by: "new", attempt: 2 });
  expect((await exit).code).toBe(code);
  await expect
    .poll(() => events().map(({ by, event }) => `${by} ${event}`))
    .toEqual(["old started", "old aborted", "old finished", "new started", "new finished"]);
});

test("with no server, a drain ends unless a result is still to be recorded", async () => {
  const { start, dispatch, ended } = await workersOn(server);
  const [gone, away] = await Promise.all([startProxy(server.httpPort), startProxy(server.httpPort)]);
  const [idle, busy] = await Promise.all([
    start("idle", 1, { url: gone.url, retryMs: 0 }),
    start("busy", 1, { url: away.url, heartbeatTtlMs: 600_000, retryMs: 0 }),
  ]);
  const task = await dispatch({ hold: true }, { agent: "busy" });
  await busy.waitFor(/^started /m);
  gone.close();
  away.partition();
  busy.process.stdin?.write("go\n");
  const cutting = setInterval(() => {
    away.cut();
    away.partition();
  }, 10);
  onTestFinished(() => clearInterval(cutting));
  const exit = busy.kill("SIGTERM");
  const before = away.connections();
  await expect.poll(away.connections).toBeGreaterThan(before + 15);
  expect((await idle.kill("SIGTERM")).code).toBe(0);
  clearInterval(cutting);
  away.cut();

  expect((await ended(task)).output).toEqual({ by: "busy", attempt: 1 });
  expect((await exit).code).toBe(0);
});
