// Which waits can only end each other, worked out from the rows alone.
import type { Fleet } from "../../src/core/fleet/fleet.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { QuotaRow } from "../../src/core/fleet/rows/policy.js";
import type { Route, Terms } from "../../src/core/fleet/rows/request.js";
import type { WaiterRow } from "../../src/core/fleet/rows/work.js";
import { considered, obstacles, usedSlots } from "./reference.js";
import { binds, costOf, keyOf } from "./reference-quotas.js";

const SOON = ["STREAM_CLOSED", "CAPABILITY_DOWN", "EJECTED", "AT_CAPACITY", "OVER_QUOTA", "TIER_NOT_REACHED"];

interface Placed {
  readonly route: Route;
  readonly terms: Terms;
  readonly agent: string;
  readonly group: string;
}

const covers = (quota: QuotaRow, { route, group }: Placed) => binds(quota, route, group);
const costIn = (quota: QuotaRow, { route }: Placed) => costOf(quota, route);
const keyIn = (quota: QuotaRow, { route, terms, agent, group }: Placed) => keyOf(quota, agent, group, route, terms);

function waitingOn({ chain = [] }: Route): string[] {
  return chain.filter((_, at) => !chain.slice(at).some((hop) => hop.detached)).map((hop) => hop.leaseId);
}

/** Undefined if the agent would not take the work even with nothing else running. */
function isBlockedOn(fleet: Fleet, agent: AgentRow, waiter: WaiterRow, stuck: WaiterRow[]) {
  const { route, terms } = waiter;
  const blocked = stuck.flatMap((each) => waitingOn(each.route));
  const work = { route, terms, agent: agent.name, group: agent.group };
  const quotas = [...fleet.rows("quota")].filter((quota) => covers(quota, work));
  const passes = (kind: string) => SOON.includes(kind) && !(kind === "EJECTED" && route.avoided);
  if (!obstacles(fleet, agent, route).every(passes) || quotas.some((quota) => costIn(quota, work) > quota.limit))
    return undefined;
  const leases = [...fleet.rows("lease")];
  const lacksSlot =
    usedSlots(fleet, agent) >= agent.capacity &&
    leases.every((lease) => lease.agent !== agent.name || blocked.includes(lease.id));
  const holders = (quota: QuotaRow) => (quota.window === null ? leases.filter((lease) => covers(quota, lease)) : []);
  const heldIn = (quota: QuotaRow) =>
    holders(quota)
      .filter((lease) => blocked.includes(lease.id) && keyIn(quota, lease) === keyIn(quota, work))
      .reduce((sum, lease) => sum + costIn(quota, lease), 0);
  // All have one priority here, so a claim gives way only to an older one.
  const claimIn = (quota: QuotaRow, { claim }: WaiterRow) =>
    claim?.allowances.find(({ meter, key }) => meter.startsWith(`${quota.name}\t`) && key === keyIn(quota, work));
  const keptIn = (quota: QuotaRow) =>
    holders(quota).some((lease) => waitingOn(route).includes(lease.id))
      ? 0
      : stuck
          .filter((other) => !claimIn(quota, waiter) || other.arrival < waiter.arrival)
          .reduce((sum, other) => sum + (claimIn(quota, other)?.millionths ?? 0) / 1e6, 0);
  return lacksSlot || quotas.some((quota) => heldIn(quota) + keptIn(quota) + costIn(quota, work) > quota.limit);
}

/** Starts from all the waiters that a parent waits on or that claim room, and strikes out those that something else can end. */
export function stuckWaiters(fleet: Fleet, ended: readonly string[] = []): string[] {
  let stuck = [...fleet.rows("waiter")].filter(
    ({ id, route, startTime, deadlock, claim }) =>
      startTime === null && deadlock === null && (waitingOn(route).length > 0 || claim) && !ended.includes(id),
  );
  for (let count = Infinity; stuck.length < count; ) {
    count = stuck.length;
    stuck = stuck.filter((waiter) => {
      const takers = considered(fleet, waiter.route).flatMap((agent) => isBlockedOn(fleet, agent, waiter, stuck) ?? []);
      return takers.length > 0 && takers.every(Boolean);
    });
  }
  return stuck.map(({ id }) => id);
}
