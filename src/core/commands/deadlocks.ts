import { deadlockReason, findDeadlocks } from "../deadlock/find.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Refusal } from "../fleet/refused.js";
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

export function breakDeadlocks(draft: Draft): void {
  const { fleet, now } = draft;
  if (fleet.queue.awaited.size === 0 || now < fleet.deadlockCheckTime) return;
  fleet.deadlockCheckTime = nextDeadlockCheck(fleet, now);
  for (const { waiters, cycle } of findDeadlocks(fleet, now)) {
    for (const waiter of waiters) {
      const reason = deadlockReason(fleet, waiter, cycle);
      // A call that found its waiter gone would only queue again.
      if (waiter.calls.length > 0) draft.put("waiter", { ...waiter, deadlock: reason });
      else giveUp(draft, waiter, deadlockRefusal(reason));
    }
  }
}
