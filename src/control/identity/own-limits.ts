import type { Caller } from "../../api/caller.js";
import { Rejection } from "../../core/rejection.js";
import { snakeCase } from "../../core/words.js";
import { BindingEntity } from "../../store/entities/bindings.js";
import { TokenEntity, type TokenRow } from "../../store/entities/tokens.js";
import type { Transaction } from "../../store/transaction.js";

/** What a token and a binding both give. */
type Grant = Pick<TokenRow, "role" | "maxPriority" | "maxLeases" | "expireTime">;

/** When its token or its binding ends. A JWT's own expiry does not count, since the next JWT has the same role. */
async function endOf({ em, namespace }: Transaction, { jwt, tokenId }: Caller): Promise<number | null> {
  if (tokenId === undefined) return null;
  const options = { disableIdentityMap: true };
  const source = jwt
    ? await em.findOne(BindingEntity, { namespace, name: jwt.binding }, options)
    : await em.findOne(TokenEntity, { namespace, id: tokenId }, options);
  return source?.expireTime ?? null;
}

function tooWide(field: string, most: number | string): Rejection {
  const message = `${field} would allow more than your own ${most}; set it to that or less`;
  return new Rejection("GRANT_NOT_ALLOWED", message, { field });
}

/** Keeps an admin from shedding its limits through a token or a binding. Each `path` begins the names of a grant's fields. */
export async function checkWithinOwnLimits(
  transaction: Transaction,
  caller: Caller,
  grants: readonly { readonly row: Grant; readonly path: string }[],
): Promise<void> {
  // A viewer only previews, so its own limits do not count.
  if (caller.role !== "ADMIN") return;
  const end = grants.some(({ row }) => row.role === "ADMIN") ? await endOf(transaction, caller) : null;
  for (const { row, path } of grants) {
    if (row.role === "VIEWER") continue;
    for (const limit of ["maxPriority", "maxLeases"] as const) {
      const most = caller[limit];
      if (most !== undefined && (row[limit] ?? Infinity) > most) throw tooWide(path + snakeCase(limit), most);
    }
    if (row.role === "ADMIN" && end !== null && (row.expireTime ?? Infinity) > end)
      throw tooWide(`${path}expire_time`, new Date(end).toISOString());
  }
}
