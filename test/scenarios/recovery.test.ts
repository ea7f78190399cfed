import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { BUSY, type Fleet, obstaclesOf, UNROUTABLE } from "../support/fleet.js";
import { agentNamed, register } from "../support/registration.js";
import { under } from "../support/rules.js";
import { cancel, dispatch, fail, getTask, putWorker, succeed, watch } from "../support/tasks.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const { QUEUED, RUNNING, FAILED } = TaskState;
const ERROR = { case: "error", value: "429" } as const;
const HOUR = { seconds: 3_600n };

async function untilRunning(fleet: Fleet, task) {
  await expect.poll(async () => (await getTask(fleet, task)).state).toBe(RUNNING);
  return getTask(fleet, task);
}

scenario("an error is tried again on another agent, but not before retry_after", async ({ fleet }) => {
  for (const name of ["a", "b"]) await putWorker(fleet, name);
  const first = await dispatch(fleet, { maxAttempts: 2, initialBackoff: {} });
  const failure = { leaseId: first.leaseId, result: ERROR, retryAfter: { seconds: 1n } };
  const { task: queued } = await fleet.tasks.completeTask(failure);
  expect(queued).toMatchObject({
    state: QUEUED,
    routingReason: expect.stringMatching(/failed; it is queued until \d/),
  });
  expect(timestampMs(queued.readyTime) - timestampMs(queued.attempts[0].endTime)).toBe(1_000);
  const second = await untilRunning(fleet, first);
  expect(second).toMatchObject({ selectedAgent: "b", attempts: [{ error: "429" }, {}] });
  expect(timestampMs(second.attempts[1].startTime)).toBeGreaterThanOrEqual(timestampMs(queued.readyTime));
  expect((await fleet.tasks.completeTask(failure)).task).toMatchObject({ state: RUNNING, leaseId: second.leaseId });
  expect(await fail(fleet, second, "again")).toMatchObject({ state: FAILED, error: "again" });
});

scenario("a task that waits for a time holds no slot, says until when, and can be cancelled", async ({ fleet }) => {
  await putWorker(fleet);
  const startTime = timestampFromMs(Date.now() + 3_600_000);
  const late = await dispatch(fleet, { startTime });
  expect(late).toMatchObject({ state: QUEUED, startTime, readyTime: startTime });
  const says = { routingReason: expect.stringContaining("queued until") };
  expect(await fleet.routing.explain({ taskId: late.taskId })).toMatchObject({ ...BUSY, ...says });
  expect((await fleet.routing.listWaiters({})).waiters).toMatchObject([{ readyTime: startTime, ...says }]);
  await untilRunning(fleet, await dispatch(fleet, { startTime: timestampFromMs(Date.now() + 500) }));
  expect((await cancel(fleet, late)).state).toBe(TaskState.CANCELLED);
});

scenario("bad terms and results are refused by name, and the attempt goes on", async ({ fleet }) => {
  await putWorker(fleet);
  await expectInvalid(dispatch(fleet, { startTime: timestampFromMs(Date.now() + 400 * 86_400_000) }), "start_time");
  await expectInvalid(dispatch(fleet, { initialBackoff: HOUR, maxBackoff: { seconds: 1n } }), "max_backoff");
  await expectInvalid(fleet.tasks.listTasks({ startTime: { seconds: 2n }, endTime: { seconds: 1n } }), "end_time");
  const task = await dispatch(fleet);
  const { leaseId } = task;
  await expectInvalid(fleet.tasks.completeTask({ leaseId, final: true }), "final");
  await expectInvalid(
    fleet.tasks.completeTask({ leaseId, result: ERROR, retryAfter: { seconds: -1n } }),
    "retry_after",
  );
  expect((await getTask(fleet, task)).state).toBe(RUNNING);
});

scenario("a final error ends a task, and RetryTask makes a linked one on the same terms", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 9 });
  const terms = { maxAttempts: 5, priority: 2, labels: { order: "7" }, input: { n: 1 } };
  const scoped = { principal: "user:a", delegationScope: { capabilities: [] }, startTime: { seconds: 5n } };
  const first = await dispatch(fleet, { ...terms, ...scoped, requestId: "first" });
  const { taskId, leaseId } = first;
  await expectFailure(fleet.tasks.retryTask({ taskId }), Code.FailedPrecondition, "running");
  expect((await fleet.tasks.completeTask({ leaseId, result: ERROR, final: true })).task?.state).toBe(FAILED);

  const { task: again } = await fleet.tasks.retryTask({ taskId, requestId: "again" });
  expect(await getTask(fleet, again)).toMatchObject({
    ...terms,
    retryOfTaskId: taskId,
    route: { principal: "user:a" },
  });
  expect(again.startTime).toBeUndefined();
  expect((await fleet.getLease(again))?.delegationScope).toMatchObject({ capabilities: [] });
  expect((await getTask(fleet, first)).retriedByTaskId).toBe(again.taskId);
  const repeat = await fleet.tasks.retryTask({ taskId, requestId: "again", unlessRetried: true });
  expect(repeat.task?.taskId).toBe(again.taskId);
  await expectFailure(fleet.tasks.retryTask({ taskId, requestId: "first" }), Code.AlreadyExists);
});

