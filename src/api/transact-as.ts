import { Rejection } from "../core/rejection.js";
import type { Body } from "../engine/transact.js";
import { TokenEntity } from "../store/entities/tokens.js";
import type { Transaction, TransactionOptions } from "../store/transaction.js";
import type { Caller } from "./caller.js";
import type { Context } from "./context.js";
import { claimOf } from "./lanes.js";
import type { Asker } from "./resource/declaration.js";

export function tokenRevoked(id: string): Rejection {
  return new Rejection("TOKEN_REVOKED", `token ${id} was revoked; ask an admin for another`);
}

export function bindingChanged(): Rejection {
  return new Rejection("TOKEN_REVOKED", "the binding that gave this JWT its role was changed or has ended; call again");
}

/** A revocation, or a change to a binding, takes the same lock as any transaction, so a write that waited behind it finds it here. */
export async function checkNotRevoked({ em, namespace }: Transaction, callers: readonly Caller[]): Promise<void> {
  for (const { jwt } of new Set(callers)) if (jwt && !(await jwt.isGranted(em))) throw bindingChanged();
  const id = callers.flatMap(({ tokenId, jwt }) => (jwt ? [] : (tokenId ?? [])));
  if (id.length === 0) return;
  // One that is missing went with an earlier namespace of this name.
  const good = await em.find(
    TokenEntity,
    { namespace, id, revokeTime: null },
    { fields: ["id"], disableIdentityMap: true },
  );
  const revoked = id.find((each) => !good.some((token) => token.id === each));
  if (revoked) throw tokenRevoked(revoked);
}

/** A transaction in a caller's name. */
export function transactAs<Result>(
  { engine }: Pick<Context, "engine">,
  asker: Asker,
  body: Body<Result>,
  options?: TransactionOptions,
): Promise<Result> {
  const checked: Body<Result> = async (transaction) => {
    await checkNotRevoked(transaction, [asker.caller]);
    return body(transaction);
  };
  return engine.transact(asker.namespace, checked, { ...options, claim: claimOf(asker) });
}
