import { expect, onTestFinished, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";
import { dispatch, getTask, putWorker, succeed, watch } from "../support/tasks.js";

async function start(options: TestServerOptions): Promise<TestServer> {
  const server = await startTestServer(options);
  onTestFinished(() => server.close());
  return server;
}

test.runIf(requiresPostgres())(
  "tasks cross replicas, and payloads stay out of the log and go with their task",
  async () => {
    const first = await startTestServer();
    const { databaseUrl = "" } = first;
    const second = await startTestServer({ databaseUrl });
    const fleet = fleetOf(await freshNamespace(first));
    await putWorker(fleet);
    const far = connect(second, { namespace: fleet.namespace });
    const next = watch(far);
    await next();
    const old = await dispatch(fleet, { input: { text: "confidential" } });
    const waited = getTask(fleet, old, 50n);
    await expect.poll(next).toMatchObject({ value: { input: { text: "confidential" } } });
    const secret = { text: "confidential" };
    await far.tasks.appendTaskEvents({ leaseId: old.leaseId, events: [secret], checkpoint: secret });
    await succeed(far, old, secret);
    expect((await waited).state).toBe(TaskState.SUCCEEDED);
    const log = JSON.stringify(await query(databaseUrl, "select * from change_log"));
    expect(log).toContain(old.taskId);
    expect(log).not.toContain("confidential");
    const { taskId, leaseId } = await dispatch(fleet);
    await fleet.tasks.appendTaskEvents({ leaseId, events: [{}], checkpoint: {} });
    await Promise.all([first.close(), second.close()]);
    // More than upkeep deletes at once.
    await query(
      databaseUrl,
      `insert into task_events select namespace, task_id, lease_id, n, attempt, "group", n, lines
        from task_events, generate_series(2, 2500) n where task_id = $1`,
      [old.taskId],
    );

    await query(
      databaseUrl,
      "update task set create_time = now() - interval '9 days', end_time = end_time - interval '8 days'",
    );
    await start({ databaseUrl });
    const left = `select id from task union all select id from task_payload
      union all select id from task_checkpoint union all select task_id from task_events`;
    await expect.poll(() => query(databaseUrl, left), { interval: 200 }).toEqual(Array(4).fill({ id: taskId }));
  },
);

test("a wait past --waiting-calls is shed, and a plain read is not", async () => {
  const fleet = fleetOf(await freshNamespace(await start({ limits: { waitingCalls: 1 } })));
  await putWorker(fleet);
  const task = await dispatch(fleet);
  await watch(fleet)();
  expect(await failureOf(getTask(fleet, task, 5n))).toMatchObject({ reason: "OVERLOADED" });
  expect((await failureOf(watch(fleet)())).message).toContain("--waiting-calls");
  expect((await getTask(fleet, task)).state).toBe(TaskState.RUNNING);
});
