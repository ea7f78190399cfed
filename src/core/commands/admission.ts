// How new work gets in, whether it asks for a lease or is a task: resolve it, then admit it.

import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import { holderOfWork, workBytes } from "../fleet/footprint.js";
import type { Refusal } from "../fleet/refused.js";
import type { Route, Terms } from "../fleet/rows/request.js";
import type { LeaseRow, TaskRow } from "../fleet/rows/work.js";
import { standpointOfNew } from "../fleet/standpoint.js";
import { traceparentBelow } from "../fleet/trace.js";
import { Rejection } from "../rejection.js";
import { decide, type Selection } from "../routing/decide.js";
import { inquire } from "../routing/inquiry.js";
import { type RouteRequest, resolveRoute } from "../routing/route.js";
import { checkMemoryRoom, checkQueueRoom } from "./room.js";

/** How long a request id is remembered. */
const REQUEST_MEMORY = 24 * 60 * 60 * 1000;

interface Work {
  readonly route: Route;
  readonly terms: Terms;
}

type Patience = Pick<TaskRow, "maxWait" | "waitForAgent">;

/** What a request for a lease and a request for a task have in common. */
export interface WorkRequest extends RouteRequest, Patience {
  readonly terms: Terms;
  readonly ttl: number;
  /** Stands for the request id and whose it is. */
  readonly requestKey: string | null;
}

type Admission = Selection | { readonly outcome: "WAITING"; readonly refusal: Refusal } | Refusal;

/** Whether a repeat of its request id still stands for this lease or task. */
export function isRemembered({ now }: Draft, { createTime, endTime }: LeaseRow | TaskRow): boolean {
  return endTime === null || now - createTime <= REQUEST_MEMORY;
}

function checkMaxLeases({ fleet }: Draft, { quota }: Terms): void {
  if (quota && fleet.heldByToken.get(quota.tokenId).size >= quota.maxLeases)
    throw new Rejection(
      "TOKEN_LEASE_LIMIT",
      `this token's live leases and waiters are at its limit of ${quota.maxLeases}; release one first`,
    );
}

function checkRoomFor(draft: Draft, work: Work): void {
  checkMemoryRoom(draft, holderOfWork(work), workBytes(work));
}

export function checkRoomToWait(draft: Draft, work: Work): void {
  checkQueueRoom(draft, work);
  checkRoomFor(draft, work);
}

export function inheritedTerms(fleet: Fleet, { chain }: Route, terms: Terms): Terms {
  const parent = chain && fleet.leases.get(chain.at(-1)?.leaseId ?? "");
  if (!parent) return terms;
  const { priority, labels } = parent.terms;
  return {
    ...terms,
    priority,
    labels: labels ? { ...labels, ...terms.labels } : terms.labels,
    traceparent: terms.traceparent ?? traceparentBelow(parent),
    traced: (terms.traceparent ? terms : parent.terms).traced,
  };
}

/** Adds what the request inherits from its parent. Rejects one that names something unknown, or is over a limit. */
export function resolveWork(draft: Draft, request: WorkRequest): Work {
  const route = resolveRoute(draft.fleet, request, draft.limits);
  checkMaxLeases(draft, request.terms);
  return { route, terms: inheritedTerms(draft.fleet, route, request.terms) };
}

export function mayWait({ maxWait, waitForAgent }: Patience, { retryable }: Refusal): boolean {
  return maxWait > 0 && (retryable || waitForAgent);
}

export function recordRefusal(draft: Draft, { route, terms }: Work, refusal: Refusal): Refusal {
  draft.refusals.push({ route, terms, refusal });
  return refusal;
}

/** Decides whether work starts, waits or is refused. The caller writes the lease or the waiter. */
export function admit(draft: Draft, work: Work, patience: Patience): Admission {
  const decision = decide(inquire(draft.fleet, work.route, standpointOfNew(work.terms, patience.maxWait)));
  if (decision.outcome === "GRANTED") {
    checkRoomFor(draft, work);
    return decision;
  }
  if (!mayWait(patience, decision)) return recordRefusal(draft, work, decision);
  checkRoomToWait(draft, work);
  return { outcome: "WAITING", refusal: decision };
}
