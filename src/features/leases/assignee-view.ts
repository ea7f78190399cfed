import type { LeaseRow, TaskRow } from "../../core/fleet/rows.js";
import { type Caller, isRestricted } from "../caller.js";
import { owns } from "./access.js";

/** The caller's principal, if it reads the lease only as its assignee. */
export function readerOf(caller: Caller, work: LeaseRow | TaskRow): string | undefined {
  return isRestricted(caller) && !owns(caller, work) ? caller.principal : undefined;
}

/** The owner's preferences and exclusions can name groups that are hidden from the assignee. */
export function asSeenBy<Work extends LeaseRow | TaskRow>(caller: Caller, work: Work): Work {
  if (readerOf(caller, work) === undefined) return work;
  return { ...work, route: { ...work.route, preferred: undefined, excluded: undefined } };
}
