import { noteResult } from "../ejection/results.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Costs } from "../fleet/rows/policy.js";
import type { Route } from "../fleet/rows/request.js";
import type { EndCode, LeaseRow, LeaseState, Result } from "../fleet/rows/work.js";
import type { Sliced } from "../slices.js";
import { chargeUsed } from "./charges.js";
import { type AttemptEnd, dropWaiter, endAttempt } from "./task-state.js";

export interface EndReason {
  readonly code: EndCode;
  readonly text: string;
}

export interface Ending {
  readonly state: Exclude<LeaseState, "ACTIVE">;
  /** Null for a plain Release. */
  readonly reason: EndReason | null;
  /** Whether it ended as planned, which hand-offs below it outlive. */
  readonly succeeded?: boolean;
  /** What it says of the agent. Unset means nothing. */
  readonly result?: Result;
  /** What follows for its task, if it runs one. Unset means that the attempt was lost. */
  readonly attempt?: AttemptEnd;
  /** What the work really cost. */
  readonly used?: Costs | undefined;
}

function isHandedOff({ chain = [] }: Route, leaseId: string): boolean {
  return chain.slice(chain.findIndex((hop) => hop.leaseId === leaseId)).some((hop) => hop.detached);
}

function endDescendants(draft: Draft, id: string, { state, succeeded, attempt }: Ending): void {
  const { fleet } = draft;
  if (fleet.leasesBelow.size === 0 && fleet.waitersBelow.size === 0) return;
  const falls = (route: Route): boolean => !(succeeded && isHandedOff(route, id));
  const own =
    attempt?.kind === "ERROR"
      ? ", with an error"
      : attempt?.kind === "LAST"
        ? `, and its task as ${attempt.state}`
        : "";
  const text = `lease ${id}, from which it was delegated, ended as ${state}${own}`;
  const reason = { code: "PARENT_ENDED", text } as const;
  const task = { state: "CANCELLED", error: text } as const;
  for (const waiterId of [...fleet.waitersBelow.get(id)]) {
    const waiter = fleet.queue.waiters.get(waiterId);
    if (waiter && falls(waiter.route)) dropWaiter(draft, waiter, task);
  }
  for (const leaseId of [...fleet.leasesBelow.get(id)]) {
    const lease = fleet.leases.get(leaseId);
    if (lease && falls(lease.route))
      endLease(draft, lease, { state: "REVOKED", reason, attempt: { kind: "LAST", ...task } });
  }
}

/** Ends a live lease, and with it all that was delegated from it. */
export function endLease(draft: Draft, lease: LeaseRow, ending: Ending): LeaseRow {
  const { state, reason, result = null } = ending;
  const endCode = reason?.code ?? null;
  const endReason = reason?.text ?? null;
  const ended: LeaseRow = { ...lease, state, endTime: draft.now, endCode, endReason, result };
  draft.put("lease", ended);
  draft.endedLeases.add(ended);
  chargeUsed(draft, ended, ending.used);
  noteResult(draft, ended);
  endAttempt(draft, ended, ending.attempt);
  endDescendants(draft, lease.id, ending);
  return ended;
}

/** The leases under which an agent runs tasks. */
export function assignmentsOf(fleet: Fleet, agent: string): LeaseRow[] {
  const leases = fleet.agents.byName.get(agent)?.leaseIds.flatMap((id) => fleet.leases.get(id) ?? []) ?? [];
  return leases.filter((lease) => lease.terms.taskId !== undefined);
}

/** Revokes an assignment, if it is still live, so that its task is tried again. */
export function loseAssignment(draft: Draft, { id }: LeaseRow, reason: EndReason): void {
  const lease = draft.fleet.leases.get(id);
  if (lease) endLease(draft, lease, { state: "REVOKED", reason, result: "FAILED" });
}

/** An agent's plain leases are their callers' affair. */
export function* loseAssignments(draft: Draft, agent: string, reason: EndReason): Sliced<void> {
  for (const lease of assignmentsOf(draft.fleet, agent)) yield loseAssignment(draft, lease, reason);
}

/** Ends an assignment whose work never started, at no cost to its task or its agent. */
export function returnAssignment(draft: Draft, lease: LeaseRow, reason: EndReason): void {
  endLease(draft, lease, { state: "REVOKED", reason, attempt: { kind: "UNSTARTED" } });
}

/** Takes back a grant that nobody heard of. Its request id is forgotten, so that a retry is decided afresh. */
export function takeBack(draft: Draft, lease: LeaseRow, reason: EndReason): void {
  endLease(draft, { ...lease, requestKey: null }, { state: "RELEASED", reason });
}
