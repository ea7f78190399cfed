import { readyTimeOf } from "../../core/commands/task-state.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { EndCode, LeaseRow, TaskRow } from "../../core/fleet/rows/work.js";

export const ATTEMPT_RESULTS = ["succeeded", "error", "final_error", "lost", "cancelled"] as const;
export const RETURN_CAUSES = ["unsent", "declined"] as const;

type AttemptResult = (typeof ATTEMPT_RESULTS)[number];

export type TaskEvent =
  | { kind: "granted"; group: string; seconds: number }
  | { kind: "returned"; group: string; cause: (typeof RETURN_CAUSES)[number] }
  | { kind: "attempted"; group: string; seconds: number; result: AttemptResult; retried: boolean }
  /** A task that ends in the queue has no group. */
  | { kind: "ended"; group: string | null; state: string };

const secondsBetween = (start: number, end: number): number => Math.max(0, end - start) / 1_000;

/** An attempt that ended in any other way was lost. */
const RESULT_OF: Partial<Record<EndCode, AttemptResult>> = {
  TASK_SUCCEEDED: "succeeded",
  ATTEMPT_FAILED: "error",
  TASK_FAILED: "final_error",
  TASK_CANCELLED: "cancelled",
  PARENT_ENDED: "cancelled",
};

function endOf({ id, group, createTime, endCode }: LeaseRow, task: TaskRow, endTime: number): TaskEvent {
  if (endCode === "DECLINED") return { kind: "returned", group, cause: "declined" };
  if (endCode === "UNSENT") return { kind: "returned", group, cause: "unsent" };
  const seconds = secondsBetween(createTime, endTime);
  const result = (endCode && RESULT_OF[endCode]) ?? "lost";
  // A task that has ended with this attempt still names its lease.
  return { kind: "attempted", group, seconds, result, retried: task.leaseId !== id };
}

/** What a step did to tasks. Call it before the next step, while the draft has each task as this one left it. */
export function taskEventsOf(draft: Draft, changes: readonly Change[]): TaskEvent[] {
  const events: TaskEvent[] = [];
  for (const { table, before, row } of changes) {
    if (table === "task" && row?.endTime)
      events.push({ kind: "ended", group: row.group, state: row.state.toLowerCase() });
    if (table !== "lease" || row?.terms.taskId === undefined) continue;
    const task = draft.task(row.terms.taskId);
    if (!task) continue;
    if (!before)
      events.push({ kind: "granted", group: row.group, seconds: secondsBetween(readyTimeOf(task), row.createTime) });
    if (row.endTime !== null) events.push(endOf(row, task, row.endTime));
  }
  return events;
}
