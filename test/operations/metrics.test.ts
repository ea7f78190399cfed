import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { Result } from "../../src/gen/caproute/v1/routing_pb.js";
import type { Task } from "../../src/gen/caproute/v1/task_pb.js";
import { freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";
import { scrape } from "./scrape.js";

const WAIT = { maxWait: { seconds: 60n } };

async function serve(options: TestServerOptions = {}): Promise<{ server: TestServer; fleet: Fleet }> {
  const server = await startTestServer(options);
  onTestFinished(() => server.close());
  return { server, fleet: fleetOf(await freshNamespace(server, { namespace: "n" })) };
}

async function dispatch(fleet: Fleet, requirement: string, fields = {}): Promise<Task> {
  return (await fleet.tasks.dispatch({ requiredCapabilities: [requirement], ...fields })).task as Task;
}

/** Samples of one group of the namespace "n", from names such as `tasks_ended_total state="failed"`. */
function ofGroup(group: string, samples: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(samples).map(([key, value]) => {
      const [name, ...labels] = key.split(" ");
      return [`${name}{${['namespace="n"', `group="${group}"`, ...labels]}}`, value];
    }),
  );
}

test("each decision counts once, and a waiter keeps no Release out", async () => {
  const { server, fleet } = await serve({ limits: { requestsInFlight: 1 } });
  await fleet.put("solo", ["job:*"]);
  const first = await fleet.grant("job:a", { requestId: "r" });
  await fleet.grant("job:a", { requestId: "r" });
  await fleet.explain("job:a");
  await fleet.routing.batchLease({
    requests: ["job:a", "job:b", "else:a"].map((c) => ({ requiredCapabilities: [c] })),
  });
  await failureOf(fleet.lease([]));
  const waiting = fleet.grant("job:a", WAIT);
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      calls_waiting: 1,
      requests_in_flight: 0,
      'queue_depth{namespace="n"}': 1,
      'group_slots{namespace="n",group="solo"}': 1,
      'group_slots_in_use{namespace="n",group="solo"}': 1,
      'group_queued_demand{namespace="n",group="solo"}': 1,
    });
  await fleet.release(first);
  await waiting;
  expect(await scrape(server)).toMatchObject({
    ready: 1,
    calls_waiting: 0,
    'decisions_total{outcome="GRANTED"}': 2,
    'decisions_total{outcome="BUSY"}': 2,
    'decisions_total{outcome="UNROUTABLE"}': 1,
    'group_refused_demand_total{namespace="n",group="solo"}': 2,
    'rpc_errors_total{method="Lease",code="INVALID_ARGUMENT"}': 1,
    'rpc_duration_seconds_count{method="Lease",waited="true"}': 1,
    turn_commands_count: expect.any(Number),
    process_resident_memory_bytes: expect.any(Number),
  });
});

test("every kind of turn has a series from the start, and each committed turn is measured", async () => {
  const { server, fleet } = await serve();
  const before = await scrape(server);
  const kinds = ["optimistic", "pipelined", "locked", "undone"].map((kind) => `turns_total{kind="${kind}"}`);
  expect(Object.keys(before).filter((name) => name.startsWith("turns_total"))).toEqual(kinds);

  const another = fleetOf(await freshNamespace(server));
  for (const one of [fleet, another]) await one.put("solo", ["job:*"]);
  const after = await scrape(server);
  const committed = kinds.slice(0, 3).reduce((sum, name) => sum + Number(after[name]), 0);
  expect(committed).toBeGreaterThanOrEqual(Number(before.turn_commands_count) + 3);
  expect(after).toMatchObject({
    turn_commands_count: committed,
    turn_duration_seconds_count: committed,
    namespaces_loaded: Number(before.namespaces_loaded) + 1,
  });
});

test("a group that is all offline shows its demand, ahead of larger groups that have none", async () => {
  const { server, fleet } = await serve({ limits: { metricGroups: 1 } });
  for (const name of ["a", "b"]) await fleet.put(name, ["else:*"], { capacity: 5 });
  const agent = { name: "w-1", group: "w", capabilities: ["job:*"] };
  const { registrationId } = await fleet.agents.registerAgent({ agent });
  await fleet.agents.deregisterAgent({ agentName: "w-1", registrationId });
  await fleet.lease("job:a");
  const waiting = fleet.grant("job:a", WAIT);
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      'group_slots{namespace="n",group="w"}': 0,
      'group_queued_demand{namespace="n",group="w"}': 1,
      'group_refused_demand_total{namespace="n",group="w"}': 1,
      'group_slots{namespace="_other",group="_other"}': 10,
    });
  expect(Object.keys(await scrape(server)).filter((name) => name.startsWith("group_slots{"))).toHaveLength(2);
  await fleet.agents.registerAgent({ agent });
  await waiting;
});

