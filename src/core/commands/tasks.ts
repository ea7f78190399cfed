import type { Draft } from "../fleet/draft.js";
import type { Costs } from "../fleet/rows/policy.js";
import type { EndCode, LeaseRow, TaskRow } from "../fleet/rows/work.js";
import { invalid, Rejection } from "../rejection.js";
import { checkSameRequest, checkUnchanged } from "../routing/route.js";
import { admit, checkRoomToWait, isRemembered, resolveWork, type WorkRequest } from "./admission.js";
import { type Ending, endLease, returnAssignment } from "./end-lease.js";
import { grant } from "./grant.js";
import { leaseEnded } from "./hold-lease.js";
import { DEFAULT_BACKOFF, delayVerdict, dropWaiter, endTask, queueTask, verdictOf } from "./task-state.js";

export interface TaskRequest
  extends WorkRequest,
    Partial<Pick<TaskRow, "backoff" | "startTime" | "requestHash" | "retryOf">> {
  readonly maxAttempts: number;
}

/** An attempt's failure, as its agent reports it. */
export interface Failure {
  readonly error: string;
  readonly final?: boolean;
  readonly retryAfter?: number;
}

const LONGEST_DELAY = 366 * 24 * 3_600_000;
const COMPLETED = new Set<EndCode | null>(["TASK_SUCCEEDED", "TASK_FAILED", "ATTEMPT_FAILED"]);

function current(draft: Draft, task: TaskRow): TaskRow {
  return draft.task(task.id) ?? task;
}

/** The task that a request id still stands for. */
export function rememberedTask(draft: Draft, requestKey: string | null): TaskRow | undefined {
  const task = requestKey === null ? undefined : draft.taskFor(requestKey);
  return task && isRemembered(draft, task) ? task : undefined;
}

/** The input is not in memory, so the caller compares that. */
function checkSameTask(request: TaskRequest, earlier: TaskRow): void {
  if ((request.retryOf ?? null) !== earlier.retryOf)
    throw new Rejection("REQUEST_ID_REUSED", "request_id first made a task in another way; use a new id for new work", {
      field: "request_id",
    });
  // A workload's requirement can change between a call and its retry.
  const sameWorkload = request.terms.workloadId !== undefined && request.terms.workloadId === earlier.terms.workloadId;
  const { requirements } = (sameWorkload ? earlier : request).route;
  checkSameRequest({ ...request, route: { ...request.route, requirements } }, earlier);
  const [backoff, firstBackoff] = [request.backoff ?? DEFAULT_BACKOFF, earlier.backoff ?? DEFAULT_BACKOFF];
  checkUnchanged({
    workflow: request.terms.workflow !== earlier.terms.workflow,
    start_time: (request.startTime ?? null) !== earlier.startTime,
    timeout: request.terms.timeout !== earlier.terms.timeout,
    max_attempts: request.maxAttempts !== earlier.maxAttempts,
    initial_backoff: backoff.initial !== firstBackoff.initial,
    max_backoff: backoff.most !== firstBackoff.most,
  });
}

function newTask(draft: Draft, request: TaskRequest): TaskRow {
  const { ttl, maxWait, waitForAgent, maxAttempts, requestKey } = request;
  const { backoff = null, startTime = null, requestHash = null, retryOf = null } = request;
  if (startTime !== null && startTime > draft.now + LONGEST_DELAY)
    throw invalid("start_time", "is over 366 days ahead; give an earlier time, or use a schedule");
  const { route, terms: resolved } = resolveWork(draft, request);
  const { id, number: arrival } = draft.next();
  const terms = Object.assign({}, resolved, { taskId: id });
  const rootId = route.chain?.find((hop) => hop.taskId)?.taskId ?? id;
  return {
    id,
    arrival,
    rootId,
    requestKey,
    requestHash,
    route,
    terms,
    ttl,
    maxWait,
    waitForAgent,
    maxAttempts,
    backoff,
    startTime,
    readyTime: startTime !== null && startTime > draft.now ? startTime : null,
    retryOf,
    retriedBy: null,
    state: "QUEUED",
    outcome: "DELAYED",
    retryable: true,
    reason: "",
    createTime: draft.now,
    endTime: null,
    error: null,
    leaseId: null,
    agent: null,
    group: null,
    matched: [],
    attempts: [],
  };
}

