// A trigger goes on while its creator's principal has a live token that could create it today. One that belongs to
// the namespace needs none. The JWT that made a trigger counts as live while the bindings would still let its claims in.

import { type EntityManager, raw } from "@mikro-orm/core";
import { type Caller, callerOf, FLEET, isRestricted } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import { TokenEntity } from "../../../store/entities/tokens.js";
import type { TriggerRow } from "../../../store/entities/triggers.js";

/** Whether a token that can make triggers could make this one. */
function couldCreate(caller: Caller, { creator, terms: { priority = 0 } }: TriggerRow): boolean {
  return caller.principal === creator && priority <= (caller.maxPriority ?? (isRestricted(caller) ? 0 : Infinity));
}

/** The holders of these principals' live tokens that can make triggers, newest first. */
async function readAuthors(em: EntityManager, namespace: string, principal: string[]): Promise<Caller[]> {
  const canCreate = { $or: [{ role: "ADMIN" as const }, { builder: true }] };
  const unexpired = { $or: [{ expireTime: null }, { expireTime: { $gt: raw<object, number>("clock_timestamp()") } }] };
  const where = { namespace, principal, revokeTime: null, $and: [canCreate, unexpired] };
  return (await em.find(TokenEntity, where, { orderBy: { id: "desc" } })).map(callerOf);
}

/** Reads the tokens of these triggers' creators. The answer says whom one runs as now, or why it cannot run. */
export async function readCreators(
  { callers }: Context,
  em: EntityManager,
  namespace: string,
  rows: readonly TriggerRow[],
): Promise<(row: TriggerRow) => Caller | Rejection> {
  const principals = new Set(rows.flatMap(({ tokenId, creator }) => (tokenId === null ? [] : creator)));
  const stored = principals.size > 0 ? await readAuthors(em, namespace, [...principals]) : [];
  const unbound = await callers.rebuild(undefined);
  const grantOf = rows.some(({ claims }) => claims) ? await callers.readGrants(em, namespace) : undefined;
  return (row) => {
    if (row.namespaceOwned) return FLEET;
    if (row.tokenId === null) return unbound;
    const bound = row.claims ? grantOf?.(row.claims) : undefined;
    const authors = bound && (bound.role === "ADMIN" || bound.builder) ? [bound, ...stored] : stored;
    const able = authors.filter((author) => couldCreate(author, row));
    const loss = row.claims
      ? "no binding gives the JWT that made it that role any more"
      : `its token ${row.tokenId} was revoked or has expired`;
    const remedy = "give that principal another, or delete it";
    const isOwn = ({ tokenId }: Caller): boolean => tokenId === row.tokenId;
    return (
      able.find(isOwn) ??
      able[0] ??
      // Its own token lives, and the firing's checks will name what that lacks.
      authors.find(isOwn) ??
      new Rejection("TOKEN_REVOKED", `${loss}, and ${quote(row.creator)} has no other that could create it; ${remedy}`)
    );
  };
}

/** The answer says why each firing of a trigger would fail, or is empty. */
export async function readBlocks(
  context: Context,
  asker: Asker,
  rows: readonly TriggerRow[],
): Promise<(row: TriggerRow) => string> {
  const { namespace } = asker;
  const creatorOf = await readCreators(context, context.database.for(asker).em(), namespace, rows);
  return (row) => {
    const creator = creatorOf(row);
    return creator instanceof Rejection ? creator.message : "";
  };
}
