import { type Caller, isRestricted } from "../../api/caller.js";
import type { Terms } from "../../core/fleet/rows/request.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { Rejection } from "../../core/rejection.js";
import { principalOfGroup } from "../../core/routing/inquiry.js";
import { quote } from "../../core/words.js";

export function leaseNotFound(id: string): Rejection {
  return new Rejection(
    "LEASE_NOT_FOUND",
    `lease ${quote(id)} does not exist in this namespace, or is not yours; check the id and the namespace`,
    { leaseId: id },
  );
}

export function owns(caller: Caller, { terms }: { terms: Terms }): boolean {
  return caller.role === "ADMIN" || (isRestricted(caller) && terms.owner === caller.principal);
}

/** Whether the caller is the selected agent's group, which may read the lease and delegate from it. */
export function isAssignee(caller: Caller, { group }: { group: string }): boolean {
  return caller.role === "ADMIN" || (caller.role === "AGENT" && caller.principal === principalOfGroup(group));
}

/** An AGENT asks for work only under a lease, and a CALLER never does: either would shed or borrow a chain's limits. */
export function checkMayDelegate(
  caller: Caller,
  parentLeaseId: string | undefined,
  parent: LeaseRow | undefined,
): void {
  const { role } = caller;
  const field = { field: "parent_lease_id" };
  if (role === "AGENT" && parentLeaseId === undefined)
    throw new Rejection(
      "PARENT_LEASE_REQUIRED",
      "parent_lease_id is empty; an AGENT token asks for work only under a lease assigned to its group, so give that lease's id",
      field,
    );
  if (role === "CALLER" && parentLeaseId !== undefined)
    throw new Rejection(
      "LEASE_NOT_FOUND",
      "parent_lease_id is no lease assigned to you: only the agent that a lease is assigned to delegates from it; leave it out",
      field,
    );
  if (role === "AGENT" && parentLeaseId !== undefined) accessible(parent, parentLeaseId, caller, isAssignee);
}

export function mayRead(caller: Caller, lease: LeaseRow): boolean {
  return !isRestricted(caller) || owns(caller, lease) || isAssignee(caller, lease);
}

export function mayRenew(caller: Caller, lease: LeaseRow): boolean {
  return lease.terms.taskId === undefined ? owns(caller, lease) : isAssignee(caller, lease);
}

/** The lease, if the caller may use it so. An id alone confers nothing, not even that the lease exists. */
export function accessible(
  lease: LeaseRow | undefined,
  id: string,
  caller: Caller,
  may: (caller: Caller, lease: LeaseRow) => boolean,
): LeaseRow {
  if (!lease || !may(caller, lease)) throw leaseNotFound(id);
  return lease;
}
