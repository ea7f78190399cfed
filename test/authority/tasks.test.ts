import { afterAll, beforeAll, expect, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { failureOf } from "../support/failure.js";
import { obstaclesOf } from "../support/fleet.js";
import { deny, under } from "../support/rules.js";
import { startTestServer, type TestServer } from "../support/server.js";
import {
  append,
  cancel,
  dispatch,
  fail,
  getTask,
  gistOf,
  putWorker,
  succeed,
  watch,
  watchTask,
} from "../support/tasks.js";
import { issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

const reasonOf = async (call: Promise<unknown>): Promise<string> => (await failureOf(call)).reason;

async function cast() {
  const root = await rootOf(server);
  await putWorker(root);
  const holder = (role: Role, principal: string) => issue(server, root, { role, principal });
  return { root, holder, owner: await holder(Role.CALLER, "user:a"), agent: await holder(Role.AGENT, "agent:w") };
}

test("a task is for its owner and its agent, and a viewer sees no payload", async () => {
  const { holder, owner, agent } = await cast();
  const task = await dispatch(owner, { input: { secret: 1 } });
  const otherAgent = await holder(Role.AGENT, "agent:other");
  for (const stranger of [await holder(Role.CALLER, "user:b"), otherAgent]) {
    expect(await reasonOf(getTask(stranger, task))).toBe("TASK_NOT_FOUND");
    expect(await reasonOf(cancel(stranger, task))).toBe("TASK_NOT_FOUND");
    expect(await reasonOf(stranger.routing.explain({ taskId: task.taskId }))).toBe("TASK_NOT_FOUND");
    expect((await stranger.tasks.listTasks({})).tasks).toEqual([]);
  }
  expect(await reasonOf(succeed(otherAgent, task))).toBe("LEASE_NOT_FOUND");
  expect(await reasonOf(watch(otherAgent)())).toBe("AGENT_NOT_FOUND");
  expect(await reasonOf(cancel(agent, task))).toBe("TASK_NOT_FOUND");
  await succeed(agent, task, { secret: 2 });
  expect((await getTask(owner, task)).output).toEqual({ secret: 2 });
  const seen = await getTask(await holder(Role.VIEWER, "user:v"), task);
  expect([seen.state, seen.input, seen.output]).toEqual([TaskState.SUCCEEDED, undefined, undefined]);
});

test("no reply about a task names a hidden group", async () => {
  const { root, owner } = await cast();
  await putWorker(root, "vault");
  await deny(root, "closed", ["user:a"], ["*"], ["vault"]);
  const tasks = [await dispatch(owner), await dispatch(owner), await dispatch(owner, { maxWait: {} })];
  const replies: unknown[] = [tasks, await owner.tasks.listTasks({})];
  for (const task of tasks)
    replies.push(await getTask(owner, task), await owner.routing.explain({ taskId: task.taskId }));
  expect(JSON.stringify(replies, (_, value) => (typeof value === "bigint" ? 0 : value))).not.toContain("vault");
});

test("max_leases counts running and queued tasks", async () => {
  const { root } = await cast();
  const limited = await issue(server, root, { role: Role.CALLER, principal: "user:c", maxLeases: 2 });
  await dispatch(limited);
  const queued = await dispatch(limited);
  await expect(dispatch(limited)).rejects.toThrow("resource_exhausted");
  await cancel(limited, queued);
  expect((await dispatch(limited)).state).toBe(TaskState.QUEUED);
});

test("revoking a token closes its stream", async () => {
  const { root, agent } = await cast();
  const next = watch(agent);
  await next();
  await root.tokens.revokeToken({ tokenId: agent.tokenId });
  expect(await reasonOf(next())).toBe("TOKEN_REVOKED");
});

async function tree() {
  const people = await cast();
  await people.root.put("vault", ["tool:*"], { acceptsTasks: true, capacity: 2 });
  const parent = await dispatch(people.owner, { labels: { order: "7" } });
  const child = await dispatch(people.agent, {
    ...under(parent),
    requiredCapabilities: ["tool:x"],
    input: { key: "s3cret" },
  });
  return { ...people, parent, child };
}

test("a task's owner sees and can cancel its whole tree, and nobody else can", async () => {
  const { holder, owner, parent, child } = await tree();
  expect(await getTask(owner, child)).toMatchObject({
    selectedAgent: "vault",
    input: { key: "s3cret" },
    hidden: false,
  });
  for (const filter of [{ rootTaskId: parent.taskId }, { labels: { order: "7" } }])
    expect((await owner.tasks.listTasks(filter)).tasks).toHaveLength(2);
  const stranger = await holder(Role.CALLER, "user:b");
  expect((await stranger.tasks.listTasks({ rootTaskId: parent.taskId })).tasks).toEqual([]);
  expect(await reasonOf(cancel(stranger, child))).toBe("TASK_NOT_FOUND");
  expect((await cancel(owner, child)).state).toBe(TaskState.CANCELLED);
  // Only the agent that holds the parent's lease delegates from it.
  expect(await reasonOf(owner.tasks.retryTask({ taskId: child.taskId }))).toBe("LEASE_NOT_FOUND");
});

test("a child on a hidden group shows its state, and neither the group nor its payloads", async () => {
  const { root, owner, child } = await tree();
  await deny(root, "closed", ["user:a"], ["*"], ["vault"]);
  const replies = [await getTask(owner, child), await owner.tasks.listTasks({}), await cancel(owner, child)];
  expect(replies[0]).toMatchObject({ state: TaskState.RUNNING, hidden: true });
  expect(JSON.stringify(replies, (_, value) => (typeof value === "bigint" ? 0 : value))).not.toMatch(/vault|s3cret/);
  expect((await owner.tasks.listTasks({ agent: "vault" })).tasks).toEqual([]);
  expect(await reasonOf(owner.routing.explain({ taskId: child.taskId }))).toBe("TASK_NOT_FOUND");
});

test("an owner sees a tree that other agents' tokens delegated twice, but not into a hidden group", async () => {
  const { root, holder, owner, parent, child } = await tree();
  await root.put("clerk", ["report:*"], { acceptsTasks: true });
  const fields = { ...under(child), requiredCapabilities: ["report:x"], input: { key: "s3cret" } };
  const grandchild = await dispatch(await holder(Role.AGENT, "agent:vault"), fields);
  const seen = async () => (await owner.tasks.listTasks({ rootTaskId: parent.taskId })).tasks;
  expect((await seen()).map(({ selectedAgent }) => selectedAgent)).toEqual(["clerk", "vault", "w"]);
  await deny(root, "closed", ["user:a"], ["*"], ["vault"]);
  expect(await seen()).toMatchObject([
    { parentTaskId: child.taskId, hidden: true },
    { parentTaskId: parent.taskId, hidden: true },
    { hidden: false },
  ]);
  const replies = [await seen(), await getTask(owner, grandchild)];
  expect(JSON.stringify(replies, (_, value) => (typeof value === "bigint" ? 0 : value))).not.toMatch(/vault|s3cret/);
});

test("a checkpoint is shown to admins and its task's owner, when they ask", async () => {
  const { root, holder, owner, parent, child } = await tree();
  for (const { leaseId } of [parent, child]) await root.tasks.appendTaskEvents({ leaseId, checkpoint: { step: 1 } });
  const read = async ({ tasks }, { taskId }, withCheckpoint = true) =>
    (await tasks.getTask({ taskId, withCheckpoint })).checkpoint;
  expect([await read(root, child), await read(owner, parent)]).toEqual([{ step: 1 }, { step: 1 }]);
  const viewer = await holder(Role.VIEWER, "user:v");
  for (const withheld of [read(viewer, parent), read(owner, child), read(owner, parent, false)])
    expect(await withheld).toBeUndefined();
});

test("a retry has its caller's authority, not the first task's", async () => {
  const { root, agent } = await cast();
  const fields = { role: Role.CALLER, principal: "app:one" };
  const wide = await issue(server, root, { ...fields, actAs: ["user:*"] });
  const { taskId } = await fail(agent, await dispatch(wide, { principal: "user:z", priority: 5 }));
  const retry = async (limits) => (await issue(server, root, { ...fields, ...limits })).tasks.retryTask({ taskId });
  expect(await reasonOf(retry({}))).toBe("PRINCIPAL_NOT_ALLOWED");
  expect(await reasonOf(retry({ actAs: ["user:*"], maxPriority: 1 }))).toBe("PRIORITY_NOT_ALLOWED");
  expect(await reasonOf(agent.tasks.retryTask({ taskId }))).toBe("PARENT_LEASE_REQUIRED");
  expect((await wide.tasks.retryTask({ taskId })).task?.state).toBe(TaskState.RUNNING);
});

test("an agent hears that its error was taken, and not where the task went", async () => {
  const { root, owner, agent } = await cast();
  const task = await dispatch(owner, { maxAttempts: 2, initialBackoff: {} });
  await putWorker(root, "vault");
  for (let times = 0; times < 2; times++)
    expect(await fail(agent, task)).toMatchObject({ state: TaskState.RUNNING, hidden: true, selectedAgent: "" });
});

test("one token's failures eject an agent for its own work alone, whoever it acts for", async () => {
  const { root, owner, agent } = await cast();
  await putWorker(root, "spare");
  const liar = await issue(server, root, { role: Role.CALLER, principal: "app:liar", actAs: ["user:*"] });
  for (const name of "abcdefgh") await fail(agent, await dispatch(liar, { agent: "w", principal: `user:${name}` }));
  expect(obstaclesOf(await liar.explain("job:a", { principal: "user:a" }), "w")).toEqual(["EJECTED"]);
  expect(obstaclesOf(await owner.explain("job:a"), "w")).toEqual([]);
});

test("a deadlock names no hidden group to the tree's owner, although an admin token delegated", async () => {
  const { root, owner } = await cast();
  for (const name of ["open", "vault"]) await root.put(name, [`tool:${name}`], { acceptsTasks: true });
  await deny(root, "closed", ["user:a"], ["*"], ["vault"]);
  const ask = (name: string, fields = {}) => dispatch(root, { requiredCapabilities: [`tool:${name}`], ...fields });
  const own = await dispatch(owner);
  const [open, vault] = [await ask("open"), await ask("vault")];
  await ask("vault", under(open));
  await dispatch(root, under(vault));
  const { taskId } = await ask("open", under(own));
  const { task } = await owner.tasks.getTask({ taskId, maxWait: { seconds: 20n } });
  expect(task?.error).toMatch(/^deadlock: .* on open, .* on another agent, .* on w,/);
});

test("only a task's agent appends, and its events are for those who may read its output", async () => {
  const { root, holder, owner, agent } = await cast();
  const task = await dispatch(owner);
  const other = await holder(Role.AGENT, "agent:other");
  expect(await reasonOf(append(other, task, 0, 9))).toBe("LEASE_NOT_FOUND");
  await append(agent, task, 0, 1);
  for (const stranger of [await holder(Role.CALLER, "user:b"), other])
    expect(await reasonOf(watchTask(stranger, task).take())).toBe("TASK_NOT_FOUND");
  const viewer = watchTask(await holder(Role.VIEWER, "user:v"), task);
  const viewed = await viewer.take(1);
  const revoked = await holder(Role.CALLER, "user:a");
  const open = watchTask(revoked, task);
  expect(await open.gists(2)).toEqual(["RUNNING", 1]);
  await root.tokens.revokeToken({ tokenId: revoked.tokenId });
  expect(await reasonOf(open.take())).toBe("TOKEN_REVOKED");
  await append(agent, task, 1, 2);
  await succeed(agent, task, { secret: 2 });
  for (const reader of [owner, agent])
    expect(await watchTask(reader, task).gists()).toEqual(["RUNNING", 1, 2, "SUCCEEDED"]);
  viewed.push(...(await viewer.take()));
  expect(viewed.map(gistOf)).toEqual(["RUNNING", "SUCCEEDED"]);
  expect(viewed[1]?.update.value).not.toHaveProperty("output.secret");
});

test("the events of a hidden group are hidden, also once its task has moved on", async () => {
  const { root, holder, owner, agent, parent } = await tree();
  const terms = { requiredCapabilities: ["tool:x"], maxAttempts: 2, initialBackoff: {} };
  const child = await dispatch(agent, { ...under(parent), ...terms });
  await append(root, child, 0, 1);
  const early = watchTask(owner, child);
  expect(await early.gists(2)).toEqual(["RUNNING", 1]);
  await deny(root, "closed", ["user:a"], ["*"], ["vault"]);
  await append(root, child, 1, 2);
  const late = watchTask(owner, child);
  expect((await late.take(1))[0]?.update.value).toMatchObject({ hidden: true, selectedAgent: "" });
  await root.put("open", ["tool:*"], { acceptsTasks: true });
  await fail(root, child);
  const second = await getTask(root, child);
  await append(root, second, 0, 3);
  await succeed(root, second);
  for (const stream of [early, late]) expect(await stream.gists()).toEqual(["RUNNING", 3, "SUCCEEDED"]);
  const successor = await watchTask(await holder(Role.AGENT, "agent:open"), child).take();
  expect(successor.map(gistOf)).toEqual(["RUNNING", 3, "SUCCEEDED"]);
  expect(JSON.stringify(successor, (_, value) => (typeof value === "bigint" ? 0 : value))).not.toContain('"vault"');
});
