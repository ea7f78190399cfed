import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { DeliveryOutcome, TroubleKind } from "../../src/gen/caproute/v1/trigger_pb.js";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { scrape } from "../operations/scrape.js";
import { adminOf } from "../releases/carry-on.js";
import { loadIntoPostgres, releases, serveDump } from "../releases/release.js";
import { type Clients, freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { runCli } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServerOptions } from "../support/server.js";
import { cancel, dispatch, fail, putWorker, succeed } from "../support/tasks.js";
import { freshSource, OPENED, post } from "../support/webhooks.js";
import { createSchedule, fire } from "./firings.js";

const { DISPATCHED, SKIPPED } = DeliveryOutcome;
const { SKIPPING, FAILING } = TroubleKind;
const withPostgres = test.runIf(requiresPostgres());

async function troubles({ triggers }: Clients) {
  return (await triggers.listSchedules({})).schedules.flatMap(({ trouble }) => trouble ?? []);
}

async function taskOf({ tasks }: Clients, { taskId }: { taskId: string }, seconds = 0n) {
  const { task } = await tasks.getTask({ taskId, maxWait: { seconds } });
  return task ?? expect.unreachable();
}

async function start(options: TestServerOptions = {}) {
  const server = await startTestServer({ database: "postgres", ...options });
  onTestFinished(() => server.close());
  const fleet = fleetOf(await freshNamespace(server));
  const { namespace } = fleet;
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: namespace };

  /** The listing, drift and the metrics must all tell of these troubles, and of no other. */
  async function expectEverywhere(expected: { kind: TroubleKind; [field: string]: unknown }[]): Promise<void> {
    expect(await troubles(fleet)).toMatchObject(expected);
    expect((await fleet.audit.getDrift({})).troubledSchedules).toMatchObject(expected);
    const samples = await scrape(server);
    for (const kind of [SKIPPING, FAILING])
      expect(samples[`schedules_troubled{namespace="${namespace}",kind="${TroubleKind[kind].toLowerCase()}"}`]).toBe(
        expected.filter((trouble) => trouble.kind === kind).length,
      );
  }

  /** An SDK agent whose first run hangs until it is aborted. */
  async function startHanging(): Promise<void> {
    const agent = createAgent({ url: server.url, namespace, name: "w", capacity: 2, handleSignals: false, log() {} });
    onTestFinished(agent.stop);
    let runs = 0;
    await agent
      .capability("job:a", async ({ signal }) => (runs++ === 0 ? { ended: !!(await once(signal, "abort")) } : {}))
      .start();
  }
  return { server, fleet, expectEverywhere, startHanging, run: (...args: string[]) => runCli(args, { env }) };
}

withPostgres("a run that hangs shows everywhere, until it is cancelled", { timeout: 60_000 }, async () => {
  const { server, fleet, expectEverywhere, startHanging, run } = await start();
  await startHanging();
  const scheduleId = await createSchedule(fleet);
  const { taskId } = await fire(server, fleet, scheduleId);
  expect(await fire(server, fleet, scheduleId)).toMatchObject({ outcome: SKIPPED });
  await expectEverywhere([]);
  await fire(server, fleet, scheduleId);
  const said = new RegExp(`2 firings.*${taskId} is still running after \\d+ seconds?; cancel that task.* timeout`);
  await expectEverywhere([
    { scheduleId, kind: SKIPPING, taskId, skippedCount: 2, message: expect.stringMatching(said) },
  ]);
  expect(await run("schedules")).toMatchObject({
    stdout: expect.stringMatching(/skipping.*1 attempt, no timeout/),
    stderr: expect.stringMatching(said),
  });
  expect((await run("drift")).stdout).toMatch(said);

  await fleet.tasks.cancelTask({ taskId });
  await expectEverywhere([]);
  expect(await taskOf(fleet, await fire(server, fleet, scheduleId), 20n)).toMatchObject({ state: TaskState.SUCCEEDED });
  expect(await scrape(server)).toMatchObject({
    'deliveries_total{kind="schedule",outcome="dispatched"}': 2,
    'deliveries_total{kind="schedule",outcome="skipped"}': 2,
    'deliveries_total{kind="schedule",outcome="failed"}': 0,
  });
});

withPostgres("with a timeout, a run that hangs fails and the schedule goes on", { timeout: 60_000 }, async () => {
  const { server, fleet, expectEverywhere, startHanging, run } = await start();
  await startHanging();
  const scheduleId = (await run("schedules", "create", "0 0 1 1 *", "job:a", "--timeout", "2s", "-q")).stdout.trim();
  const { taskId, state } = await taskOf(fleet, await fire(server, fleet, scheduleId), 20n);
  expect(state).toBe(TaskState.FAILED);
  await expectEverywhere([{ kind: FAILING, taskId, message: expect.stringMatching(/time/) }]);
  const next = await fire(server, fleet, scheduleId);
  expect(next.outcome).toBe(DISPATCHED);
  expect(await taskOf(fleet, next, 20n)).toMatchObject({ state: TaskState.SUCCEEDED });
  await expectEverywhere([]);
});

