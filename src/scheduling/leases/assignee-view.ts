import { type Caller, isRestricted } from "../../api/caller.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows/request.js";
import type { LeaseRow, TaskRow } from "../../core/fleet/rows/work.js";
import { knowsOf, principalOfGroup } from "../../core/routing/inquiry.js";
import { owns } from "./access.js";

/** The caller's principal, if it reads the lease only as its assignee. */
export function readerOf(caller: Caller, work: LeaseRow | TaskRow): string | undefined {
  return isRestricted(caller) && !owns(caller, work) ? caller.principal : undefined;
}

/** Blanks the groups of the chain, and a principal among them, that an agent may not know of. With no fleet, that is all. */
export function chainAsSeenBy(caller: Caller, route: Route, fleet: Fleet | undefined): Route {
  if (caller.role !== "AGENT" || !route.chain) return route;
  const isKnown = (group: string): boolean => fleet !== undefined && knowsOf(fleet, caller.principal, group);
  const chain = route.chain.map((hop) => (isKnown(hop.group) ? hop : { ...hop, group: "" }));
  // The work of an agent's own trigger runs as that agent.
  const isHidden = route.chain.some(({ group }) => principalOfGroup(group) === route.principal && !isKnown(group));
  return { ...route, chain, principal: isHidden ? "" : route.principal };
}

/** The owner's preferences and exclusions can name groups that are hidden from the assignee. */
export function routeAsReadBy(caller: Caller, work: LeaseRow | TaskRow): Route {
  return readerOf(caller, work) === undefined
    ? work.route
    : { ...work.route, preferred: undefined, excluded: undefined };
}

/** The work without the names of groups that are hidden from the caller. */
export function asSeenBy<Work extends LeaseRow | TaskRow>(caller: Caller, work: Work, fleet: Fleet | undefined): Work {
  if (!isRestricted(caller)) return work;
  const route = chainAsSeenBy(caller, routeAsReadBy(caller, work), fleet);
  const ownerIsHidden = route.chain?.at(-1)?.group === "" && !owns(caller, work);
  return { ...work, route, terms: ownerIsHidden ? { ...work.terms, owner: "" } : work.terms };
}
