import { normalisePrincipal } from "../core/capability/normalise.js";
import type { Route } from "../core/fleet/rows/request.js";
import { checkMayActAs, isRestricted } from "./caller.js";
import { ifSet } from "./fields.js";
import type { Call } from "./service.js";

/** A route with no requirements yet, for the principal that the caller states or is. */
export function bareRoute(stated: string, { caller }: Call): Route {
  const principal = ifSet(stated, "principal", normalisePrincipal) ?? caller.principal;
  checkMayActAs(caller, principal);
  return { requirements: [], principal, restricted: isRestricted(caller) || undefined };
}
