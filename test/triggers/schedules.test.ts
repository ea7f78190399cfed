import { timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { type Delivery, DeliveryOutcome, Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { type Clients, connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { createDatabase, query } from "../support/postgres.js";
import { startServerProcess } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { putWorker, succeed } from "../support/tasks.js";
import { createSchedule as create, wakeScheduler, YEARLY } from "./firings.js";

const { DISPATCHED, SKIPPED, FAILED } = DeliveryOutcome;
const MAKE_DUE = "update schedule set next_time = '2020-01-01Z' where not paused";
const withPostgres = test.runIf(requiresPostgres());

function delivered({ triggers }: Clients, count: number, triggerId = ""): Promise<Delivery[]> {
  return vi.waitFor(async () => {
    const { deliveries } = await triggers.listDeliveries({ triggerId, pageSize: 1_000 });
    expect(deliveries).toHaveLength(count);
    return deliveries;
  }, 20_000);
}

let shared: Promise<TestServer> | undefined;
afterAll(async () => (await shared)?.close());

/** A namespace of its own on the shared server, and a way to alter its running schedules. */
async function start() {
  shared ??= startTestServer({ ...WITH_TOKENS, database: "postgres", limits: { schedulesPerNamespace: 3 } });
  const server = await shared;
  const fleet = await rootOf(server);
  await putWorker(fleet);
  const sql = (update: string) => query(server.databaseUrl ?? "", `${update} and namespace = $1`, [fleet.namespace]);
  const makeDue = () => sql(MAKE_DUE).then(() => wakeScheduler(fleet));
  return { server, fleet, sql, makeDue };
}

withPostgres("after downtime it fires once, for the latest time, and skips while that task is unfinished", async () => {
  const { fleet, makeDue } = await start();
  await create(fleet);
  await makeDue();
  const [first] = await delivered(fleet, 1);
  expect(first?.outcome).toBe(DISPATCHED);
  expect(first?.scheduleTime && timestampMs(first.scheduleTime)).toBe(Date.UTC(new Date().getUTCFullYear(), 0));
  await makeDue();
  expect((await delivered(fleet, 2))[0]).toMatchObject({ outcome: SKIPPED, taskId: "" });
  await fleet.tasks.cancelTask({ taskId: first?.taskId });
  await makeDue();
  const all = await delivered(fleet, 3);
  expect(all.map(({ outcome }) => outcome)).toEqual([DISPATCHED, SKIPPED, DISPATCHED]);
  expect(TaskState[all[2]?.taskState ?? 0]).toMatch(/^CANCEL/);
});

withPostgres(
  "a broken schedule stops no other, a paused one makes nothing up, and their number is limited",
  async () => {
    const { fleet, sql, makeDue } = await start();
    const broken = await create(fleet);
    await sql("update schedule set time_zone = 'Mars/Olympus' where not paused");
    expect((await fleet.triggers.listSchedules({})).schedules).toMatchObject([{ scheduleId: broken }]);
    const sound = await create(fleet);
    const scheduleId = await create(fleet, { paused: true });
    expect((await failureOf(create(fleet))).reason).toBe("SCHEDULE_LIMIT");
    await makeDue();
    expect(await delivered(fleet, 1, broken)).toMatchObject([{ outcome: FAILED }]);
    await expect(fleet.triggers.setScheduleState({ scheduleId })).rejects.toThrow("paused is missing");
    const resuming = fleet.triggers.setScheduleState({ scheduleId: broken, paused: false });
    expect(await failureOf(resuming)).toMatchObject({
      reason: "INVALID_FIELD",
      message: expect.stringContaining("create it again"),
    });
    expect(await delivered(fleet, 1, sound)).toMatchObject([{ outcome: DISPATCHED }]);
    expect((await fleet.triggers.listSchedules({})).schedules[2]).toMatchObject({ paused: true, nextTimes: [] });
    const { schedule } = await fleet.triggers.setScheduleState({ scheduleId, paused: false });
    expect(schedule?.nextTimes.filter((time) => timestampMs(time) > Date.now())).toHaveLength(5);
    await fleet.triggers.deleteSchedule({ scheduleId });
    expect((await failureOf(fleet.triggers.deleteSchedule({ scheduleId }))).reason).toBe("TRIGGER_NOT_FOUND");
  },
);

withPostgres("the rules and the creator's token are checked at each firing", async () => {
  const { server, fleet, makeDue } = await start();
  const { token, tokenId } = await fleet.tokens.createToken({ role: Role.ADMIN });
  const scheduleId = await create(connect(server, { token }), { allowOverlap: true });
  await fleet.policy.putRule({
    rule: { name: "no", effect: Effect.DENY, principals: ["*"], capabilities: ["job:a"], groups: ["*"] },
  });
  await makeDue();
  expect((await delivered(fleet, 1))[0]?.error).toContain("not authorized");
  expect((await fleet.triggers.listSchedules({})).schedules).toMatchObject([{ blockedReason: "" }]);
  await fleet.tokens.revokeToken({ tokenId });
  const blocked = { blockedReason: expect.stringContaining(`token ${tokenId} was revoked`) };
  expect((await fleet.triggers.listSchedules({})).schedules).toMatchObject([blocked]);
  expect((await fleet.triggers.setScheduleState({ scheduleId, paused: false })).schedule).toMatchObject(blocked);
  await makeDue();
  expect((await delivered(fleet, 2))[0]).toMatchObject({ outcome: FAILED, error: expect.stringContaining("revoked") });
});

withPostgres("each firing gives one task, though one of two replicas is killed at the firing time", async () => {
  const count = 150;
  const databaseUrl = await createDatabase();
  const [doomed, survivor] = await Promise.all([
    startServerProcess({ databaseUrl }),
    startServerProcess({ databaseUrl }),
  ]);
  onTestFinished(async () => void (await Promise.all([doomed.kill(), survivor.kill()])));
  const fleet = fleetOf(await freshNamespace(survivor));
  await putWorker(fleet);
  await Promise.all(Array.from({ length: count }, () => create(fleet, { allowOverlap: true })));
  const replicas = [connect(doomed, fleet), fleet];
  const makeDue = () => query(databaseUrl, MAKE_DUE).then(() => Promise.all(replicas.map(wakeScheduler)));
  await makeDue();
  await delivered(fleet, count);
  await makeDue();
  const firing = async (): Promise<void> =>
    expect((await query(databaseUrl, "select from delivery")).length).toBeGreaterThan(count);
  await vi.waitFor(firing, { timeout: 20_000, interval: 2 });
  doomed.process.kill("SIGKILL");
  await delivered(fleet, 2 * count);
  const perSchedule = "select count(distinct task_id)::int as tasks from delivery group by trigger_id";
  expect(await query(databaseUrl, perSchedule)).toEqual(Array(count).fill({ tasks: 2 }));
  expect(await query(databaseUrl, "select from task")).toHaveLength(2 * count);
});

withPostgres("a schedule runs a JOB workload, and its delivery ends with the task's output", async () => {
  const { fleet, makeDue } = await start();
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "nightly" } });
  await create(fleet, { requiredCapabilities: [], workloadId: workload?.workloadId, input: { depth: 2 } });
  await makeDue();
  const [delivery] = await delivered(fleet, 1);
  const { task } = await fleet.tasks.getTask({ taskId: delivery?.taskId });
  expect(task).toMatchObject({
    workloadId: workload?.workloadId,
    input: { depth: 2 },
    route: { requiredCapabilities: ["job:nightly"] },
  });
  await succeed(fleet, { leaseId: task?.leaseId ?? "" }, { rows: 7 });
  expect(await delivered(fleet, 1)).toMatchObject([{ taskState: TaskState.SUCCEEDED, output: { rows: 7 } }]);
});

