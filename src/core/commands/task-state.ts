// How a task follows its lease and its waiter. A live task always has exactly one of the two.
import type { Draft } from "../fleet/draft.js";
import type { LeaseRow, TaskRow, TaskState, Terms, WaiterRow } from "../fleet/rows.js";
import type { Refusal } from "../routing/refusal.js";
import { countOf } from "../words.js";

export interface TaskEnd {
  readonly state: Exclude<TaskState, "QUEUED" | "RUNNING">;
  readonly error: string | null;
}

const UNASSIGNED = { leaseId: null, agent: null, group: null, matched: [] };

type Verdict = Pick<TaskRow, "outcome" | "retryable" | "reason">;

/** What a task keeps of a decision. */
export function verdictOf({
  outcome,
  retryable = false,
  reason,
}: Omit<Verdict, "retryable"> & Partial<Verdict>): Verdict {
  return { outcome, retryable, reason };
}

function taskOf({ fleet }: Draft, { terms }: LeaseRow | WaiterRow): TaskRow | undefined {
  return terms.taskId === undefined ? undefined : fleet.tasks.get(terms.taskId);
}

export function endTask(draft: Draft, task: TaskRow, { state, error }: TaskEnd): TaskRow {
  const ended = { ...task, state, error, endTime: draft.now };
  draft.put("task", ended);
  draft.endedTasks.add(ended);
  return ended;
}

/** Gives a task its waiter. The task's id orders it, so that another attempt does not go to the back of the queue. */
export function queueTask(draft: Draft, { id, arrival, route, terms, ttl, maxWait }: TaskRow): void {
  // Even with no wait, the queue gets its one look at the task before it runs out.
  const expireTime = draft.now + Math.max(maxWait, 1);
  draft.put("waiter", { id, arrival, route, terms, ttl, createTime: draft.now, expireTime, calls: [] });
}

export function termsOfAttempt({ fleet }: Draft, terms: Terms): Terms {
  const task = terms.taskId === undefined ? undefined : fleet.tasks.get(terms.taskId);
  return task ? { ...terms, attempt: task.attempts.length + 1 } : terms;
}

/** The time past which nothing extends a lease. */
export function deadlineOf({ createTime, terms }: LeaseRow): number {
  return createTime + (terms.timeout ?? Infinity);
}

export function startAttempt(draft: Draft, lease: LeaseRow): void {
  const task = taskOf(draft, lease);
  if (!task) return;
  const { id: leaseId, agent, group, matched, reason } = lease;
  const attempts = [...task.attempts, { leaseId, agent, startTime: draft.now }];
  draft.put("task", {
    ...task,
    ...verdictOf({ outcome: "GRANTED", reason }),
    state: "RUNNING",
    leaseId,
    agent,
    group,
    matched,
    attempts,
  });
}

/** Follows the end of a task's lease. Without an `end` the attempt was lost, and the next is queued if there is one. */
export function endAttempt(draft: Draft, lease: LeaseRow, end: TaskEnd | undefined): void {
  const running = taskOf(draft, lease);
  if (!running) return;
  const lost = lease.endReason ?? "its lease was released with no result";
  const error = (end ? end.error : lost) ?? undefined;
  const attempts = running.attempts.map((each) =>
    each.leaseId === lease.id ? { ...each, endTime: draft.now, error } : each,
  );
  const task = { ...running, attempts };
  if (end || attempts.length >= task.maxAttempts) {
    const gaveUp = `gave up after ${countOf(attempts.length, "attempt")}; the last, on ${lease.agent}, was lost: ${lost}`;
    endTask(draft, task, end ?? { state: "FAILED", error: gaveUp });
    return;
  }
  draft.put("task", {
    ...task,
    state: "QUEUED",
    ...UNASSIGNED,
    ...verdictOf({ outcome: "UNROUTABLE", reason: `the attempt on ${lease.agent} was lost: ${lost}` }),
  });
  queueTask(draft, task);
  draft.requeued.push(task.id);
}

/** Takes a waiter out of the queue without a grant. Its task, if it has one, ends with it. */
export function dropWaiter(draft: Draft, waiter: WaiterRow, end: TaskEnd, refusal?: Refusal): void {
  draft.remove("waiter", waiter.id);
  const task = taskOf(draft, waiter);
  if (task) endTask(draft, { ...task, ...(refusal && verdictOf(refusal)) }, end);
}
