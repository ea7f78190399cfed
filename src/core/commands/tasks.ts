import type { Draft } from "../fleet/draft.js";
import type { LeaseRow, TaskRow, Terms } from "../fleet/rows.js";
import { invalid } from "../rejection.js";
import { decide } from "../routing/decide.js";
import { inquire } from "../routing/inquiry.js";
import { checkSameRoute, type RouteRequest, resolveRoute } from "../routing/route.js";
import { endLease } from "./end-lease.js";
import { grant } from "./grant.js";
import { leaseEnded } from "./hold-lease.js";
import { REQUEST_MEMORY, refused, termsFor } from "./request-lease.js";
import { dropWaiter, endTask, queueTask, verdictOf } from "./task-state.js";
import { checkQueueRoom } from "./waiting.js";

export interface TaskRequest extends RouteRequest {
  readonly terms: Terms;
  readonly ttl: number;
  readonly maxWait: number;
  readonly waitForAgent: boolean;
  readonly maxAttempts: number;
  readonly requestKey: string | null;
}

const SUCCEEDED = "its task succeeded";
const FAILED = "its task failed";

function current(draft: Draft, task: TaskRow): TaskRow {
  return draft.task(task.id) ?? task;
}

/** The task that a request id still stands for. */
export function rememberedTask(draft: Draft, requestKey: string | null): TaskRow | undefined {
  const task = requestKey === null ? undefined : draft.taskFor(requestKey);
  return task && (task.endTime === null || draft.now - task.createTime <= REQUEST_MEMORY) ? task : undefined;
}

/** Makes a task and starts, queues or ends it. A repeated request id gets the task that the first one made. */
export function dispatch(draft: Draft, request: TaskRequest): { task: TaskRow; created: boolean } {
  const { ttl, maxWait, waitForAgent, maxAttempts, requestKey } = request;
  const earlier = rememberedTask(draft, requestKey);
  if (earlier) {
    // A workload's requirement can change between a call and its retry.
    const sameWorkload =
      request.terms.workloadId !== undefined && request.terms.workloadId === earlier.terms.workloadId;
    const { requirements } = (sameWorkload ? earlier : request).route;
    checkSameRoute({ ...request, route: { ...request.route, requirements } }, earlier.route);
    return { task: earlier, created: false };
  }

  const route = resolveRoute(draft.fleet, request, draft.limits);
  const decision = decide(inquire(draft.fleet, route));
  const { id, number: arrival } = draft.next();
  const terms = { ...termsFor(draft, route, request.terms), taskId: id };
  const rootId = route.chain?.find((hop) => hop.taskId)?.taskId ?? id;
  const task: TaskRow = {
    ...{ id, arrival, rootId, requestKey, route, terms, ttl, maxWait, waitForAgent, maxAttempts },
    ...{ state: "QUEUED", ...verdictOf(decision), createTime: draft.now, endTime: null, error: null },
    ...{ leaseId: null, agent: null, group: null, matched: [], attempts: [] },
  };
  draft.put("task", task);
  if (decision.outcome === "GRANTED") {
    grant(draft, decision, { route, terms, ttl, requestKey: null, calls: [] });
  } else if (maxWait > 0 && (decision.retryable || waitForAgent)) {
    checkQueueRoom(draft);
    queueTask(draft, task);
  } else {
    refused(draft, task, decision);
    endTask(draft, task, { state: "UNROUTABLE", error: decision.reason });
  }
  return { task: current(draft, task), created: true };
}

/** Records an attempt's result. Returns false if the attempt had already been given one, which stands. */
export function completeTask(draft: Draft, lease: LeaseRow, error: string | null): boolean {
  if (lease.terms.taskId === undefined) throw invalid("lease_id", `${lease.id} runs no task; end it with Release`);
  const reason = error === null ? SUCCEEDED : FAILED;
  if (lease.state === "RELEASED" && (lease.endReason === SUCCEEDED || lease.endReason === FAILED)) return false;
  if (lease.state !== "ACTIVE") throw leaseEnded(lease, "this result is dropped");
  const task = { state: error === null ? "SUCCEEDED" : "FAILED", error } as const;
  endLease(draft, lease, { state: "RELEASED", reason, succeeded: error === null, task });
  return true;
}

export function cancelTask(draft: Draft, task: TaskRow, actor: string): TaskRow {
  const end = { state: "CANCELLED", error: `cancelled by ${actor}` } as const;
  const lease = draft.fleet.leases.get(task.leaseId ?? "");
  const waiter = draft.fleet.queue.waiters.get(task.id);
  if (lease) endLease(draft, lease, { state: "REVOKED", reason: `its task was ${end.error}`, task: end });
  else if (waiter) dropWaiter(draft, waiter, end);
  return current(draft, task);
}