withPostgres("a failure outlasts the history and a cancel, and only a run of its own clears it", async () => {
  const { server, fleet, expectEverywhere } = await start();
  const scheduleId = await createSchedule(fleet, { allowOverlap: true });
  const run = async () => taskOf(fleet, await fire(server, fleet, scheduleId));
  await expectEverywhere([{ kind: FAILING, taskId: (await run()).taskId }]);
  await putWorker(fleet, "w", { capacity: 9 });
  const [older, newer] = [await run(), await run()];
  await fail(fleet, older, "😀".repeat(4_000));
  await fleet.tasks.cancelTask({ taskId: newer.taskId });
  await succeed(fleet, await dispatch(fleet, { labels: { trigger: scheduleId } }));
  await query(server.databaseUrl ?? "", "delete from delivery; delete from task");
  await expectEverywhere([
    { kind: FAILING, taskId: older.taskId, message: expect.stringMatching(/: (😀){500}\.{3}$/u) },
  ]);

  await fleet.triggers.setScheduleState({ scheduleId, paused: true });
  expect(await troubles(fleet)).toHaveLength(1);
  expect((await fleet.audit.getDrift({})).troubledSchedules).toEqual([]);
  await fleet.triggers.setScheduleState({ scheduleId, paused: false });
  await succeed(fleet, await run());
  await expectEverywhere([]);
});

withPostgres("a firing that makes no task is a failure, also when the server pauses the schedule", async () => {
  const { server, fleet, expectEverywhere } = await start();
  await fleet.catalog.putWorkflow({ workflow: { name: "gone" } });
  const [orphan, unreadable] = [await createSchedule(fleet, { workflow: "gone" }), await createSchedule(fleet)];
  await fleet.catalog.deleteWorkflow({ workflowName: "gone" });
  await query(server.databaseUrl ?? "", "update schedule set time_zone = 'Mars/Olympus' where id = $1", [unreadable]);
  await Promise.all([fire(server, fleet, orphan), fire(server, fleet, unreadable)]);
  await expectEverywhere([
    { kind: FAILING, taskId: "", message: expect.stringMatching(/could make no task.*workflow "gone"/) },
    { kind: FAILING, taskId: "", message: expect.stringContaining("was paused") },
  ]);
  const { nextPageToken: pageToken } = await fleet.audit.getDrift({ pageSize: 1 });
  const { troubledSchedules } = await fleet.audit.getDrift({ pageSize: 1, pageToken });
  expect(troubledSchedules).toMatchObject([{ scheduleId: unreadable }]);
});

withPostgres("a subscription is failing while its newest result is a failure", async () => {
  const { server, run } = await start();
  const source = await freshSource(server);
  const subscriptionId = await source.subscribe({ name: "triage" });
  const trouble = async () => (await source.triggers.getSubscription({ subscriptionId })).subscription?.trouble;
  let events = 0;
  async function deliver() {
    await post(server.url + source.path, { ...OPENED, number: events++ });
    return taskOf(source, (await source.triggers.listDeliveries({})).deliveries[0]);
  }
  expect(await trouble()).toBeUndefined();
  const unroutable = await deliver();
  expect(await trouble()).toMatchObject({
    taskId: unroutable.taskId,
    message: expect.stringContaining("accept tasks"),
  });
  expect((await run("subscriptions", "--namespace", source.namespace)).stdout).toMatch(/triage +failing/);

  await putWorker(fleetOf(source), "w", { capacity: 2 });
  await cancel(source, await deliver());
  const running = await deliver();
  expect(await trouble()).toMatchObject({ taskId: unroutable.taskId });
  await succeed(source, running);
  expect(await trouble()).toBeUndefined();
  await fail(source, await deliver(), "x".repeat(2_000));
  expect((await trouble())?.message).toMatch(/: x{500}\.\.\.$/);
});

withPostgres("namespaces past the limit share a series, and a repeated event counts once", async () => {
  const { server, fleet } = await start({ limits: { metricNamespaces: 1 } });
  const source = await freshSource(server);
  await source.subscribe();
  for (const _ of ["first", "repeat"]) await post(server.url + source.path, OPENED);
  const unroutable = async (at: Clients) =>
    fire(server, at, await createSchedule(at, { requiredCapabilities: ["skill:none"] }));
  await Promise.all([fleet, fleet, source].map(unroutable));
  const samples = await scrape(server);
  expect(samples['deliveries_total{kind="subscription",outcome="dispatched"}']).toBe(1);
  expect(Object.entries(samples).filter(([name]) => name.startsWith("schedules_troubled"))).toEqual([
    [`schedules_troubled{namespace="${fleet.namespace}",kind="skipping"}`, 0],
    [`schedules_troubled{namespace="${fleet.namespace}",kind="failing"}`, 2],
    ['schedules_troubled{namespace="_other",kind="failing"}', 1],
  ]);
});

withPostgres("schedules of 0.1.0 that are stuck or failing show at once, and fire as before", async () => {
  const storage = await loadIntoPostgres(releases().find(({ version }) => version === "0.1.0")?.dump ?? "");
  await query(
    storage.databaseUrl,
    `update schedule set paused = false, next_time = '2125-01-01Z';
    update task set create_time = now() - interval '3 days' where end_time is null;
    insert into delivery (namespace, id, trigger_id, creator, outcome, error, create_time)
      select namespace, id, id, creator, 'FAILED', 'it broke', now() from schedule where allow_overlap`,
  );
  const server = await serveDump(storage);
  const admin = adminOf(server);
  const { troubledSchedules } = await admin.audit.getDrift({});
  expect(troubledSchedules).toMatchObject([
    { kind: FAILING, message: expect.stringContaining("it broke") },
    { kind: SKIPPING, skippedCount: 1, message: expect.stringContaining("after 3 days") },
  ]);
  const { scheduleId, taskId } = troubledSchedules[1] ?? expect.unreachable();
  await fail(admin, await taskOf(admin, { taskId }));
  expect((await troubles(admin))[1]).toMatchObject({ kind: FAILING, taskId });
  const task = await taskOf(admin, await fire(server, admin, scheduleId));
  expect(task).toMatchObject({ state: TaskState.RUNNING, maxAttempts: 1, labels: { trigger: scheduleId } });
  await succeed(admin, task);
  expect(await troubles(admin)).toHaveLength(1);
});
