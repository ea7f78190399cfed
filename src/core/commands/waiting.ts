import type { Bucket } from "../fleet/buckets.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Awakening } from "../fleet/queue.js";
import type { Refusal } from "../fleet/refused.js";
import type { WaiterRow } from "../fleet/rows.js";
import { Heap } from "../heap.js";
import { select } from "../routing/decide.js";
import { passes } from "../routing/gates.js";
import { inquire } from "../routing/inquiry.js";
import { lacksOnlySlot, refuse } from "../routing/refusal.js";
import { mayWait, recordRefusal } from "./admission.js";
import { grant } from "./grant.js";
import { dropWaiter, verdictOf } from "./task-state.js";

/** Up to this many changed agents, asking each is cheaper than searching the fleet for a bucket that none fits. */
const FEW_AGENTS = 8;

export function enqueue(
  draft: Draft,
  waiter: Pick<WaiterRow, "id" | "route" | "terms" | "ttl" | "calls">,
  maxWait: number,
): void {
  const arrival = draft.next().number;
  const times = { createTime: draft.now, expireTime: draft.now + maxWait, startTime: null };
  draft.put("waiter", { ...waiter, arrival, ...times, deadlock: null });
}

function placeFirst(draft: Draft, bucket: Bucket, { agents, untried }: Awakening): boolean {
  const waiter = bucket.waiters.first;
  if (!waiter) return false;
  const inquiry = inquire(draft.fleet, waiter.route);
  const askEach = !untried.has(bucket) && agents.length <= FEW_AGENTS;
  const selection = askEach && !agents.some((agent) => passes(agent, inquiry)) ? undefined : select(inquiry);
  if (!selection) {
    // So that releases stop visiting a bucket that none of them can help.
    const { shape } = draft.fleet;
    if (askEach && bucket.stuck?.shape !== shape) bucket.stuck = { shape, isSo: !lacksOnlySlot(inquiry) };
    return false;
  }
  draft.remove("waiter", waiter.id);
  grant(draft, selection, { ...waiter, requestKey: waiter.id });
  return true;
}

function oldestFirst(a: Bucket, b: Bucket): number {
  return (a.waiters.first?.arrival ?? 0) - (b.waiters.first?.arrival ?? 0);
}

/** Places the oldest waiter that can be placed. A bucket that cannot is dropped: grants only make room scarcer. */
function placeOne(draft: Draft, buckets: Heap<Bucket>, awakening: Awakening): boolean {
  for (let bucket = buckets.takeFirst(); bucket; bucket = buckets.takeFirst()) {
    if (!placeFirst(draft, bucket, awakening)) continue;
    if (bucket.waiters.size > 0) buckets.add(bucket);
    return true;
  }
  return false;
}

function byPriorityAndPrincipal({ buckets, untried }: Awakening): Map<string, Heap<Bucket>>[] {
  const levels = new Map<number, Map<string, Heap<Bucket>>>();
  for (const bucket of untried) buckets.add(bucket);
  for (const bucket of buckets) {
    const level = levels.get(bucket.priority) ?? new Map<string, Heap<Bucket>>();
    const own = level.get(bucket.route.principal) ?? new Heap(oldestFirst);
    own.add(bucket);
    levels.set(bucket.priority, level.set(bucket.route.principal, own));
  }
  return [...levels].sort(([a], [b]) => b - a).map(([, level]) => level);
}

/** A change to any agent can take away the last healthy one, which makes the ejected ones usable. */
function wakeEjected(fleet: Fleet): void {
  if (fleet.ejectedTriedAt === fleet.shape || fleet.queue.waiters.size === 0) return;
  fleet.ejectedTriedAt = fleet.shape;
  for (const name of fleet.scorecards.ejectedAgents()) {
    const agent = fleet.agents.byName.get(name);
    if (agent) fleet.queue.wake(agent);
  }
}

/** Grants to every waiter that recent changes have made room for: by priority, then rotation, then arrival. */
function placeWaiters(draft: Draft): void {
  const { queue } = draft.fleet;
  wakeEjected(draft.fleet);
  const awakening = queue.takeAwakening(draft.fleet.shape);
  if (!awakening) return;
  for (const level of byPriorityAndPrincipal(awakening)) {
    const rotation = [...level].sort(([a], [b]) => queue.turnOf(a) - queue.turnOf(b)).map(([, buckets]) => buckets);
    // A principal that is served rejoins at the back, and the loop reaches it again.
    for (const buckets of rotation) {
      if (awakening.untried.size === 0 && !awakening.agents.some((agent) => agent.open)) return;
      if (placeOne(draft, buckets, awakening)) rotation.push(buckets);
    }
  }
}

/** Ends a wait that the queue has just failed to place. A call learns why by asking again, and a task is told here. */
export function giveUp(draft: Draft, waiter: WaiterRow, known?: Refusal): void {
  const { route, terms } = waiter;
  const refusal = terms.taskId === undefined ? undefined : (known ?? refuse(inquire(draft.fleet, route)));
  if (refusal) recordRefusal(draft, waiter, refusal);
  dropWaiter(draft, waiter, { state: "UNROUTABLE", error: refusal?.reason ?? null }, refusal);
}

/** Call after every change. After an attempt or a delay, a task stays queued only on the terms of a new dispatch. */
export function settleQueue(draft: Draft): void {
  const { fleet } = draft;
  placeWaiters(draft);
  for (const id of draft.requeued.splice(0)) {
    const [task, waiter] = [fleet.tasks.get(id), fleet.queue.waiters.get(id)];
    if (!task || waiter?.startTime !== null) continue;
    const refusal = refuse(inquire(fleet, waiter.route));
    if (mayWait(task, refusal)) draft.put("task", { ...task, ...verdictOf(refusal) });
    else giveUp(draft, waiter, refusal);
  }
}