test("each attempt and task counts once, in series that a scrape before had at zero", async () => {
  const { server, fleet } = await serve();
  await fleet.put("w", ["job:*"], { acceptsTasks: true });
  const before = await scrape(server);
  const { taskId } = await dispatch(fleet, "job:a", { maxAttempts: 3, initialBackoff: { seconds: 0n } });
  const held = async () => ({ leaseId: (await fleet.tasks.getTask({ taskId })).task?.leaseId ?? "" });
  const result = { case: "error", value: "no luck" } as const;
  await fleet.tasks.completeTask({ ...(await held()), result });
  await fleet.tasks.declineTask(await held());
  await fleet.release(await held());
  const last = await held();
  for (const _ of ["result", "repeat"]) await fleet.tasks.completeTask(last);
  const { leaseId } = await dispatch(fleet, "job:a", { maxAttempts: 3 });
  await fleet.tasks.completeTask({ leaseId, result, final: true });
  const [running, queued] = [await dispatch(fleet, "job:a"), await dispatch(fleet, "job:a")];
  for (const task of [queued, running]) await fleet.tasks.cancelTask({ taskId: task.taskId });
  await dispatch(fleet, "else:a");
  await fleet.release(await fleet.grant("job:a"));

  const counts = {
    'tasks_ended_total{namespace="n",state="cancelled"}': 1,
    'tasks_ended_total{namespace="n",state="unroutable"}': 1,
    ...ofGroup("w", {
      'tasks_ended_total state="succeeded"': 1,
      'tasks_ended_total state="failed"': 1,
      'tasks_ended_total state="cancelled"': 1,
      'task_attempts_total result="succeeded"': 1,
      'task_attempts_total result="error"': 1,
      'task_attempts_total result="final_error"': 1,
      'task_attempts_total result="lost"': 1,
      'task_attempts_total result="cancelled"': 1,
      'assignments_returned_total cause="declined"': 1,
      'assignments_returned_total cause="unsent"': 0,
      task_retries_total: 2,
      task_attempt_seconds_count: 5,
      task_queue_seconds_count: 6,
    }),
  };
  expect(await scrape(server)).toMatchObject(counts);
  expect(before).toMatchObject(Object.fromEntries(Object.keys(counts).map((name) => [name, 0])));
  expect(Object.keys(before).filter((name) => name.includes('group="w"'))).toHaveLength(44);
});

test("a task that waits for its start time is no demand, and that wait is no queue time", async () => {
  const { server, fleet } = await serve();
  await fleet.put("w", ["job:*"], { acceptsTasks: true });
  await dispatch(fleet, "job:a", { startTime: timestampFromMs(Date.now() + 3_600_000) });
  const { createTime, startTime, taskId } = await dispatch(fleet, "job:a", {
    startTime: timestampFromMs(Date.now() + 100),
  });
  await expect.poll(() => scrape(server)).toMatchObject(ofGroup("w", { task_queue_seconds_count: 1 }));
  const { task } = await fleet.tasks.getTask({ taskId });
  const [created = 0, start = 0, granted = 0] = [createTime, startTime, task?.attempts[0]?.startTime].map(
    (time) => time && timestampMs(time),
  );
  expect(await scrape(server)).toMatchObject({
    'queue_delayed{namespace="n"}': 1,
    'queue_depth{namespace="n"}': 0,
    'queue_oldest_seconds{namespace="n"}': 0,
    ...ofGroup("w", { group_queued_demand: 0, task_queue_seconds_sum: (granted - Math.max(created, start)) / 1_000 }),
  });
  await dispatch(fleet, "job:a");
  // A slow scrape leaves out a namespace with waiters.
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      'queue_depth{namespace="n"}': 1,
      ...ofGroup("w", { group_queued_demand: 1 }),
    });
});

