import type { Draft } from "../fleet/draft.js";
import type { Refusal } from "../fleet/refused.js";
import type { LeaseRow, WaiterRow, WaitingCall } from "../fleet/rows/work.js";
import { Rejection } from "../rejection.js";
import { decide } from "../routing/decide.js";
import { checkSameRequest } from "../routing/route.js";
import { admit, isRemembered, recordRefusal, resolveWork, type WorkRequest } from "./admission.js";
import { deadlockRefusal } from "./deadlocks.js";
import { takeBack } from "./end-lease.js";
import { grant } from "./grant.js";
import { leaseEnded } from "./hold-lease.js";
import { inquireFor, place } from "./placing.js";
import { enqueue } from "./waiting.js";

export interface LeaseRequest extends WorkRequest {
  readonly callId: string;
}

export type LeaseAnswer =
  { readonly outcome: "GRANTED"; readonly lease: LeaseRow } | { readonly outcome: "WAITING" } | Refusal;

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

/** For a call that waits no longer. If no other does, neither does the work wait for a tier. */
function lastWord(draft: Draft, waiter: WaiterRow, call: WaitingCall): LeaseAnswer {
  const { deadlock, calls } = waiter;
  const others = calls.filter(({ id }) => id !== call.id);
  const ending = others.length === 0 ? { ...waiter, expireTime: draft.now } : waiter;
  const decision = deadlock === null ? decide(inquireFor(draft, ending)) : deadlockRefusal(deadlock);
  if (decision.outcome === "GRANTED")
    return { outcome: "GRANTED", lease: place(draft, { ...waiter, calls: [...others, call] }, decision) };
  leaveWaiter(draft, waiter, call.id);
  return recordRefusal(draft, waiter, decision);
}

function rejoinWait(draft: Draft, waiter: WaiterRow, request: LeaseRequest, call: WaitingCall): LeaseAnswer {
  checkSameRequest(request, waiter);
  if (request.maxWait === 0 || waiter.deadlock !== null) return lastWord(draft, waiter, call);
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
    if (lease && isRemembered(draft, lease)) return rejoinLease(draft, lease, request);
    const waiter = fleet.queue.waiters.get(requestKey);
    if (waiter) return rejoinWait(draft, waiter, request, call);
  }

  const work = resolveWork(draft, request);
  // A waiter goes by its request key, so a request with none cannot wait.
  const admission = admit(draft, work, requestKey === null ? { ...request, maxWait: 0 } : request);
  const { route, terms } = work;
  if (admission.outcome === "GRANTED")
    return { outcome: "GRANTED", lease: grant(draft, admission, { route, terms, ttl, requestKey, calls: [call] }) };
  if (admission.outcome !== "WAITING") return admission;
  enqueue(draft, { id: requestKey as string, route, terms, ttl, calls: [call] }, request.maxWait);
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
