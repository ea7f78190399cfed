import type { Draft } from "../fleet/draft.js";
import type { LeaseRow, LeaseState, Route } from "../fleet/rows.js";

export interface Ending {
  readonly state: Exclude<LeaseState, "ACTIVE">;
  readonly reason: string | null;
  /** Whether its work succeeded, which hand-offs below it outlive. */
  readonly succeeded?: boolean;
}

function isHandedOff({ chain = [] }: Route, leaseId: string): boolean {
  return chain.slice(chain.findIndex((hop) => hop.leaseId === leaseId)).some((hop) => hop.detached);
}

function endDescendants(draft: Draft, id: string, { state, succeeded }: Ending): void {
  const { fleet } = draft;
  if (fleet.leasesBelow.size === 0 && fleet.waitersBelow.size === 0) return;
  const falls = (route: Route): boolean => !(succeeded && isHandedOff(route, id));
  const reason = `lease ${id}, from which it was delegated, ended as ${state}`;
  for (const waiterId of [...fleet.waitersBelow.get(id)]) {
    const waiter = fleet.queue.waiters.get(waiterId);
    if (waiter && falls(waiter.route)) draft.remove("waiter", waiterId);
  }
  for (const leaseId of [...fleet.leasesBelow.get(id)]) {
    const lease = fleet.leases.get(leaseId);
    if (lease && falls(lease.route)) endLease(draft, lease, { state: "REVOKED", reason });
  }
}

/** Ends a live lease, and with it all that was delegated from it. */
export function endLease(draft: Draft, lease: LeaseRow, ending: Ending): LeaseRow {
  const ended: LeaseRow = { ...lease, state: ending.state, endTime: draft.now, endReason: ending.reason };
  draft.put("lease", ended);
  draft.remember(ended);
  endDescendants(draft, lease.id, ending);
  return ended;
}

/** Takes back a grant that nobody heard of. Its request id is forgotten, so that a retry is decided afresh. */
export function takeBack(draft: Draft, lease: LeaseRow, reason: string): void {
  endLease(draft, { ...lease, requestKey: null }, { state: "RELEASED", reason });
}
