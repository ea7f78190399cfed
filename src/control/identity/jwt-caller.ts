import { isDeepStrictEqual } from "node:util";
import type { EntityManager } from "@mikro-orm/core";
import { type Caller, callerOf, JWT_PREFIX } from "../../api/caller.js";
import { BindingEntity, type BindingRow } from "../../store/entities/bindings.js";
import { grantFor } from "./binding-match.js";
import type { Claims } from "./jwt-verify.js";
import type { Trust } from "./verified-claims.js";

export function readBindings(em: EntityManager, namespace: string): Promise<BindingRow[]> {
  return em.find(BindingEntity, { namespace }, { disableIdentityMap: true });
}

/** Whether two callers have the same authority, by the same binding. */
export function isSameGrant({ jwt: a, ...first }: Caller, { jwt: b, ...second }: Caller): boolean {
  return a?.binding === b?.binding && isDeepStrictEqual(first, second);
}

/** Whom a verified JWT is in a namespace. */
export function jwtCallerOf(
  namespace: string,
  bindings: readonly BindingRow[],
  issuer: Trust,
  claims: Claims,
): Caller | undefined {
  const grant = grantFor(bindings, issuer, claims);
  if (!grant) return undefined;
  const { binding, principal } = grant;
  // All of a principal's JWTs count as one token, so another JWT brings no more leases, shares or approvals.
  const id = JWT_PREFIX + principal;
  const caller: Caller = {
    jwt: {
      binding: binding.name,
      claims,
      async isGranted(em) {
        const now = jwtCallerOf(namespace, await readBindings(em, namespace), issuer, claims);
        return now !== undefined && isSameGrant(caller, now);
      },
    },
    ...callerOf({ ...binding, namespace, id, principal }),
  };
  return caller;
}
