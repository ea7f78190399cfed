import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { TaskSchema, TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { checkTaskHistory, type ProcessLog, type Run } from "./task-history.js";

function run(attempt: number, start: number, end: number, fields: Partial<Run> = {}): Run {
  const ids = { id: `run-${attempt}`, taskId: "t", leaseId: `lease-${attempt}` };
  return { ...ids, attempt, start, end, ignoresSignal: false, returned: true, ...fields };
}

function agent(runs: Run[], fields: Partial<ProcessLog> = {}): ProcessLog {
  return { name: "agent", capacity: 2, runs, freezes: [], ...fields };
}

const [FIRST, SECOND] = [run(1, 1_000, 3_000), run(2, 2_000, 4_000)];
const LATER = run(2, 3_000, 4_000);
const DEAF = { ...FIRST, ignoresSignal: true };
const frozen = (start: number, end: number) => ({ freezes: [{ start, end }] });
const succeeded = (id: string, leaseId: string) => ({ state: TaskState.SUCCEEDED, output: { run: id }, leaseId });

test.each<[string, ProcessLog[], object, string[]]>([
  ["one attempt after another", [agent([FIRST]), agent([LATER])], succeeded("run-2", "lease-2"), []],
  ["two attempts at once", [agent([FIRST]), agent([SECOND])], {}, ["overlap"]],
  ["an overlap with a frozen handler", [agent([FIRST], frozen(1_500, 2_900)), agent([SECOND])], {}, []],
  ["an overlap long after a freeze", [agent([FIRST], frozen(0, 500)), agent([SECOND])], {}, ["overlap"]],
  ["an overlap before a freeze", [agent([FIRST], frozen(2_500, 2_900)), agent([SECOND])], {}, ["overlap"]],
  ["a freeze of the newer attempt", [agent([FIRST]), agent([SECOND], frozen(1_500, 1_900))], {}, ["overlap"]],
  ["an overlap with a handler that ignores its signal", [agent([DEAF]), agent([SECOND])], {}, []],
  ["the same within one process", [agent([DEAF, SECOND])], {}, ["overlap"]],
  ["a second start of a single attempt", [agent([FIRST]), agent([LATER])], { maxAttempts: 1 }, ["extra start"]],
  ["a third start of two attempts", [agent([FIRST, LATER, run(3, 5_000, 6_000)])], {}, ["extra start"]],
  ["two starts under one lease", [agent([FIRST]), agent([run(1, 3_000, 4_000)])], {}, ["extra start"]],
  ["a task that nobody dispatched", [agent([{ ...FIRST, taskId: "unknown" }])], {}, ["extra start"]],
  ["two handlers in one slot", [agent([DEAF, { ...SECOND, taskId: "u" }], { capacity: 1 })], {}, ["over capacity"]],
  ["a task that stays queued", [], { state: TaskState.QUEUED }, ["unended task"]],
  ["a task that stays running", [agent([FIRST])], { state: TaskState.RUNNING }, ["unended task"]],
  ["an output of no handler", [agent([FIRST])], succeeded("run-9", "lease-1"), ["false result"]],
  ["an output of a lost attempt", [agent([FIRST, LATER])], succeeded("run-1", "lease-2"), ["false result"]],
  ["a success that threw", [agent([{ ...FIRST, returned: false }])], succeeded("run-1", "lease-1"), ["false result"]],
])("the check of tasks judges %s", (_, processes, fields, kinds) => {
  const task = (taskId: string) => create(TaskSchema, { taskId, maxAttempts: 2, state: TaskState.FAILED });
  const tasks = new Map(Object.entries({ t: { ...task("t"), ...fields }, u: task("u") }));
  expect(checkTaskHistory({ tasks, processes }).map(({ kind }) => kind)).toEqual(kinds);
});
