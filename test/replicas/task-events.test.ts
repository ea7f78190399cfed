import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { append, cancel, dispatch, fail, putWorker, succeed, watch, watchTask } from "../support/tasks.js";
import { onEachDeployment } from "./deployment.js";

onEachDeployment((deployment) => {
  test("events and a checkpoint cross replicas, in order and in no turn", async () => {
    const [a, b] = await deployment.pair();
    await putWorker(a);
    const task = await dispatch(a, { maxAttempts: 2, initialBackoff: {} });
    const live = watchTask(b, task);
    await live.take(1);
    const revision = () => deployment.sql("select revision from namespace where name = $1", a.namespace);
    const before = await revision();
    await append(a, task, 0, 0);
    expect(await live.gists(1)).toEqual([0]);
    const numbers = Array.from({ length: 30 }, (_, n) => n + 1);
    for (const n of numbers) await Promise.all([a, b].map((replica) => append(replica, task, n, n)));
    await append(a, task, 31, ...Array(2_000).fill(7));
    expect(await live.gists(2_030)).toEqual([...numbers, ...Array(2_000).fill(7)]);
    await a.tasks.appendTaskEvents({ leaseId: task.leaseId, offset: 2_031, checkpoint: { step: 1 } });
    expect(await revision()).toEqual(before);

    await fail(a, task);
    const next = watch(b);
    await next();
    const assigned = await next();
    expect(assigned).toMatchObject({ value: { attempt: 2, checkpoint: { step: 1 } } });
    await succeed(b, assigned?.value as { leaseId: string });
    expect(await live.gists()).toEqual(["RUNNING", "SUCCEEDED"]);
  });

  test("an append that commits after its task's end still comes before that end", async () => {
    const [a, b] = await deployment.pair();
    await putWorker(a);
    const task = await dispatch(a);
    const live = watchTask(b, task);
    await live.take(1);
    // An uncommitted row with its key holds the append up after it has found its lease live.
    const holder = new pg.Client(deployment.directUrl);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query("begin");
    await holder.query("insert into task_events values ($1, $2, $3, 1, 1, '', 0, '')", [
      a.namespace,
      task.taskId,
      task.leaseId,
    ]);
    const waiting = (event: string) =>
      deployment.sql("select from pg_stat_activity where datname = current_database() and wait_event = $1", event);
    const appended = append(a, task, 0, 1);
    await expect.poll(() => waiting("transactionid")).toHaveLength(1);
    await cancel(a, task);
    await expect.poll(() => waiting("advisory")).toHaveLength(1);
    await holder.query("rollback");
    await appended;
    expect(await live.gists()).toEqual([1, "CANCELLED"]);
  });
});
