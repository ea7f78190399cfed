import { type Budget, stepThrough } from "../budget.js";
import type { Agent } from "../fleet/agent.js";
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
import { forEachOf, type Sliced } from "../slices.js";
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

/** With `agents`, no other can serve the bucket. */
function placeFirst(draft: Draft, bucket: Bucket, agents: readonly Agent[] | undefined): boolean {
  const waiter = bucket.waiters.first;
  if (!waiter) return false;
  const inquiry = inquire(draft.fleet, waiter.route);
  const askEach = agents !== undefined && agents.length <= FEW_AGENTS;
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

function* byPriorityAndPrincipal({ buckets, untried }: Awakening): Sliced<Map<string, Heap<Bucket>>[]> {
  const levels = new Map<number, Map<string, Heap<Bucket>>>();
  yield* forEachOf(untried, (bucket) => buckets.add(bucket));
  yield* forEachOf(buckets, (bucket) => {
    const level = levels.get(bucket.priority) ?? new Map<string, Heap<Bucket>>();
    const own = level.get(bucket.route.principal) ?? new Heap(oldestFirst);
    own.add(bucket);
    levels.set(bucket.priority, level.set(bucket.route.principal, own));
  });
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

/** Grants to the waiters that there is room for: by priority, then rotation, then arrival. Returns whether it tried all. */
function* placeWaiters(draft: Draft, awakening: Awakening, budget: Budget): Sliced<boolean> {
  const { queue } = draft.fleet;
  const { buckets, untried } = awakening;
  const agents = [...awakening.agents];
  for (const level of yield* byPriorityAndPrincipal(awakening)) {
    const rotation = [...level].map(([principal, own]) => ({ own, turn: queue.turnOf(principal) }));
    for (const entry of rotation.sort((a, b) => a.turn - b.turn)) {
      const { own } = entry;
      for (let placed = false; !placed && own.size > 0; yield) {
        // Grants only make room scarcer, so neither a full agent nor a bucket that failed is looked at again.
        while (agents.at(-1)?.open === false) agents.pop();
        if (untried.size === 0 && agents.length === 0) return true;
        if (!budget.allowsStep()) return false;
        const bucket = own.takeFirst() as Bucket;
        placed = placeFirst(draft, bucket, untried.has(bucket) ? undefined : agents);
        if (placed && bucket.waiters.size > 0) own.add(bucket);
        else for (const left of [buckets, untried]) left.delete(bucket);
        // A principal that is served rejoins at the back, and the loop reaches it again.
        if (placed) rotation.push(entry);
      }
    }
  }
  return true;
}

/** Ends a wait that the queue has just failed to place. A call learns why by asking again, and a task is told here. */
export function giveUp(draft: Draft, waiter: WaiterRow, known?: Refusal): void {
  const { route, terms } = waiter;
  const refusal = terms.taskId === undefined ? undefined : (known ?? refuse(inquire(draft.fleet, route)));
  if (refusal) recordRefusal(draft, waiter, refusal);
  dropWaiter(draft, waiter, { state: "UNROUTABLE", error: refusal?.reason ?? null }, refusal);
}

/** After an attempt or a delay, a task stays queued only on the terms of a new dispatch. */
function admitAgain(draft: Draft, id: string): void {
  const { fleet } = draft;
  draft.requeued.delete(id);
  const [task, waiter] = [fleet.tasks.get(id), fleet.queue.waiters.get(id)];
  if (!task || waiter?.startTime !== null) return;
  const refusal = refuse(inquire(fleet, waiter.route));
  if (mayWait(task, refusal)) draft.put("task", { ...task, ...verdictOf(refusal) });
  else giveUp(draft, waiter, refusal);
}

/** Whether `settleQueue` has anything to do. Asking costs less than calling it. */
export function isUnsettled({ fleet, requeued }: Draft): boolean {
  wakeEjected(fleet);
  return fleet.queue.isAwake || requeued.size > 0;
}

/** Comes after every change. Until it has returned true no new work may be admitted, or that could overtake a waiter. */
export function* settleQueue(draft: Draft, budget = draft.budget()): Sliced<boolean> {
  const { fleet, requeued } = draft;
  const { queue } = fleet;
  if (!isUnsettled(draft)) return true;
  if (queue.isAwake) {
    const awakening = yield* queue.takeAwakening(fleet.shape);
    queue.unfinished = awakening;
    if (!(yield* placeWaiters(draft, awakening, budget))) return false;
    queue.unfinished = undefined;
  }
  return yield* stepThrough(budget, requeued, (id) => admitAgain(draft, id));
}
