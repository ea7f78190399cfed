import type { Fleet } from "../../core/fleet/fleet.js";
import type { LeaseRow } from "../../core/fleet/rows.js";
import type { Lookup } from "../../turn/command.js";
import { LeaseEntity } from "../../turn/entities.js";
import type { Context } from "../context.js";

/** Has the turn read those of the leases that memory does not hold, because they may have ended. */
export function endedLeases(fleet: Fleet, ids: readonly string[]): Lookup[] {
  const values = ids.filter((id) => !fleet.leases.get(id));
  return values.length === 0 ? [] : [{ entity: LeaseEntity, by: { property: "id", values } }];
}

/** Has the turn read what earlier requests with these keys were granted. */
export function earlierGrants(fleet: Fleet, requestKeys: readonly (string | null)[]): Lookup[] {
  const values = requestKeys.filter((key): key is string => key !== null && !fleet.leaseByRequest.has(key));
  return values.length === 0 ? [] : [{ entity: LeaseEntity, by: { property: "requestKey", values }, rare: true }];
}

async function storedLease({ database }: Context, namespace: string, id: string): Promise<LeaseRow | undefined> {
  return (await database.orm.em.fork().findOne(LeaseEntity, { namespace, id })) ?? undefined;
}

/** A lease as it stands now, live or ended. */
export async function findLease(context: Context, namespace: string, id: string): Promise<LeaseRow | undefined> {
  return (await context.turns.read(namespace, (fleet) => fleet.leases.get(id))) ?? storedLease(context, namespace, id);
}

/**
 * The principal that a delegation with a request id will inherit, which its key depends on. It never changes, so any
 * copy of the parent will do.
 */
export async function parentPrincipal(
  context: Context,
  namespace: string,
  { parentLeaseId }: { parentLeaseId: string },
): Promise<string | undefined> {
  const id = parentLeaseId.trim();
  const parent = context.turns.peek(namespace)?.leases.get(id) ?? (await storedLease(context, namespace, id));
  return parent?.route.principal;
}

export function needsParentPrincipal(request: { parentLeaseId: string; requestId: string }): boolean {
  return request.parentLeaseId !== "" && request.requestId !== "" && !request.parentLeaseId.includes("\0");
}
