import type { Draft } from "../fleet/draft.js";
import type { LeaseRow, Route, Terms, WaiterRow, WaitingCall } from "../fleet/rows.js";
import { Rejection } from "../rejection.js";
import { decide } from "../routing/decide.js";
import { inquire } from "../routing/inquiry.js";
import { type Refusal, refuse } from "../routing/refusal.js";
import { checkSameRequest, type RouteRequest, resolveRoute } from "../routing/route.js";
import { deadlockRefusal } from "./deadlocks.js";
import { takeBack } from "./end-lease.js";
import { grant } from "./grant.js";
import { leaseEnded } from "./hold-lease.js";
import { enqueue } from "./waiting.js";

/** How long a request id is remembered. */
export const REQUEST_MEMORY = 24 * 60 * 60 * 1000;

export interface LeaseRequest extends RouteRequest {
  readonly terms: Terms;
  readonly ttl: number;
  readonly maxWait: number;
  readonly waitForAgent: boolean;
  /** Stands for the request id and whose it is. A request that may wait always has one. */
  readonly requestKey: string | null;
  readonly callId: string;
}

export type LeaseAnswer =
  { readonly outcome: "GRANTED"; readonly lease: LeaseRow } | { readonly outcome: "WAITING" } | Refusal;

/** The request's own terms, with what a delegation inherits. Refuses new work over its token's limit. */
export function termsFor(draft: Draft, route: Route, terms: Terms): Terms {
  const { quota } = terms;
  if (quota && draft.fleet.heldByToken.get(quota.tokenId).size >= quota.maxLeases)
    throw new Rejection(
      "TOKEN_LEASE_LIMIT",
      `this token's live leases and waiters are at its max_leases of ${quota.maxLeases}; release one first`,
    );
  const parent = route.chain && draft.fleet.leases.get(route.chain.at(-1)?.leaseId ?? "");
  if (!parent) return terms;
  const { priority, labels, traceparent } = parent.terms;
  return {
    ...terms,
    priority,
    labels: labels ? { ...labels, ...terms.labels } : terms.labels,
    traceparent: terms.traceparent ?? traceparent,
  };
}

export function refused(draft: Draft, { route, terms }: { route: Route; terms: Terms }, refusal: Refusal): Refusal {
  draft.refusals.push({ route, terms, refusal });
  return refusal;
}

function rejoinLease(draft: Draft, lease: LeaseRow, request: LeaseRequest): LeaseAnswer {
  checkSameRequest(request, lease);
  if (lease.state !== "ACTIVE") throw leaseEnded(lease, "its request_id is spent, so lease again with a new one");
  const callId = lease.callId === request.callId ? lease.callId : null;
  if (callId === lease.callId && !lease.awaitedBy) return { outcome: "GRANTED", lease };
  const joined = { ...lease, callId, awaitedBy: null };
  draft.put("lease", joined);
  return { outcome: "GRANTED", lease: joined };
}

function leaveWaiter(draft: Draft, waiter: WaiterRow, callId: string): void {
  const calls = waiter.calls.filter((call) => call.id !== callId);
  if (calls.length === 0) draft.remove("waiter", waiter.id);
  else if (calls.length < waiter.calls.length) draft.put("waiter", { ...waiter, calls });
}

const MOST_CALLS = 64;

function rejoinWait(draft: Draft, waiter: WaiterRow, request: LeaseRequest, call: WaitingCall): LeaseAnswer {
  checkSameRequest(request, waiter);
  if (request.maxWait === 0 || waiter.deadlock !== null) {
    leaveWaiter(draft, waiter, call.id);
    const { deadlock, route } = waiter;
    return refused(draft, waiter, deadlock === null ? refuse(inquire(draft.fleet, route)) : deadlockRefusal(deadlock));
  }
  const others = waiter.calls.filter(({ id }) => id !== call.id);
  if (others.length >= MOST_CALLS)
    throw new Rejection("QUEUE_FULL", `${MOST_CALLS} calls already wait on this request_id; let them finish`);
  const expireTime = Math.max(waiter.expireTime, draft.now + request.maxWait);
  draft.put("waiter", { ...waiter, expireTime, calls: [...others, call] });
  return { outcome: "WAITING" };
}

/** Grants, refuses or queues a request. A repeat joins what the first one began, which is also how a wait resumes. */
export function requestLease(draft: Draft, request: LeaseRequest): LeaseAnswer {
  const { fleet } = draft;
  const { requestKey, ttl } = request;
  const call = { id: request.callId, replica: draft.replica };
  if (requestKey !== null) {
    const lease = draft.leaseFor(requestKey);
    if (lease && (lease.state === "ACTIVE" || draft.now - lease.createTime <= REQUEST_MEMORY))
      return rejoinLease(draft, lease, request);
    const waiter = fleet.queue.waiters.get(requestKey);
    if (waiter) return rejoinWait(draft, waiter, request, call);
  }

  const route = resolveRoute(fleet, request, draft.limits);
  const terms = termsFor(draft, route, request.terms);
  const decision = decide(inquire(fleet, route));
  if (decision.outcome === "GRANTED")
    return { outcome: "GRANTED", lease: grant(draft, decision, { route, terms, ttl, requestKey, calls: [call] }) };
  if (requestKey === null || request.maxWait === 0 || !(decision.retryable || request.waitForAgent))
    return refused(draft, { route, terms }, decision);
  enqueue(draft, { id: requestKey, route, terms, ttl, calls: [call] }, request.maxWait);
  return { outcome: "WAITING" };
}

/** Withdraws a call that nobody listens to any more, and takes back a grant that only it was to hear of. */
export function abandonCall(draft: Draft, callId: string, requestKey: string | null, leaseId?: string): void {
  const { fleet } = draft;
  const waiter = fleet.queue.waiters.get(requestKey ?? "");
  if (waiter) leaveWaiter(draft, waiter, callId);
  const lease = fleet.leases.get(leaseId ?? "") ?? fleet.leaseByRequest.get(requestKey ?? "");
  if (lease?.callId === callId)
    takeBack(draft, lease, { code: "CALL_CANCELLED", text: "its call was cancelled before the grant reached it" });
}
