import type { LeaseRow } from "../../core/fleet/rows.js";
import { Multimap } from "../../core/multimap.js";
import type { Context } from "../context.js";
import type { Exchange } from "../endpoint.js";

/** One call's watch on its waiter. */
export interface Wait {
  /**
   * Resolves when the waiter has left the queue (with its lease, if it got one), the time is up, the call is cancelled
   * or the replica is stopping.
   */
  next(millis: number): Promise<LeaseRow | undefined>;
  end(): void;
}

type Wake = (lease?: LeaseRow) => void;

/** Tells waiting calls what any replica has committed about their waiters. */
export function watchWaiters({
  turns,
  stopping,
}: Context): (namespace: string, requestKey: string, exchange: Exchange) => Wait {
  const byKey = new Multimap<string, Wake>();
  const byNamespace = new Multimap<string, Wake>();

  turns.events.on("changed", (namespace, changes) => {
    if (byNamespace.get(namespace).size === 0) return;
    if (!changes) for (const wake of byNamespace.get(namespace)) wake();
    for (const { table, key, row } of changes ?? []) {
      if (table === "waiter" && !row) for (const wake of byKey.get(key)) wake();
      if (table === "lease" && row?.requestKey) for (const wake of byKey.get(row.requestKey)) wake(row);
    }
  });
  stopping.addEventListener("abort", () => {
    for (const namespace of byNamespace.keys()) for (const wake of byNamespace.get(namespace)) wake();
  });

  return (namespace, requestKey, exchange) => {
    let woken = false;
    let granted: LeaseRow | undefined;
    let resume: (() => void) | undefined;
    const wake: Wake = (lease) => {
      [woken, granted] = [true, lease ?? granted];
      resume?.();
    };
    byKey.add(requestKey, wake);
    byNamespace.add(namespace, wake);
    const unfollow = turns.follow(namespace);

    return {
      async next(millis) {
        if (!woken && !exchange.cancelled && !stopping.aborted) {
          const stop = (): void => wake();
          const timer = setTimeout(stop, millis);
          exchange.signal.addEventListener("abort", stop);
          await new Promise<void>((resolve) => {
            resume = resolve;
          });
          exchange.signal.removeEventListener("abort", stop);
          clearTimeout(timer);
        }
        const lease = granted;
        [woken, granted] = [false, undefined];
        return lease;
      },
      end() {
        byKey.delete(requestKey, wake);
        byNamespace.delete(namespace, wake);
        unfollow();
      },
    };
  };
}