withPostgres("a retry returns the schedule that it made, for as long as that exists", async () => {
  const { server, fleet } = await start();
  const usual = { ...YEARLY, input: { a: 1, b: 2 } };
  const send = async (fields: object = {}, { triggers }: Clients = fleet) =>
    (await triggers.createSchedule({ requestId: "one", schedule: { ...usual, ...fields } })).schedule;
  const racing = await Promise.all([send(), send(), send({ input: { b: 2, a: 1 } })]);
  const scheduleId = racing[0]?.scheduleId;
  expect(racing).toMatchObject(Array(3).fill({ scheduleId }));
  for (const fields of [{ cron: "0 1 1 1 *" }, { input: { a: 2 } }, { description: "other" }])
    expect((await failureOf(send(fields))).reason).toBe("REQUEST_ID_REUSED");
  expect((await send({}, await issue(server, fleet, { role: Role.ADMIN })))?.scheduleId).not.toBe(scheduleId);

  await create(fleet);
  await fleet.triggers.setScheduleState({ scheduleId, paused: true });
  expect(await send()).toMatchObject({ scheduleId, paused: true });
  await fleet.triggers.deleteSchedule({ scheduleId });
  expect((await send())?.scheduleId).not.toBe(scheduleId);
});

withPostgres("a viewer is shown no input, and no literal of a mapping", async () => {
  const { server, fleet } = await start();
  await create(fleet, { input: { key: "private" } });
  await fleet.triggers.createConnection({ connection: { name: "hub", provider: Provider.GITHUB, secret: "s" } });
  const ref = { source: { case: "pointer", value: "/ref" } } as const;
  const key = { source: { case: "literal", value: { kind: { case: "stringValue", value: "private" } } } } as const;
  await fleet.triggers.createSubscription({
    subscription: {
      connection: "hub",
      eventType: "github.push",
      requiredCapabilities: ["job:a"],
      inputMapping: { ref, key },
    },
  });
  const seenBy = async ({ triggers }: Clients) => [
    (await triggers.listSchedules({})).schedules[0]?.input,
    (await triggers.listSubscriptions({})).subscriptions[0]?.inputMapping,
  ];
  expect(await seenBy(fleet)).toMatchObject([{ key: "private" }, { ref, key }]);
  const viewer = await issue(server, fleet, { role: Role.VIEWER });
  expect(await seenBy(viewer)).toMatchObject([undefined, { ref, key: { source: { case: undefined } } }]);
});

withPostgres("an operator's event type stays when a release builds its name in, until it is deleted", async () => {
  const { server, fleet } = await start();
  const { triggers, namespace } = fleet;
  const name = "github.push";
  const stored = "insert into event_type (namespace, name, description, sample) values ($1, $2, '', '{}')";
  await query(server.databaseUrl ?? "", stored, [namespace, name]);
  await triggers.putEventType({ eventType: { name, description: "Ours" } });
  for (const words of ["", "push"]) {
    const { eventTypes } = await triggers.listEventTypes({ query: words, pageSize: 1_000 });
    expect(eventTypes.filter((type) => type.name === name)).toMatchObject([{ description: "Ours", builtIn: false }]);
  }
  await triggers.createConnection({ connection: { name: "hub", provider: Provider.GITHUB, secret: "s" } });
  await triggers.createSubscription({
    subscription: { connection: "hub", eventType: name, requiredCapabilities: ["job:a"] },
  });
  await triggers.deleteEventType({ eventTypeName: name });
  expect((await triggers.getEventType({ eventTypeName: name })).eventType?.builtIn).toBe(true);
});
