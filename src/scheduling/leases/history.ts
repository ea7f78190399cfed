import type { Context } from "../../api/context.js";
import type { Call } from "../../api/service.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { LeaseRow } from "../../core/fleet/rows.js";
import type { Lookup } from "../../engine/command.js";
import { LeaseEntity } from "../../store/entities/fleet.js";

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
  return (await context.engine.read(namespace, (fleet) => fleet.leases.get(id))) ?? storedLease(context, namespace, id);
}

/**
 * Whether the parent must be read before the turn: a request id's key depends on its principal, and an AGENT's answer
 * on its group, even once it has ended.
 */
export function needsParent(request: { parentLeaseId: string; requestId?: string }, { caller }: Call): boolean {
  const { parentLeaseId, requestId = "" } = request;
  return parentLeaseId !== "" && (requestId !== "" || caller.role === "AGENT") && !parentLeaseId.includes("\0");
}

/** Any copy of the parent, live or ended. Only what never changes may be read from it. */
export async function findParent(
  context: Context,
  { parentLeaseId }: { parentLeaseId: string },
  { namespace }: Call,
): Promise<LeaseRow | undefined> {
  const id = parentLeaseId.trim();
  return context.engine.peek(namespace)?.leases.get(id) ?? storedLease(context, namespace, id);
}