scenario("of retries that race, unless_retried lets one through", async ({ fleet }) => {
  const { taskId } = await dispatch(fleet);
  const racing = Array.from({ length: 10 }, () => fleet.tasks.retryTask({ taskId, unlessRetried: true }));
  expect((await Promise.allSettled(racing)).filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect((await fleet.tasks.listTasks({})).tasks).toHaveLength(2);
});

scenario("children inherit labels, and one is retried only while its parent lives", async ({ fleet }) => {
  await putWorker(fleet, "parent");
  await fleet.put("helper", ["tool:*"], { acceptsTasks: true });
  const parent = await dispatch(fleet, { labels: { order: "7", step: "top" } });
  const child = await dispatch(fleet, { ...under(parent), requiredCapabilities: ["tool:x"], labels: { step: "sub" } });
  expect(child.labels).toEqual({ order: "7", step: "sub" });
  await fail(fleet, child);
  expect((await fleet.tasks.retryTask({ taskId: child.taskId })).task?.parentTaskId).toBe(parent.taskId);
  await succeed(fleet, parent);
  await expectFailure(
    fleet.tasks.retryTask({ taskId: child.taskId }),
    Code.FailedPrecondition,
    `root task ${parent.taskId}`,
  );
});

scenario("tasks are found by their request id and by when they were made", async ({ fleet }) => {
  const first = await dispatch(fleet, { requestId: "order-7", principal: "user:a" });
  await expect.poll(async () => (await dispatch(fleet)).createTime).not.toEqual(first.createTime);
  const last = await dispatch(fleet, { requestId: "order-8" });
  const found = async (filter) => (await fleet.tasks.listTasks(filter)).tasks.map(({ taskId }) => taskId);
  expect(await found({ requestId: "order-7" })).toEqual([first.taskId]);
  expect(await found({ startTime: last.createTime })).toContain(last.taskId);
  expect(await found({ startTime: last.createTime })).not.toContain(first.taskId);
  expect(await found({ endTime: first.createTime })).toEqual([]);
  expect(await found({ startTime: first.createTime, endTime: last.createTime })).toContain(first.taskId);
});

scenario("a workload's run that is sent again gets its task after the workload is deleted", async ({ fleet }) => {
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Nightly" } });
  const { workloadId } = workload;
  const { task } = await fleet.catalog.runWorkload({ workloadId, requestId: "once" });
  await fleet.catalog.deleteWorkload({ workloadId });
  expect((await fleet.catalog.runWorkload({ workloadId, requestId: "once" })).task?.taskId).toBe(task.taskId);
  for (const requestId of ["new", ""])
    await expectFailure(fleet.catalog.runWorkload({ workloadId, requestId }), Code.NotFound);
});

scenario(
  "an agent whose stream has closed gets no task until it opens another, and keeps what it was sent",
  async ({ fleet }) => {
    await putWorker(fleet, "w", { capacity: 3 });
    const closer = new AbortController();
    const stream = fleet.tasks.watchAssignments({ agentName: "w" }, { signal: closer.signal })[Symbol.asyncIterator]();
    await stream.next();
    const sent = await dispatch(fleet);
    await stream.next();
    closer.abort();
    await expect.poll(async () => (await agentNamed(fleet, "w"))?.streamClosed).toBe(true);
    expect(obstaclesOf(await fleet.explain("job:a", { forTask: true }), "w")).toEqual(["STREAM_CLOSED"]);
    await fleet.grant("job:a");
    const waiting = await dispatch(fleet);
    expect([waiting.state, (await getTask(fleet, sent)).leaseId]).toEqual([QUEUED, sent.leaseId]);
    await watch(fleet)();
    await untilRunning(fleet, waiting);
  },
);

scenario("an assignment that waited says what is left of its lease now", async ({ fleet }) => {
  await putWorker(fleet);
  const task = await dispatch(fleet, { maxAttempts: 3, timeout: HOUR });
  const { expireTime } = await fleet.routing.renew({ leaseId: task.leaseId, ttl: { seconds: 600n } });
  const next = watch(fleet);
  await next();
  const { value } = await next();
  expect(value).toMatchObject({ expireTime, maxAttempts: 3 });
  expect(timestampMs(value.timeoutTime) - timestampMs(task.createTime)).toBe(3_600_000);
  expect(Number(value.timeLeft.seconds)).toBeGreaterThan(500);
});

scenario("slots with stuck handlers get no work, and a declined task moves on at no cost", async ({ fleet }) => {
  const registration = await register(fleet, "w", ["job:*"], { acceptsTasks: true });
  const task = await dispatch(fleet);
  await fleet.agents.heartbeat({ ...registration, stuckHandlerCount: 1 });
  for (let times = 0; times < 2; times++) await fleet.tasks.declineTask({ leaseId: task.leaseId });
  expect(await getTask(fleet, task)).toMatchObject({ state: QUEUED, attempts: [] });
  expect((await fleet.explain("job:a")).candidates[0].obstacles[0].detail).toContain("has not stopped");
  await fleet.agents.heartbeat(registration);
  expect(await getTask(fleet, task)).toMatchObject({ state: RUNNING, attempts: [{}] });
});

scenario("of two parents that wait for each other's slot, the younger wait is refused", async ({ fleet }) => {
  for (const name of ["a", "b"]) await fleet.put(name, [`job:${name}`], { acceptsTasks: true });
  const [onA, onB] = [await dispatch(fleet), await dispatch(fleet, { requiredCapabilities: ["job:b"] })];
  const older = await dispatch(fleet, { ...under(onA), requiredCapabilities: ["job:b"] });
  expect(await fleet.lease("job:a", { ...under(onB), maxWait: HOUR })).toMatchObject({
    ...UNROUTABLE,
    routingReason: expect.stringMatching(/^deadlock: job:a waits for a slot on a, whose work waits for a slot on b/),
  });
  await succeed(fleet, onB);
  expect((await getTask(fleet, older)).state).toBe(RUNNING);
});
