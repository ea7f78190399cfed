import type { Agent } from "../fleet/agent.js";
import type { Allowance, Reservation } from "../fleet/allowances.js";
import type { Quota } from "../fleet/quota.js";
import type { AllowanceKey } from "../fleet/rows/policy.js";
import { isHeldAbove } from "../fleet/standpoint.js";
import type { Inquiry, Shortfall } from "./inquiry.js";

type Place = Pick<Agent, "name" | "group">;

/** Whether an agent that is alike can have another allowance of the quota. */
export function isOwnAllowance({ row }: Quota, group: string, { fleet }: Inquiry): boolean {
  return row.per === "AGENT" || (row.per === "GROUP" && !fleet.agents.isLarge(group));
}

export function allowanceFor(quota: Quota, agent: Place, { route, standpoint }: Inquiry): AllowanceKey {
  return { meter: quota.meter, key: quota.keyOf(route, standpoint, agent.name, agent.group) };
}

/** The room that is kept for other waiters and that this work must leave to them. */
export function reservationsAhead(
  { reservations }: Allowance,
  quota: Quota,
  { fleet, route, standpoint }: Inquiry,
): readonly Reservation[] {
  if (reservations.length === 0) return reservations;
  // A waiter may be waiting for this work's parent to end, which waits for this work.
  if (isHeldAbove(quota, route, fleet)) return [];
  const { priority = 0, waiter: own } = standpoint;
  const arrival = own && reservations.some(({ waiter }) => waiter.id === own.id) ? own.arrival : Infinity;
  return reservations.filter(({ waiter }) => ((waiter.terms.priority ?? 0) - priority || arrival - waiter.arrival) > 0);
}

/** Undefined if the quota has room for the work on that agent, or does not cover it, or could never have room. */
export function shortfallOf(quota: Quota, agent: Place, inquiry: Inquiry): Shortfall | undefined {
  const { fleet, route } = inquiry;
  if (!quota.covers(agent.group)) return undefined;
  const { key } = allowanceFor(quota, agent, inquiry);
  const [allowance, cost] = [fleet.quotas.allowancesOf(quota).get(key), quota.costOf(route)];
  if (!allowance || cost > quota.limit) return undefined;
  const { used } = allowance;
  const reserved = reservationsAhead(allowance, quota, inquiry).reduce((sum, { millionths }) => sum + millionths, 0);
  const missing = used + reserved + cost - quota.limit;
  if (missing <= 0) return undefined;
  const isOwn = isOwnAllowance(quota, agent.group, inquiry);
  const roomTime = allowance.timeToFree(missing, quota.row.window ?? 0);
  return { meter: quota.meter, key, quota, cost, used, reserved, isOwn, roomTime };
}
