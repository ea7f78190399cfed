import { Code } from "@connectrpc/connect";
import pg from "pg";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { type Task, TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { startProxy } from "../sdk/proxy.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf, obstaclesOf } from "../support/fleet.js";
import { startServerProcess } from "../support/process.js";
import { startTestServer } from "../support/server.js";
import { cancel, dispatch, getTask, putWorker, succeed, watch } from "../support/tasks.js";
import { eventually } from "../support/waits.js";
import { onEachDeployment, through } from "./deployment.js";

const TO_W = { preferredAgents: ["w"] };

/** Opens the stream of `w`, which must list these tasks. Reading it skips later lists, which may come at any time. */
async function openStream(fleet: Fleet, ...listed: Task[]): Promise<ReturnType<typeof watch>> {
  const next = watch(fleet);
  expect(await next()).toMatchObject({ case: "open", value: { leaseIds: listed.map(({ leaseId }) => leaseId) } });
  return async () => {
    for (;;) {
      const event = await next();
      if (event?.case !== "open") return event;
    }
  };
}

function assignmentOf({ taskId }: Task, fields: object = {}): object {
  return { case: "assignment", value: { taskId, attempt: 1, ...fields } };
}

function untilObstacles(fleet: Fleet, kinds: string[]): Promise<unknown> {
  return eventually(async () =>
    expect(obstaclesOf(await fleet.explain("job:a", { forTask: true }), "w")).toEqual(kinds),
  );
}

onEachDeployment((deployment) => {
  /** The agent `w` has its stream on a replica in a process of its own, and `fleet` talks to another. */
  async function streamOnProcess() {
    const replica = await startServerProcess({ databaseUrl: deployment.databaseUrl });
    onTestFinished(async () => void (await replica.kill("SIGKILL")));
    const fleet = fleetOf(await freshNamespace(await deployment.start()));
    await putWorker(fleet, "w", { capacity: 3 });
    const next = await openStream(through(replica, fleet));
    return { replica, fleet, next };
  }

  test("a stream sends what another replica dispatches and ends", async () => {
    const [a, b] = await deployment.pair();
    await putWorker(b);
    const next = await openStream(a);
    const [first, second] = [await dispatch(b, { input: { n: 1 } }), await dispatch(b, { input: { n: 2 } })];
    expect(await next()).toMatchObject(assignmentOf(first, { input: { n: 1 } }));
    await cancel(b, first);
    expect(await next()).toMatchObject({ case: "ended", value: { leaseId: first.leaseId } });
    expect(await next()).toMatchObject(assignmentOf(second, { input: { n: 2 } }));
  });

  test("a replica that is cut off from the database ends its streams, which could hear of nothing", async () => {
    const url = new URL(deployment.databaseUrl);
    const link = await startProxy(Number(url.port));
    url.port = new URL(link.url).port;
    const replica = await startTestServer({ databaseUrl: url.href, log: pino({ level: "silent" }) });
    onTestFinished(() => replica.close());
    const fleet = fleetOf(await freshNamespace(replica));
    await putWorker(fleet);
    const next = await openStream(fleet);
    link.close();
    await expect(next()).rejects.toMatchObject({ code: Code.Unavailable });
  });

  test("a killed replica's stream closes, and all that it could have sent counts as sent", async () => {
    const { replica, fleet, next } = await streamOnProcess();
    await putWorker(fleet, "spare", { capacity: 3 });
    const sent = await dispatch(fleet, TO_W);
    expect(await next()).toMatchObject(assignmentOf(sent));
    await replica.kill("SIGKILL");
    // Granted in the seconds before the others notice the death.
    const inDoubt = await dispatch(fleet, TO_W);

    await untilObstacles(fleet, ["STREAM_CLOSED"]);
    for (const task of [sent, inDoubt]) {
      const { leaseId } = task;
      expect(await getTask(fleet, task)).toMatchObject({
        state: TaskState.RUNNING,
        attempts: [{ agent: "w", leaseId }],
      });
    }
    expect(await dispatch(fleet, TO_W)).toMatchObject({ selectedAgent: "spare" });

    const reopened = await openStream(fleet, sent, inDoubt);
    for (const task of [sent, inDoubt]) expect(await reopened()).toMatchObject(assignmentOf(task));
    await untilObstacles(fleet, []);
  });

  test("a replica that was frozen and taken for dead opens its stream again, and sends nothing twice", async () => {
    const { replica, fleet, next } = await streamOnProcess();
    const before = await dispatch(fleet);
    expect(await next()).toMatchObject(assignmentOf(before));
    replica.process.kill("SIGSTOP");
    await untilObstacles(fleet, ["STREAM_CLOSED"]);
    const during = await dispatch(fleet);
    expect(during).toMatchObject({ state: TaskState.QUEUED });

    replica.process.kill("SIGCONT");
    expect(await next()).toMatchObject(assignmentOf(during));
    const after = await dispatch(fleet);
    expect(await next()).toMatchObject(assignmentOf(after));
    expect(await succeed(fleet, before)).toMatchObject({ state: TaskState.SUCCEEDED });
  });

  test("a shutdown takes back only what its stream never sent, at no cost in attempts", async () => {
    const leaving = await deployment.start();
    const fleet = fleetOf(await freshNamespace(await deployment.start()));
    await putWorker(fleet);
    const next = await openStream(through(leaving, fleet));
    const [sent, unsent] = [await dispatch(fleet, TO_W), await dispatch(fleet, TO_W)];
    expect(await next()).toMatchObject(assignmentOf(sent));

    // While the inputs are locked, the stream has the second assignment and cannot send it.
    const locker = new pg.Client(deployment.directUrl);
    await locker.connect();
    onTestFinished(() => locker.end());
    await locker.query("begin; lock table task_payload");
    await putWorker(fleet, "w", { capacity: 2 });
    await putWorker(fleet, "spare", { capacity: 2 });
    const waiting = `select from pg_stat_activity
      where datname = current_database() and wait_event = 'relation' and query like '%select%task_payload%'`;
    await eventually(async () => expect(await deployment.sql(waiting)).not.toHaveLength(0));
    const closed = leaving.close();
    await locker.query("rollback");
    await expect(next()).rejects.toThrow("shutting down");
    await closed;

    const { leases } = await fleet.routing.listLeases({ agent: "w" });
    expect(leases).toMatchObject([
      { state: LeaseState.REVOKED, endReason: expect.stringContaining("before the assignment was sent") },
      { state: LeaseState.ACTIVE, leaseId: sent.leaseId },
    ]);
    expect(await getTask(fleet, unsent)).toMatchObject({
      state: TaskState.RUNNING,
      maxAttempts: 1,
      attempts: [{ agent: "spare" }],
    });
    expect(obstaclesOf(await fleet.explain("job:a", { forTask: true }), "w")).toEqual(["STREAM_CLOSED"]);
  });
});
