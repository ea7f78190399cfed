import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { pagesOf } from "../support/fleet.js";
import { under } from "../support/rules.js";
import { cancel, type DispatchFields, dispatch, fail, getTask, putWorker, succeed } from "../support/tasks.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const { QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED, UNROUTABLE } = TaskState;

scenario("a task runs on an agent that accepts tasks, and its first result stands", async ({ fleet }) => {
  await fleet.put("plain", ["job:a"]);
  expect((await dispatch(fleet)).state).toBe(UNROUTABLE);
  await putWorker(fleet);
  const task = await dispatch(fleet, { input: { n: 1 } });
  expect(task).toMatchObject({ state: RUNNING, selectedAgent: "w", matchedCapabilities: ["job:*"], maxAttempts: 1 });
  expect(task.input).toBeUndefined();
  const waited = getTask(fleet, task, 50n);
  await succeed(fleet, task, { first: true });
  expect((await succeed(fleet, task, { second: true })).state).toBe(SUCCEEDED);
  expect((await cancel(fleet, task)).state).toBe(SUCCEEDED);
  expect(await waited).toMatchObject({ state: SUCCEEDED, input: { n: 1 }, attempts: [{ agent: "w", error: "" }] });
  expect((await fail(fleet, task)).state).toBe(SUCCEEDED);
  expect((await getTask(fleet, task)).output).toEqual({ first: true });
});

scenario("the error of a last attempt fails the task, and is cut to length", async ({ fleet }) => {
  await putWorker(fleet);
  const task = await dispatch(fleet);
  expect(await fail(fleet, task, "😀".repeat(5_000))).toMatchObject({ state: FAILED, error: "😀".repeat(4_096) });
  expect((await succeed(fleet, task)).state).toBe(FAILED);
  await expectInvalid(succeed(fleet, await fleet.grant("job:a")), "runs no task");
});

scenario("queued tasks give their present reason, and start by priority", async ({ fleet }) => {
  const first = await dispatch(fleet, { waitForAgent: true });
  expect(first).toMatchObject({ state: QUEUED, leaseId: "" });
  await putWorker(fleet);
  const [low, high] = [await dispatch(fleet), await dispatch(fleet, { priority: 5 })];
  const urgent = await dispatch(fleet, { priority: 9, requiredCapabilities: ["tool:x"], waitForAgent: true });
  await fleet.put("plain", ["tool:x"]);
  const { routingReason } = await getTask(fleet, urgent);
  expect(routingReason).not.toBe(urgent.routingReason);
  expect((await fleet.routing.explain({ taskId: urgent.taskId })).candidates.map(({ agent }) => agent)).toContain(
    "plain",
  );
  await succeed(fleet, await getTask(fleet, first));
  expect([(await getTask(fleet, low)).state, (await getTask(fleet, high)).state]).toEqual([QUEUED, RUNNING]);
});

scenario("a task's wait that runs out ends it, and a reader's does not", async ({ fleet }) => {
  await putWorker(fleet);
  const { taskId } = await dispatch(fleet);
  expect((await fleet.tasks.getTask({ taskId, maxWait: { nanos: 5e7 } })).task?.state).toBe(RUNNING);
  expect((await dispatch(fleet, { maxWait: {} })).state).toBe(UNROUTABLE);
  expect((await getTask(fleet, await dispatch(fleet, { maxWait: { nanos: 5e7 } }), 50n)).state).toBe(UNROUTABLE);
});

scenario("a request id makes one task, also after its end", async ({ fleet }) => {
  await putWorker(fleet);
  const send = () => dispatch(fleet, { requestId: "r" });
  const [task, twin] = await Promise.all([send(), send()]);
  expect(twin.taskId).toBe(task.taskId);
  await succeed(fleet, task);
  expect(await send()).toMatchObject({ taskId: task.taskId, state: SUCCEEDED });
  await expectFailure(dispatch(fleet, { requestId: "r", requiredCapabilities: ["job:b"] }), Code.AlreadyExists);
});

scenario.for<[string, DispatchFields]>([
  ["ttl", { ttl: { seconds: 86_401n } }],
  ["max_wait", { maxWait: { seconds: 86_401n } }],
  ["timeout", { timeout: { seconds: 604_801n } }],
  ["max_attempts", { maxAttempts: 101 }],
  ["request_id", { requestId: "r".repeat(4_097) }],
  ["detach", { detach: true }],
])("a bad %s is named", ([name, fields], { fleet }) => expectInvalid(dispatch(fleet, fields), name));

scenario("cancelling ends a task with all below it, and refuses a late result", async ({ fleet }) => {
  await putWorker(fleet);
  const task = await dispatch(fleet, { maxAttempts: 2 });
  const child = await dispatch(fleet, { ...under(task), detach: true, waitForAgent: true });
  expect((await cancel(fleet, await dispatch(fleet))).state).toBe(CANCELLED);
  expect((await cancel(fleet, task)).state).toBe(CANCELLED);
  expect((await getTask(fleet, child)).state).toBe(CANCELLED);
  await expectFailure(succeed(fleet, task), Code.FailedPrecondition, "cancelled");
  expect((await dispatch(fleet)).state).toBe(RUNNING);
});

scenario.for([
  { end: succeed, ending: "succeeds", handedOff: RUNNING },
  { end: fail, ending: "fails", handedOff: CANCELLED },
])("a tree with a hand-off follows a root that $ending", async ({ end, handedOff }, { fleet }) => {
  for (const name of ["a", "b", "c", "d"]) await putWorker(fleet, name);
  const root = await dispatch(fleet);
  const tied = await dispatch(fleet, under(root));
  const free = await dispatch(fleet, { ...under(root), detach: true });
  const leaf = await dispatch(fleet, under(free));
  expect(leaf).toMatchObject({ parentTaskId: free.taskId, rootTaskId: root.taskId, detached: false });
  await end(fleet, root);
  await dispatch(fleet);
  const { tasks } = await fleet.tasks.listTasks({ rootTaskId: root.taskId });
  expect(tasks.map(({ taskId }) => taskId)).toEqual([leaf, free, tied, root].map(({ taskId }) => taskId));
  expect(tasks.slice(0, 3).map(({ state }) => state)).toEqual([handedOff, handedOff, CANCELLED]);
});

scenario("lists are filtered and paged, newest first, without payloads", async ({ fleet }) => {
  await putWorker(fleet);
  const a = (await dispatch(fleet, { input: { n: 1 }, labels: { k: "v" } })).taskId;
  const b = (await dispatch(fleet, { requiredCapabilities: ["job:b"], principal: "user:b" })).taskId;
  const pages = await pagesOf((pageToken) => fleet.tasks.listTasks({ pageSize: 1, pageToken }));
  expect(pages.flatMap(({ tasks }) => tasks).map(({ taskId, input }) => [taskId, input])).toEqual([
    [b, undefined],
    [a, undefined],
  ]);
  for (const [filter, taskId] of [
    [{ state: QUEUED }, b],
    [{ agent: "w" }, a],
    [{ labels: { k: "v" } }, a],
    [{ principal: "user:b" }, b],
    [{ capability: "job:b" }, b],
  ] as const)
    expect((await fleet.tasks.listTasks(filter)).tasks).toMatchObject([{ taskId }]);
  await expectInvalid(fleet.tasks.listTasks({ pageToken: "x" }), "page_token");
});