function wait(draft: Draft, task: TaskRow): void {
  draft.put("task", task);
  queueTask(draft, task);
}

function routeNow(draft: Draft, task: TaskRow): void {
  const { route, terms, ttl } = task;
  const admission = admit(draft, task, task);
  if (admission.outcome === "GRANTED") {
    draft.put("task", task);
    grant(draft, admission, { route, terms, ttl, requestKey: null, calls: [] });
  } else if (admission.outcome === "WAITING") {
    wait(draft, { ...task, ...verdictOf(admission.refusal) });
  } else {
    endTask(draft, { ...task, ...verdictOf(admission) }, { state: "UNROUTABLE", error: admission.reason });
  }
}

function routeLater(draft: Draft, task: TaskRow, readyTime: number): void {
  checkRoomToWait(draft, task);
  wait(draft, { ...task, ...delayVerdict("its start time has not come", readyTime) });
}

/** Makes a task and starts, queues or ends it. A repeated request id gets the task that the first one made. */
export function dispatch(draft: Draft, request: TaskRequest): { task: TaskRow; created: boolean } {
  const earlier = rememberedTask(draft, request.requestKey);
  if (earlier) {
    checkSameTask(request, earlier);
    return { task: earlier, created: false };
  }
  const task = newTask(draft, request);
  if (task.readyTime === null) routeNow(draft, task);
  else routeLater(draft, task, task.readyTime);
  return { task: current(draft, task), created: true };
}

function checkRunsTask({ id, terms }: LeaseRow): void {
  if (terms.taskId === undefined) throw invalid("lease_id", `${id} runs no task; release it instead`);
}

function endingOf(failure: Failure | null): Omit<Ending, "state"> {
  if (!failure) {
    const attempt = { kind: "LAST", state: "SUCCEEDED", error: null } as const;
    return {
      reason: { code: "TASK_SUCCEEDED", text: "its task succeeded" },
      succeeded: true,
      result: "SUCCEEDED",
      attempt,
    };
  }
  const { error, final, retryAfter = 0 } = failure;
  if (final)
    return {
      reason: { code: "TASK_FAILED", text: "its task failed" },
      attempt: { kind: "LAST", state: "FAILED", error },
    };
  return {
    reason: { code: "ATTEMPT_FAILED", text: "its attempt failed" },
    result: "FAILED",
    attempt: { kind: "ERROR", error, retryAfter },
  };
}

/** Records an attempt's result. Returns false if the attempt had already been given one, which stands. */
export function completeTask(draft: Draft, lease: LeaseRow, failure: Failure | null, used?: Costs): boolean {
  checkRunsTask(lease);
  if (COMPLETED.has(lease.endCode)) return false;
  if (lease.state !== "ACTIVE") throw leaseEnded(lease, "this result is dropped");
  endLease(draft, lease, { state: "RELEASED", ...endingOf(failure), used });
  return true;
}

export function declineTask(draft: Draft, lease: LeaseRow): void {
  checkRunsTask(lease);
  if (lease.state === "ACTIVE")
    returnAssignment(draft, lease, { code: "DECLINED", text: `${lease.agent} declined the assignment` });
}

export function cancelTask(draft: Draft, task: TaskRow, actor: string): TaskRow {
  const end = { state: "CANCELLED", error: `cancelled by ${actor}` } as const;
  const lease = draft.fleet.leases.get(task.leaseId ?? "");
  const waiter = draft.fleet.queue.waiters.get(task.id);
  if (lease)
    endLease(draft, lease, {
      state: "REVOKED",
      reason: { code: "TASK_CANCELLED", text: `its task was ${end.error}` },
      attempt: { kind: "LAST", ...end },
    });
  else if (waiter) dropWaiter(draft, waiter, end);
  return current(draft, task);
}
