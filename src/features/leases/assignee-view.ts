import type { LeaseRow } from "../../core/fleet/rows.js";
import { type Caller, isRestricted } from "../caller.js";
import { owns } from "./access.js";

/** The caller's principal, if it reads the lease only as its assignee. */
export function readerOf(caller: Caller, lease: LeaseRow): string | undefined {
  return isRestricted(caller) && !owns(caller, lease) ? caller.principal : undefined;
}

/** The owner's preferences and exclusions can name groups that are hidden from the assignee. */
export function asSeenBy(caller: Caller, lease: LeaseRow): LeaseRow {
  if (readerOf(caller, lease) === undefined) return lease;
  return { ...lease, route: { ...lease.route, preferred: undefined, excluded: undefined } };
}
