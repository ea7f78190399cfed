import { stepThrough } from "../budget.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Refusal } from "../fleet/refused.js";
import type { WaiterRow } from "../fleet/rows/work.js";
import { decide } from "../routing/decide.js";
import type { Sliced } from "../slices.js";
import { mayWait, recordRefusal } from "./admission.js";
import { inquireFor, place, placeWaiters } from "./placing.js";
import { dropWaiter, verdictOf } from "./task-state.js";

export function enqueue(
  draft: Draft,
  waiter: Pick<WaiterRow, "id" | "route" | "terms" | "ttl" | "calls">,
  maxWait: number,
): void {
  const arrival = draft.next().number;
  const times = { createTime: draft.now, expireTime: draft.now + maxWait, startTime: null };
  draft.put("waiter", { ...waiter, arrival, ...times, deadlock: null, claim: null });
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

/** Ends a wait with a refusal. A call learns why by asking again, and a task is told here. */
export function giveUp(draft: Draft, waiter: WaiterRow, refusal: Refusal): void {
  const told = waiter.terms.taskId === undefined ? undefined : refusal;
  if (told) recordRefusal(draft, waiter, told);
  dropWaiter(draft, waiter, { state: "UNROUTABLE", error: told?.reason ?? null }, told);
}

/** The queue has tried only the first of its bucket, and with a smaller cost this one may fit. */
export function endWait(draft: Draft, waiter: WaiterRow): void {
  const decision = waiter.deadlock === null ? decide(inquireFor(draft, waiter)) : undefined;
  if (!decision) draft.remove("waiter", waiter.id);
  else if (decision.outcome === "GRANTED") place(draft, waiter, decision);
  else giveUp(draft, waiter, decision);
}

/** After an attempt or a delay, a task stays queued only on the terms of a new dispatch. */
function admitAgain(draft: Draft, id: string): void {
  const { fleet } = draft;
  draft.requeued.delete(id);
  const [task, waiter] = [fleet.tasks.get(id), fleet.queue.waiters.get(id)];
  if (!task || waiter?.startTime !== null) return;
  const decision = decide(inquireFor(draft, waiter));
  if (decision.outcome === "GRANTED") place(draft, waiter, decision);
  else if (mayWait(task, decision)) draft.put("task", { ...task, ...verdictOf(decision) });
  else giveUp(draft, waiter, decision);
}

/** Whether `settleQueue` has anything to do. Asking costs less than calling it. */
export function isUnsettled({ fleet, requeued, now }: Draft): boolean {
  wakeEjected(fleet);
  return fleet.queue.isAwake(fleet.shape, now) || requeued.size > 0;
}

/** Comes after every change. Until it has returned true no new work may be admitted, or that could overtake a waiter. */
export function* settleQueue(draft: Draft, budget = draft.budget()): Sliced<boolean> {
  const { fleet, requeued } = draft;
  while (isUnsettled(draft)) {
    const settled = fleet.queue.isAwake(fleet.shape, draft.now)
      ? yield* placeWaiters(draft, budget)
      : yield* stepThrough(budget, requeued, (id) => admitAgain(draft, id));
    if (!settled) return false;
  }
  return true;
}
