// How a task follows its lease and its waiter. A live task always has exactly one of the two.
import type { Draft } from "../fleet/draft.js";
import type { Refusal } from "../fleet/refused.js";
import type { Terms } from "../fleet/rows/request.js";
import type { Backoff, LeaseRow, TaskRow, TaskState, WaiterRow } from "../fleet/rows/work.js";
import { countOf, timeText } from "../words.js";

export interface TaskEnd {
  readonly state: Exclude<TaskState, "QUEUED" | "RUNNING">;
  readonly error: string | null;
}

/** How an attempt ended, other than by being lost. */
export type AttemptEnd =
  /** No attempt follows, however many are left. */
  | ({ readonly kind: "LAST" } & TaskEnd)
  | { readonly kind: "ERROR"; readonly error: string; readonly retryAfter: number }
  /** Its work never started, so it was no attempt. */
  | { readonly kind: "UNSTARTED" };

export const DEFAULT_BACKOFF: Backoff = { initial: 1_000, most: 300_000 };
/** The share of a backoff that jitter can take off. */
const JITTER = 0.25;
/** An unstarted assignment is routed again until this long past its task's wait, so no agent can return one for ever. */
const RETURN_GRACE = 60_000;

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

/** From when the task's present attempt could start. */
export function readyTimeOf({ readyTime, createTime }: TaskRow): number {
  return readyTime ?? createTime;
}

/** What a task that waits for a time says of it. */
export function delayVerdict(cause: string, readyTime: number): Verdict {
  return { outcome: "DELAYED", retryable: true, reason: `${cause}; it is queued until ${timeText(readyTime)}` };
}

/** The agents that a queued task's next attempt avoids. */
export function avoidedBy({ state, attempts }: TaskRow): string[] | undefined {
  return state === "QUEUED" && attempts.length > 0 ? [...new Set(attempts.map(({ agent }) => agent))] : undefined;
}

/** Gives a task its waiter. The task's id orders it, so that another attempt does not go to the back of the queue. */
export function queueTask(draft: Draft, task: TaskRow): void {
  const { id, arrival, terms, ttl } = task;
  const readyTime = readyTimeOf(task);
  const avoided = avoidedBy(task);
  draft.put("waiter", {
    id,
    arrival,
    terms,
    ttl,
    calls: [],
    deadlock: null,
    claim: null,
    route: avoided ? { ...task.route, avoided } : task.route,
    createTime: draft.now,
    startTime: readyTime > draft.now ? readyTime : null,
    // Even with no wait, the queue gets its one look at the task before it runs out.
    expireTime: Math.max(readyTime + task.maxWait, Math.max(readyTime, draft.now) + 1),
  });
}

/** A task's start time or backoff is over, and it begins to wait for a slot. */
export function endDelay(draft: Draft, waiter: WaiterRow): void {
  draft.put("waiter", { ...waiter, createTime: draft.now, startTime: null });
  draft.requeued.add(waiter.id);
}

export function termsOfAttempt({ fleet }: Draft, terms: Terms): Terms {
  const task = terms.taskId === undefined ? undefined : fleet.tasks.get(terms.taskId);
  return task ? Object.assign({}, terms, { attempt: task.attempts.length + 1 }) : terms;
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

function backoffOf(draft: Draft, { id, backoff, attempts }: TaskRow): number {
  const { initial, most } = backoff ?? DEFAULT_BACKOFF;
  return Math.ceil(Math.min(initial * 2 ** (attempts.length - 1), most) * (1 - JITTER * draft.scatter(id)));
}

function queueAgain(draft: Draft, task: TaskRow, cause: string, readyTime: number): void {
  const isDelayed = readyTime > draft.now;
  const verdict = isDelayed ? delayVerdict(cause, readyTime) : verdictOf({ outcome: "UNROUTABLE", reason: cause });
  const queued: TaskRow = { ...task, state: "QUEUED", ...UNASSIGNED, ...verdict, readyTime };
  draft.put("task", queued);
  queueTask(draft, queued);
  if (!isDelayed) draft.requeued.add(task.id);
}

function undoAttempt(draft: Draft, running: TaskRow, cause: string): void {
  const task = { ...running, attempts: running.attempts.slice(0, -1) };
  const readyTime = readyTimeOf(task);
  if (draft.now <= readyTime + task.maxWait + RETURN_GRACE) {
    queueAgain(draft, task, cause, readyTime);
  } else {
    const reason = `its wait ran out, and ${cause}`;
    const unrouted = { ...task, ...UNASSIGNED, ...verdictOf({ outcome: "UNROUTABLE", reason }) };
    endTask(draft, unrouted, { state: "UNROUTABLE", error: reason });
  }
}

/** Follows the end of a task's lease. Without an `end` the attempt was lost. The next is queued if there is one. */
export function endAttempt(draft: Draft, lease: LeaseRow, end: AttemptEnd | undefined): void {
  const running = taskOf(draft, lease);
  if (!running) return;
  const lost = lease.endReason ?? "its lease was released with no result";
  const error = (end && end.kind !== "UNSTARTED" ? end.error : lost) ?? undefined;
  const attempts = running.attempts.map((each) =>
    each.leaseId === lease.id
      ? { leaseId: each.leaseId, agent: each.agent, startTime: each.startTime, endTime: draft.now, error }
      : each,
  );
  const task = { ...running, attempts };
  const which = `attempt ${attempts.length} of ${task.maxAttempts}, on ${lease.agent},`;
  if (end?.kind === "UNSTARTED") {
    undoAttempt(draft, running, lost);
  } else if (end?.kind === "LAST") {
    endTask(draft, task, end);
  } else if (attempts.length >= task.maxAttempts) {
    const gaveUp = `gave up after ${countOf(attempts.length, "attempt")}; the last, on ${lease.agent}, was lost: ${lost}`;
    endTask(draft, task, { state: "FAILED", error: end?.error ?? gaveUp });
  } else if (end) {
    queueAgain(draft, task, `${which} failed`, draft.now + Math.max(backoffOf(draft, task), end.retryAfter));
  } else {
    queueAgain(draft, task, `${which} was lost: ${lost}`, draft.now);
  }
}

/** Takes a waiter out of the queue without a grant. Its task, if it has one, ends with it. */
export function dropWaiter(draft: Draft, waiter: WaiterRow, end: TaskEnd, refusal?: Refusal): void {
  draft.remove("waiter", waiter.id);
  const task = taskOf(draft, waiter);
  if (!task) return;
  const { startTime } = waiter;
  const reason = startTime === null ? task.reason : `it ended while it was queued until ${timeText(startTime)}`;
  endTask(draft, { ...task, reason, ...(refusal && verdictOf(refusal)) }, end);
}
