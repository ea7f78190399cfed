import { afterAll, beforeAll, expect, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { failureOf } from "../support/failure.js";
import { deny } from "../support/rules.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { cancel, dispatch, getTask, putWorker, succeed, watch } from "../support/tasks.js";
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
