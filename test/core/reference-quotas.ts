// Quotas for the reference model, counted afresh from the rows. The tests' amounts are halves, which add up exactly.
import type { Fleet } from "../../src/core/fleet/fleet.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { QuotaRow } from "../../src/core/fleet/rows/policy.js";
import type { Route, Terms } from "../../src/core/fleet/rows/request.js";
import type { WaiterRow } from "../../src/core/fleet/rows/work.js";
import { anyMatches } from "./patterns.js";

export interface Asking extends Pick<Terms, "labels" | "priority"> {
  /** Unset for work that can wait no longer. */
  readonly waited?: number | undefined;
  readonly waiter?: WaiterRow;
}

export const sum = (amounts: readonly number[]): number => amounts.reduce((a, b) => a + b, 0);

const lists = (patterns: readonly string[], subject: string) => patterns.length === 0 || anyMatches(patterns, subject);

export function covers(row: Pick<QuotaRow, "principals" | "capabilities">, route: Route): boolean {
  return lists(row.principals, route.principal) && route.requirements.some((need) => lists(row.capabilities, need));
}

export function binds(quota: QuotaRow, route: Route, group: string): boolean {
  return covers(quota, route) && lists(quota.groups, group);
}

export function quotasOn(fleet: Fleet, route: Route, group: string): QuotaRow[] {
  return [...fleet.rows("quota")].filter((quota) => binds(quota, route, group));
}

export function costOf({ unit, defaultCost }: QuotaRow, { costs }: Route): number {
  return unit === null ? 1 : (costs?.[unit] ?? defaultCost ?? 1);
}

export function keyOf(quota: QuotaRow, agent: string, group: string, route: Route, { labels }: Asking): string {
  const keys = { PRINCIPAL: route.principal, AGENT: agent, GROUP: group, LABEL: labels?.[quota.label ?? ""] ?? "" };
  return quota.per === null ? "" : keys[quota.per];
}

/** As stored in charges and claims. */
export function meterOf({ name, per, label, unit, window }: QuotaRow): string {
  return [name, per, label, unit, window === null ? "held" : "window"].join("\t");
}

export function usedIn(fleet: Fleet, quota: QuotaRow, key: string): number {
  const charges = [...fleet.rows("charge")].filter((row) => row.meter === meterOf(quota) && row.key === key);
  if (quota.window !== null) return sum(charges.map(({ millionths }) => millionths / 1e6));
  const held = [...fleet.rows("lease")].filter(
    ({ agent, group, route, terms }) => binds(quota, route, group) && keyOf(quota, agent, group, route, terms) === key,
  );
  return sum(held.map(({ route }) => costOf(quota, route)));
}

/** What others have claimed, and this work must leave to them. */
export function keptIn(fleet: Fleet, quota: QuotaRow, key: string, route: Route, asking: Asking): number {
  const { chain = [] } = route;
  const waiting = chain.filter((_, at) => !chain.slice(at).some((hop) => hop.detached));
  const parents = waiting.flatMap(({ leaseId }) => fleet.get("lease", leaseId) ?? []);
  if (quota.window === null && parents.some((parent) => binds(quota, parent.route, parent.group))) return 0;
  const claimOf = (waiter?: WaiterRow) =>
    waiter?.claim?.allowances.find((each) => each.meter === meterOf(quota) && each.key === key);
  const { priority = 0, waiter: own } = asking;
  const ahead = [...fleet.rows("waiter")].filter(({ terms: { priority: other = 0 }, arrival }) =>
    other === priority ? !own || !claimOf(own) || arrival < own.arrival : other > priority,
  );
  return sum(ahead.map((waiter) => (claimOf(waiter)?.millionths ?? 0) / 1e6));
}

export function lacksRoom(fleet: Fleet, quota: QuotaRow, agent: AgentRow, route: Route, asking: Asking): boolean {
  const [key, cost] = [keyOf(quota, agent.name, agent.group, route, asking), costOf(quota, route)];
  return (
    cost <= quota.limit && usedIn(fleet, quota, key) + keptIn(fleet, quota, key, route, asking) + cost > quota.limit
  );
}
