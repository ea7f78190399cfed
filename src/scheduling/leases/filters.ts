import { type Caller, groupOf, isRestricted } from "../../api/caller.js";
import { ifSet } from "../../api/fields.js";
import { normaliseName, normalisePrincipal } from "../../core/capability/normalise.js";
import type { LeaseRow } from "../../core/fleet/rows.js";
import { contains, type Fragment, joined, sql } from "../../store/fragment.js";
import { mayRead } from "./access.js";
import { labelsOf } from "./request.js";

/** The filters that lists of leases and of tasks share, and the limit of what the caller may see. */
export interface WorkFilter {
  readonly agent: string | undefined;
  readonly principal: string | undefined;
  readonly labels: Readonly<Record<string, string>> | undefined;
  readonly caller: Caller;
}

export function workFilterOf(
  request: { agent: string; principal: string; labels: Record<string, string> },
  caller: Caller,
): WorkFilter {
  const agent = ifSet(request.agent, "agent", normaliseName);
  const principal = ifSet(request.principal, "principal", normalisePrincipal);
  return { agent, principal, labels: labelsOf(request.labels), caller };
}

export function conditionsOf(
  { agent, principal, labels, caller }: WorkFilter,
  alsoSeen: readonly Fragment[] = [],
): Fragment[] {
  const conditions: Fragment[] = [];
  if (agent) conditions.push(sql`${agent} in (agent, "group")`);
  if (principal) conditions.push(contains("route", { principal }));
  if (labels) conditions.push(contains("terms", { labels }));
  if (isRestricted(caller)) {
    const group = groupOf(caller);
    const assigned = group === undefined ? [] : [sql`"group" = ${group}`];
    conditions.push(joined([contains("terms", { owner: caller.principal }), ...assigned, ...alsoSeen], "or"));
  }
  return conditions;
}

/** The same test, for a lease in memory. */
export function passes(lease: LeaseRow, { agent, principal, labels = {}, caller }: WorkFilter): boolean {
  return (
    mayRead(caller, lease) &&
    (!agent || agent === lease.agent || agent === lease.group) &&
    (!principal || principal === lease.route.principal) &&
    Object.entries(labels).every(([key, value]) => lease.terms.labels?.[key] === value)
  );
}
