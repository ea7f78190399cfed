import { join } from "node:path";
import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Task, TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { scrape } from "../operations/scrape.js";
import { startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { ROOT, type ServerProcess, startServerProcess } from "../support/process.js";
import { idsOf, workersOn } from "./workers.js";

let server: ServerProcess;

beforeAll(async () => {
  server = await startServerProcess();
});
afterAll(() => server.kill());

function expectEachRanOnce(tasks: readonly Task[], starts: readonly string[]): void {
  const outcomes = tasks.map(({ state, error, attempts }) => [TaskState[state], error, attempts.length]);
  expect(outcomes).toEqual(tasks.map(() => ["SUCCEEDED", "", 1]));
  expect(starts).toEqual(idsOf(tasks));
}

test.for(["connect", "grpc"])("over %s, a process ends by itself after stop() and close()", async (protocol) => {
  const { namespace } = await freshNamespace(server);
  const url = protocol === "grpc" ? `http://127.0.0.1:${server.grpcPort}` : server.url;
  const exit = await startChild(process.execPath, [join(ROOT, "test/agents/leaver.js"), protocol, url, namespace])
    .exited;
  expect(exit).toMatchObject({ code: 0, stderr: "" });
  expect(JSON.parse(exit.stdout)).toEqual({ reasons: ["CLIENT_CLOSED", "CLIENT_CLOSED", "LEASE_LOST"], timers: [] });
});

test("when an agent is killed mid-task, another finishes it and one result is recorded", async () => {
  const { clients, start, dispatch, ended } = await workersOn(server);
  const doomed = await start("doomed");
  const task = await dispatch({ hold: true }, { ttl: { seconds: 2n }, maxAttempts: 2 });
  await doomed.waitFor(/^started /m);
  const heir = await start("heir");
  heir.process.stdin?.write("go\n");
  await doomed.kill("SIGKILL");

  const result = await ended(task);
  expect(result).toMatchObject({
    state: TaskState.SUCCEEDED,
    output: { by: "heir", attempt: 2 },
    attempts: [
      { agent: "doomed", error: expect.stringMatching(/./) },
      { agent: "heir", error: "" },
    ],
  });
  const late = clients.tasks.completeTask({
    leaseId: task.leaseId,
    result: { case: "output", value: { by: "doomed" } },
  });
  await expect(late).rejects.toMatchObject({ code: Code.FailedPrecondition });
  expect(await ended(task)).toEqual(result);
});

test.for(["SIGKILL", "SIGTERM"] as const)(
  "agents reconnect after the server ends by %s, with nothing lost or run twice",
  async (signal) => {
    const { start, dispatch, ended, starts } = await workersOn(server);
    const [early, late] = await Promise.all([start("early"), start("late")]);
    const tasks: Task[] = [];
    for (const hold of [true, true, false, false]) tasks.push(await dispatch({ hold }, { maxAttempts: 3 }));
    await expect.poll(starts).toHaveLength(2);

    // One handler finishes while there is no server, and the other is still at work when it is back.
    await server.kill(signal);
    early.process.stdin?.write("go\n");
    await early.waitFor(/^finished /m);
    server = await startServerProcess({ ...server.storage, httpPort: server.httpPort, grpcPort: server.grpcPort });
    await expect.poll(starts).toHaveLength(4);
    late.process.stdin?.write("go\n");
    for (const agent of ["early", "late"]) tasks.push(await dispatch({}, { agent }));

    const results = await Promise.all(tasks.map(ended));
    await expect.poll(() => starts().length).toBeGreaterThanOrEqual(tasks.length);
    expectEachRanOnce(results, starts());
  },
);

test("replacing every instance of a group under load fails no task", async () => {
  const { start, dispatch, ended, starts } = await workersOn(server);
  const old = await Promise.all([start("old-0", 2), start("old-1", 2)]);
  const results: Task[] = [];
  let loaded = true;
  // More callers than slots, so that every instance is at work when it is told to stop.
  const callers = Array.from({ length: 8 }, async () => {
    while (loaded) results.push(await ended(await dispatch({ ms: 100 })));
  });

  const current = [];
  try {
    for (const [index, instance] of old.entries()) {
      await instance.waitFor(/^started /m);
      expect(await instance.kill("SIGTERM")).toMatchObject({ code: 0 });
      const replacement = await start(`new-${index}`, 2);
      await replacement.waitFor(/^started /m);
      current.push(replacement);
    }
  } finally {
    loaded = false;
    await Promise.all(callers);
  }
  await Promise.all(current.map((instance) => instance.kill("SIGTERM")));

  expectEachRanOnce(results, starts());
  expect(new Set(results.map(({ output }) => output?.by))).toEqual(new Set(["old-0", "old-1", "new-0", "new-1"]));
});

test("the tasks of a group at zero wait, show as demand, and run when it returns", async () => {
  const { clients, start, dispatch, ended, starts } = await workersOn(server);
  const demand = async (): Promise<number | undefined> =>
    (await scrape(server))[`group_queued_demand{namespace="${clients.namespace}",group="workers"}`];
  await (await start("before")).kill("SIGTERM");

  const tasks = await Promise.all([dispatch({}), dispatch({}), dispatch({})]);
  expect(tasks.map(({ state }) => TaskState[state])).toEqual(["QUEUED", "QUEUED", "QUEUED"]);
  await expect.poll(demand).toBe(3);

  const returned = await start("after");
  const results = await Promise.all(tasks.map(ended));
  await expect.poll(demand).toBe(0);
  await returned.kill("SIGTERM");
  expectEachRanOnce(results, starts());
});