test("an ejection counts once, and is in force until it ends", async () => {
  const { server, fleet } = await serve();
  for (const name of ["bad", "good"]) await fleet.put(name, ["job:*"], { group: "w" });
  for (let failures = 0; failures < 8; failures++) {
    const { leaseId } = await fleet.grant("job:a", { agent: "bad" });
    await fleet.routing.release({ leaseId, result: Result.FAILED });
  }
  expect(await scrape(server)).toMatchObject(ofGroup("w", { ejections_total: 1, group_ejections: 1 }));
  await fleet.agents.readmitAgent({ agentName: "w" });
  expect(await scrape(server)).toMatchObject(ofGroup("w", { ejections_total: 1, group_ejections: 0 }));
});

test("a closed stream and a stuck handler show on their group", async () => {
  const { server, fleet } = await serve();
  const agent = { name: "w", capabilities: ["job:*"], acceptsTasks: true, stuckHandlerCount: 1 };
  const { registrationId } = await fleet.agents.registerAgent({ agent });
  const leave = new AbortController();
  const stream = fleet.tasks.watchAssignments({ agentName: "w", registrationId }, { signal: leave.signal });
  await stream[Symbol.asyncIterator]().next();
  expect(await scrape(server)).toMatchObject(ofGroup("w", { group_agents_stuck: 1, group_agents_stream_closed: 0 }));
  leave.abort();
  await expect.poll(() => scrape(server)).toMatchObject(ofGroup("w", { group_agents_stream_closed: 1 }));
});

test("a deadlock counts under the group whose delegation was refused", async () => {
  const { server, fleet } = await serve();
  for (const name of ["a", "b"]) await fleet.put(name, [`job:${name}`], { acceptsTasks: true });
  const [a, b] = [await dispatch(fleet, "job:a"), await dispatch(fleet, "job:b")];
  await dispatch(fleet, "job:b", { parentLeaseId: a.leaseId });
  await fleet.lease("job:a", { ...WAIT, parentLeaseId: b.leaseId });
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      ...ofGroup("a", { deadlocks_total: 0 }),
      ...ofGroup("b", { deadlocks_total: 1 }),
    });
});

test("no count is lost when a group gains or loses its own series", async () => {
  const { server, fleet } = await serve({ limits: { metricGroups: 1 } });
  for (const name of ["a", "b"]) await fleet.put(name, [`job:${name}`], { acceptsTasks: true });
  const succeeded = 'tasks_ended_total state="succeeded"';
  const other = 'tasks_ended_total{namespace="_other",group="_other",state="succeeded"}';
  expect(await scrape(server)).toMatchObject({ ...ofGroup("a", { [succeeded]: 0 }), [other]: 0 });
  for (const name of ["a", "b"])
    await fleet.tasks.completeTask({ leaseId: (await dispatch(fleet, `job:${name}`)).leaseId });
  for (const _ of ["running", "queued"]) await dispatch(fleet, "job:b");
  expect(await scrape(server)).toMatchObject({
    ...ofGroup("a", { [succeeded]: 1 }),
    ...ofGroup("b", { [succeeded]: 0 }),
    [other]: 1,
  });
  expect(Object.keys(await scrape(server)).filter((name) => name.includes('group="a"'))).toEqual([]);
});

test.runIf(requiresPostgres())("replicas agree on slots, share the grants, and see an open transaction", async () => {
  const { server, fleet } = await serve();
  const { server: other } = await serve({ databaseUrl: server.databaseUrl });
  await fleet.put("solo", ["job:*"], { acceptsTasks: true });
  await fleet.tasks.completeTask({ leaseId: (await dispatch(fleet, "job:a")).leaseId });
  await fleet.grant("job:a");
  const client = new pg.Client(server.databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("begin");
  await expect
    .poll(() => scrape(other))
    .toMatchObject({
      'group_slots_in_use{namespace="n",group="solo"}': 1,
      'decisions_total{outcome="GRANTED"}': 0,
      ...ofGroup("solo", { 'tasks_ended_total state="succeeded"': 0 }),
    });
  const { rows } = await client.query("select date_part('epoch', clock_timestamp() - now()) as age");
  await expect.poll(async () => (await scrape(other)).database_oldest_transaction_seconds).toBeGreaterThan(rows[0].age);
});
