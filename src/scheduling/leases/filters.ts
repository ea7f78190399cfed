import { type Caller, groupOf, isRestricted } from "../../api/caller.js";
import { ifSet } from "../../api/fields.js";
import { normaliseName, normalisePrincipal, normaliseRequirement } from "../../core/capability/normalise.js";
import type { LeaseRow, WaiterRow } from "../../core/fleet/rows/work.js";
import { contains, type Fragment, joined, sql } from "../../store/fragment.js";
import { mayRead } from "./access.js";
import { labelsOf } from "./request.js";

/** The filters that lists of leases, tasks and waiters share, and the limit of what the caller may see. */
interface WorkFilter {
  readonly agent: string | undefined;
  readonly principal: string | undefined;
  readonly capability: string | undefined;
  readonly labels: Readonly<Record<string, string>> | undefined;
  readonly caller: Caller;
}

export function workFilterOf(
  request: { agent?: string; principal: string; capability: string; labels: Record<string, string> },
  caller: Caller,
): WorkFilter {
  const agent = ifSet(request.agent ?? "", "agent", normaliseName);
  const principal = ifSet(request.principal, "principal", normalisePrincipal);
  const capability = ifSet(request.capability, "capability", normaliseRequirement);
  return { agent, principal, capability, labels: labelsOf(request.labels), caller };
}

export function conditionsOf(
  { agent, principal, capability, labels, caller }: WorkFilter,
  alsoSeen: readonly Fragment[] = [],
): Fragment[] {
  const conditions: Fragment[] = [];
  if (agent) conditions.push(sql`${agent} in (agent, "group")`);
  if (principal) conditions.push(contains("route", { principal }));
  if (capability) conditions.push(contains("route", { requirements: [capability] }));
  if (labels) conditions.push(contains("terms", { labels }));
  if (isRestricted(caller)) {
    const group = groupOf(caller);
    const assigned = group === undefined ? [] : [sql`"group" = ${group}`];
    conditions.push(joined([contains("terms", { owner: caller.principal }), ...assigned, ...alsoSeen], "or"));
  }
  return conditions;
}

/** The same test of what was asked for, in memory. */
export function asksFor(
  { route, terms }: LeaseRow | WaiterRow,
  { principal, capability, labels }: WorkFilter,
): boolean {
  return (
    (!principal || principal === route.principal) &&
    (!capability || route.requirements.includes(capability)) &&
    (!labels || Object.entries(labels).every(([key, value]) => terms.labels?.[key] === value))
  );
}

/** The whole test, for a lease in memory. */
export function passes(lease: LeaseRow, filter: WorkFilter): boolean {
  const { agent, caller } = filter;
  return mayRead(caller, lease) && (!agent || agent === lease.agent || agent === lease.group) && asksFor(lease, filter);
}
