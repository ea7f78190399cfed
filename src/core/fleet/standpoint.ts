import { coversWork } from "./coverage.js";
import type { Fleet } from "./fleet.js";
import type { Preference } from "./preference.js";
import type { Profile } from "./queue.js";
import type { Quota } from "./quota.js";
import type { Route, Terms } from "./rows/request.js";
import type { WaiterRow } from "./rows/work.js";

/** What a decision reads of the work beyond its route. */
export interface Standpoint extends Pick<Terms, "labels" | "priority"> {
  /** How long it has waited, if it can wait longer. */
  readonly waited?: number | undefined;
  /** Its place in the queue, if it has one. */
  readonly waiter?: WaiterRow;
}

/** For work in the queue. */
export function standpointOf(waiter: WaiterRow, now: number): Standpoint {
  const { terms, createTime, expireTime } = waiter;
  return {
    labels: terms.labels,
    priority: terms.priority,
    waiter,
    waited: now < expireTime ? Math.max(0, now - createTime) : undefined,
  };
}

/** For work that has just come. */
export function standpointOfNew({ labels, priority }: Pick<Terms, "labels" | "priority">, maxWait: number): Standpoint {
  return { labels, priority, waited: maxWait > 0 ? 0 : undefined };
}

/** Whether a parent waits for the work. */
export function isAwaited({ chain }: Route): boolean {
  return chain !== undefined && chain.at(-1)?.detached === undefined;
}

/** Whether a lease that waits for the work holds some of the quota. */
export function isHeldAbove(quota: Quota, { chain }: Route, { leases }: Pick<Fleet, "leases">): boolean {
  if (!chain || quota.row.window !== null) return false;
  return chain.slice(chain.findLastIndex((hop) => hop.detached) + 1).some(({ leaseId }) => {
    const lease = leases.get(leaseId);
    return lease !== undefined && quota.covers(lease.group) && coversWork(quota.row, lease.route);
  });
}

/** What quotas and a preference tell apart in work that has one signature. Costs within the limits are not among that. */
export function profileOf(
  fleet: Pick<Fleet, "leases">,
  route: Route,
  standpoint: Standpoint,
  quotas: readonly Quota[],
  preference: Preference | undefined,
): string {
  const parts: unknown[] = quotas.length > 0 ? [isAwaited(route)] : [];
  for (const quota of quotas) {
    if (quota.row.per === "LABEL") parts.push(quota.keyOf(route, standpoint, "", ""));
    if (isHeldAbove(quota, route, fleet)) parts.push([quota.name]);
    if (quota.costOf(route) > quota.limit) parts.push([quota.name, quota.costOf(route)]);
  }
  const stage = preference?.spillWaits.findIndex((wait) => (standpoint.waited ?? Infinity) < wait) ?? -1;
  if (stage >= 0) parts.push({ stage, preferred: route.preferred, avoided: route.avoided });
  return parts.length > 0 ? JSON.stringify(parts) : "";
}

export function profileOfWaiter(
  fleet: Pick<Fleet, "quotas" | "preferences" | "leases">,
  waiter: WaiterRow,
  now: number,
): Profile {
  const { route, createTime, expireTime } = waiter;
  const [covering, preference, standpoint] = [
    fleet.quotas.covering(route),
    fleet.preferences.applyingTo(route),
    standpointOf(waiter, now),
  ];
  const nextWait = preference?.spillWaits.find((wait) => (standpoint.waited ?? Infinity) < wait);
  return {
    key: profileOf(fleet, route, standpoint, covering, preference),
    hasCost: covering.some(({ row }) => row.unit !== null),
    spillTime: nextWait === undefined ? Infinity : Math.min(createTime + nextWait, expireTime),
  };
}
