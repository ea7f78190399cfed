import { stepThrough } from "../budget.js";
import { deadlockReason, findDeadlocks } from "../deadlock/find.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Refusal } from "../fleet/refused.js";
import type { Sliced } from "../slices.js";
import { giveUp } from "./waiting.js";

/** A look takes time in proportion to the delegated waiters, so it is taken now and then, not at each new wait. */
const CHECK_INTERVAL = 1_500;

export function deadlockRefusal(reason: string): Refusal {
  return { outcome: "UNROUTABLE", retryable: false, reason, awaitedGroup: undefined, deadlock: true };
}

/** Every replica looks at the same times. Infinity while no parent waits. */
export function nextDeadlockCheck(fleet: Fleet, now: number): number {
  return fleet.queue.awaited.size === 0 ? Infinity : now - (now % CHECK_INTERVAL) + CHECK_INTERVAL;
}

export function isTimeToFindDeadlocks(fleet: Fleet, now: number): boolean {
  return fleet.queue.awaited.size > 0 && now >= fleet.deadlockCheckTime;
}

/** Returns false if there were too many for one turn. The look does not count against the budget: it cannot stop halfway. */
export function* breakDeadlocks(draft: Draft): Sliced<boolean> {
  const { fleet, now } = draft;
  const budget = draft.budget();
  for (const { waiters, cycle } of yield* findDeadlocks(fleet, now)) {
    const ended = yield* stepThrough(budget, waiters, (waiter) => {
      const reason = deadlockReason(fleet, waiter, cycle);
      // A call that found its waiter gone would only queue again.
      if (waiter.calls.length > 0) draft.put("waiter", { ...waiter, deadlock: reason, claim: null });
      else giveUp(draft, waiter, deadlockRefusal(reason));
    });
    if (!ended) return false;
  }
  fleet.deadlockCheckTime = nextDeadlockCheck(fleet, now);
  return true;
}
