import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { type Task, TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import type { Fleet } from "../support/fleet.js";
import { putQuota } from "../support/policy.js";
import { cancel, type DispatchFields, dispatch, fail, getTask, putWorker, succeed, watch } from "../support/tasks.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

const MINUTE = { seconds: 60n };
/** Too long to be remembered, so that it is read from its table. */
const LONG = "x".repeat(100_000);

async function dispatchAll({ tasks }: Fleet, requests: DispatchFields[]): Promise<(Task | string)[]> {
  const { results } = await tasks.batchDispatch({
    requests: requests.map((fields) => ({ requiredCapabilities: ["job:a"], ...fields })),
  });
  return results.map(({ result }) => (result.case === "response" ? result.value.task : result.value?.reason));
}

scenario.concurrent(
  "tasks of a batch are made in order, each as Dispatch would, and a bad one spoils no other",
  async ({ fleet }) => {
    await putWorker(fleet);
    const made = await dispatchAll(fleet, [
      { requestId: "one", input: { n: 1 } },
      { requiredCapabilities: [] },
      { input: { n: 2 } },
      { requestId: "one", input: { n: 1 } },
      { requestId: "one", input: { n: 3 } },
      { requiredCapabilities: ["tool:none"] },
      { agent: "nobody" },
      { workflow: "none" },
      { namespace: "other" },
    ]);
    expect(made.map((each) => (typeof each === "string" ? each : TaskState[each.state]))).toEqual([
      ...["RUNNING", "INVALID_FIELD", "QUEUED", "RUNNING", "REQUEST_ID_REUSED"],
      ...["UNROUTABLE", "AGENT_NOT_FOUND", "WORKFLOW_NOT_FOUND", "INVALID_FIELD"],
    ]);
    expect(made[3].taskId).toBe(made[0].taskId);
    expect((await getTask(fleet, made[2])).input).toEqual({ n: 2 });
    expect((await fleet.tasks.listTasks({})).tasks).toHaveLength(3);
    await expectInvalid(dispatchAll(fleet, Array(1_001).fill({})), "requests", "1000");
  },
);

scenario.concurrent("a small cost in a batch does not pass a large one before it", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 9 });
  await putQuota(fleet, { unit: "tokens", limit: 10 });
  const made = await dispatchAll(
    fleet,
    [4, 9, 2].map((tokens) => ({ costs: { tokens } })),
  );
  expect(made.map(({ state }) => TaskState[state])).toEqual(["RUNNING", "QUEUED", "QUEUED"]);
});

scenario.concurrent("a batch of tasks whose reply would be too large makes none", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 2 });
  await putWorker(fleet, "child", { capacity: 100 });
  const capabilities = ["job:*", ...numbered("tool:", 255).map((name) => name.padEnd(255, "x"))];
  const { leaseId } = await fleet.grant("job:a", { agent: "w", delegationScope: { capabilities } });
  const children = dispatchAll(fleet, Array(100).fill({ parentLeaseId: leaseId }));
  await expectFailure(children, Code.ResourceExhausted, "nothing was changed");
  expect((await fleet.tasks.listTasks({})).tasks).toEqual([]);
});

scenario.concurrent(
  "results of a batch are recorded as CompleteTask would, and the first stands",
  async ({ fleet }) => {
    await putWorker(fleet, "w", { capacity: 4 });
    const [a, b, c, d, queued] = await dispatchAll(fleet, [{}, { maxAttempts: 2 }, {}, {}, {}]);
    await cancel(fleet, c);
    const output = (leaseId: string, value: object) => ({ leaseId, result: { case: "output", value } }) as const;
    const { results } = await fleet.tasks.batchCompleteTask({
      requests: [
        output(a.leaseId, { n: 1 }),
        output(a.leaseId, { n: 2 }),
        { leaseId: b.leaseId, result: { case: "error", value: "it broke" } },
        output(c.leaseId, {}),
        output("none", {}),
      ],
    });
    expect(
      results.map(({ result }) =>
        result.case === "response" ? TaskState[result.value.task.state] : result.value.reason,
      ),
    ).toEqual([...["SUCCEEDED", "SUCCEEDED", "QUEUED", "LEASE_ENDED", "LEASE_NOT_FOUND"]]);
    const brief = await fleet.tasks.batchCompleteTask({ requests: [{ leaseId: d.leaseId }], omitTasks: true });
    expect(brief.results[0]?.result).toMatchObject({
      case: "response",
      value: expect.not.objectContaining({ task: {} }),
    });
    expect([(await getTask(fleet, a)).output, (await getTask(fleet, d)).output]).toEqual([{ n: 1 }, {}]);
    expect((await getTask(fleet, queued)).state).toBe(TaskState.RUNNING);
  },
);

scenario("a batched stream gives assignments together, oldest first, after what has ended", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 300 });
  const next = watch(fleet, { agentName: "w", batched: true });
  expect((await next()).case).toBe("open");
  const inputs = numbered("", 301).map((n, at) => (at % 100 === 50 ? { n, LONG } : { n }));
  const made = await dispatchAll(
    fleet,
    inputs.map((input) => ({ input })),
  );
  const messages = [];
  while (messages.flat().length < 300) messages.push((await next()).value.assignments);
  expect(messages.flat().map(({ input }) => input)).toEqual(inputs.slice(0, 300));
  expect(messages.length).toBeLessThan(6);
  await cancel(fleet, made[0]);
  expect(await next()).toMatchObject({
    case: "batch",
    value: { ended: [{ leaseId: made[0].leaseId }], assignments: [{ taskId: made[300].taskId }] },
  });
});

scenario.concurrent(
  "one stream gives the results of many tasks, whenever each ends, and then ends",
  async ({ fleet }) => {
    await putWorker(fleet, "w", { capacity: 50 });
    const made = await dispatchAll(
      fleet,
      numbered("", 20).map((n) => ({ input: { n, LONG } })),
    );
    const [failed, late, ...early] = made;
    for (const task of early) await succeed(fleet, task, { of: task.taskId, LONG });
    const taskIds = [...made.map(({ taskId }) => taskId), "none", late.taskId];
    const [seen, unknown]: [Task[], string[]] = [[], []];
    for await (const { tasks, unknownTaskIds } of fleet.tasks.watchResults({ taskIds, maxWait: MINUTE })) {
      seen.push(...tasks);
      unknown.push(...unknownTaskIds);
      if (unknownTaskIds.length > 0) await Promise.all([fail(fleet, failed), succeed(fleet, late)]);
    }
    expect([seen.length, unknown]).toEqual([20, ["none"]]);
    for (const task of made)
      expect(seen.find(({ taskId }) => taskId === task.taskId)).toEqual(await getTask(fleet, task));
    expect(seen[0]?.output).toEqual({ of: seen[0]?.taskId, LONG });
  },
);

scenario.concurrent("a stream of results answers at once, and ends when its wait is over", async ({ fleet }) => {
  await putWorker(fleet);
  const { taskId } = await dispatch(fleet);
  const all = async (taskIds: string[]) => {
    const messages = [];
    for await (const message of fleet.tasks.watchResults({ taskIds, maxWait: { nanos: 1e7 } })) messages.push(message);
    return messages;
  };
  expect(await all([taskId])).toMatchObject([{ tasks: [], unknownTaskIds: [] }]);
  await expectInvalid(all([]), "task_ids");
  await expectInvalid(all(numbered("t", 1_001)), "task_ids");
});
