import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Call } from "../../api/service.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { LeaseEntity } from "../../store/entities/work.js";

async function storedLease({ database }: Context, asker: Asker, id: string): Promise<LeaseRow | undefined> {
  const { namespace } = asker;
  return (await database.for(asker).em().findOne(LeaseEntity, { namespace, id })) ?? undefined;
}

/** A lease as it stands now, live or ended. */
export async function findLease(context: Context, asker: Asker, id: string): Promise<LeaseRow | undefined> {
  const { namespace } = asker;
  return (
    (await context.engine.read(namespace, (fleet) => fleet.leases.get(id), asker.caller)) ??
    storedLease(context, asker, id)
  );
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
  call: Call,
): Promise<LeaseRow | undefined> {
  const { namespace } = call;
  const id = parentLeaseId.trim();
  return context.engine.peek(namespace)?.leases.get(id) ?? storedLease(context, call, id);
}
