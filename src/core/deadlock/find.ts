import type { Fleet } from "../fleet/fleet.js";
import type { Quota } from "../fleet/quota.js";
import type { Route } from "../fleet/rows/request.js";
import type { LeaseRow, WaiterRow } from "../fleet/rows/work.js";
import { quotaText } from "../routing/gate-quota.js";
import { inquire, isVisible } from "../routing/inquiry.js";
import type { Sliced } from "../slices.js";
import { listOf } from "../words.js";
import { knotsAmong, pathWithin } from "./wait-graph.js";
import { MOST_LOOKS, type Wait, Waits } from "./waits.js";

const MOST_NAMED = 8;

/** A wait for a slot on the holder's agent, or for the room that the holder has in a quota. */
interface Link {
  /** Unset where the room is kept for a waiter. */
  readonly holder: LeaseRow | undefined;
  readonly quota: Quota | undefined;
}

interface Deadlock {
  /** Its youngest waiter, and that one's siblings in it: their parent's slot comes free only when they have all ended. */
  readonly waiters: readonly WaiterRow[];
  /** From what the youngest needs round to the lease that waits on it. */
  readonly cycle: readonly Link[];
}

/** A waiter that has none has no siblings. */
function parentOf({ id, route }: WaiterRow): string {
  return route.chain?.at(-1)?.leaseId ?? id;
}

function linksOf(path: readonly Wait[]): Link[] {
  // Between room and whoever has some of it comes their allowance.
  return path.flatMap(({ lease }, at): Link | Link[] => {
    const before = path[at - 1];
    return before?.agent || before?.amounts ? { holder: lease, quota: before.amounts && path[at - 2]?.quota } : [];
  });
}

/** Takes the waits that it ends out of the graph. */
function untie(knot: ReadonlySet<Wait>): Deadlock {
  const waits = [...knot].filter((wait): wait is Wait & { waiter: WaiterRow } => wait.waiter !== undefined);
  const youngest = waits.reduce((a, b) => (b.waiter.arrival > a.waiter.arrival ? b : a));
  const siblings = waits.filter(({ waiter }) => parentOf(waiter) === parentOf(youngest.waiter));
  const [request] = youngest.waitsOn;
  const cycle = linksOf(pathWithin(knot, request as Wait, youngest));
  for (const { waitsOn } of siblings) waitsOn.clear();
  return { waiters: siblings.map(({ waiter }) => waiter), cycle };
}

/** The waits that can only end each other. */
export function* findDeadlocks(fleet: Fleet, now: number): Sliced<Deadlock[]> {
  const waits = yield* new Waits(fleet).build(now);
  const deadlocks: Deadlock[] = [];
  // What one parent gives back may be too little for a large cost, and the next must not wait for another check.
  for (let looks = 0; looks <= MOST_LOOKS; looks += waits.length) {
    const knots = yield* knotsAmong(waits);
    if (knots.length === 0) break;
    for (const knot of knots) {
      deadlocks.push(untie(knot));
      yield;
    }
  }
  return deadlocks;
}

/** The owners of the tasks above read a reason too. One whose lease has ended may have been restricted. */
function hasRestrictedReader({ leases }: Fleet, { restricted, chain = [] }: Route): boolean {
  const above = chain.filter(({ taskId }) => taskId !== undefined).map(({ leaseId }) => leases.get(leaseId));
  return restricted === true || above.some((lease) => !lease || lease.route.restricted);
}

function remedyFor(cycle: readonly Link[]): string {
  const remedies = [
    ...(cycle.some(({ quota }) => quota) ? ["raise the quota's limit, leave the parents out of it"] : []),
    ...(cycle.some(({ quota }) => !quota) ? ["give one of them more slots or instances"] : []),
  ].join(", ");
  return `${remedies.charAt(0).toUpperCase()}${remedies.slice(1)}, or hand the work off`;
}

/** Names the cycle, as far as all who can read the reason may know of it. */
export function deadlockReason(fleet: Fleet, { route }: WaiterRow, cycle: readonly Link[]): string {
  const restricted = hasRestrictedReader(fleet, route) || undefined;
  const inquiry = inquire(fleet, { ...route, restricted });
  const isKnown = (group: string): boolean => group === route.chain?.at(-1)?.group || isVisible(group, inquiry);
  // The first is what this work itself lacks. A later quota may be another principal's, or a hidden group's.
  const isNamed = (quota: Quota, holder: LeaseRow | undefined, at: number): boolean =>
    !restricted ||
    (inquiry.quotas.includes(quota) &&
      (at === 0 || quota.row.groups.length === 0 || (!!holder && isKnown(holder.group))));
  const steps = cycle.map(({ holder, quota }, at) => {
    const room = quota && `room in ${isNamed(quota, holder, at) ? quotaText(quota) : "another quota"}`;
    if (!holder) return `${room}, which is kept for${at < cycle.length - 1 ? " work that waits for" : ""}`;
    const agent = isKnown(holder.group) ? holder.agent : "another agent";
    return `${room ? `${room}, held` : "a slot"} on ${agent}, whose work waits for`;
  });
  if (steps.length > MOST_NAMED)
    steps.splice(MOST_NAMED - 1, steps.length - MOST_NAMED, "other agents, whose work waits for");
  return `deadlock: ${listOf(route.requirements)} waits for ${steps.join(" ")} this. ${remedyFor(cycle)}`;
}
