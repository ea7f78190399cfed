import type { Change } from "../core/fleet/rows/tables.js";
import { Multimap } from "../core/multimap.js";
import { NamespaceDeleted, Rejection } from "../core/rejection.js";
import type { Context } from "./context.js";
import type { Call } from "./service.js";

export interface News {
  /** The latest committed change to each row, by any replica. */
  readonly changes: readonly Change[];
  /** Changes may be missing: the namespace was loaded again, or the call fell behind. */
  readonly reloaded: boolean;
}

/** One call's watch on some topics. Start it before reading the present state, so that nothing falls in between. */
export interface Watch {
  /** Resolves with what has gathered: at once, or when there is news, the time is up, or the call has to end. Rejects if the namespace was deleted. */
  next(millis: number): Promise<News>;
  /** Ends a `next` that is waiting. */
  wake(): void;
  /** Throws if the call was cancelled or the replica is shutting down. */
  checkOpen(): void;
  end(): void;
}

/** A call that is held up, as by a client that does not read, forgets changes past this many, and reads again instead. */
const MOST_CHANGES_BEHIND = 256;
const HELD_UP_MS = 1_000;

type Listener = (change: Change | "reloaded" | "deleted" | "stop") => void;

/** Lets calls wait for changes to the rows that `topicOf` files under their topic. */
export function watchChanges(
  { engine, stopping }: Context,
  topicOf: (change: Change) => string | null | undefined,
): (call: Call, ...topics: string[]) => Watch {
  const byTopic = new Multimap<string, Listener>();
  const byNamespace = new Multimap<string, Listener>();

  engine.events.on("changed", (namespace, changes) => {
    if (byNamespace.get(namespace).size === 0) return;
    if (!changes) for (const hear of byNamespace.get(namespace)) hear("reloaded");
    for (const change of changes ?? []) {
      const topic = topicOf(change);
      if (topic) for (const hear of byTopic.get(`${namespace}\n${topic}`)) hear(change);
    }
  });
  engine.events.on("deleted", (namespace) => {
    for (const hear of byNamespace.get(namespace)) hear("deleted");
  });
  stopping.addEventListener("abort", () => {
    for (const namespace of byNamespace.keys()) for (const hear of byNamespace.get(namespace)) hear("stop");
  });

  return ({ namespace, exchange }, ...topics) => {
    exchange.reserveWait();
    const changes = new Map<string, Change>();
    let reloaded = false;
    let deleted = false;
    let askedAt = performance.now();
    let resume: (() => void) | undefined;
    const hear: Listener = (change) => {
      if (change === "reloaded") reloaded = true;
      else if (change === "deleted") deleted = true;
      else if (change !== "stop") changes.set(`${change.table} ${change.key}`, change);
      if (!resume && changes.size > MOST_CHANGES_BEHIND && performance.now() - askedAt > HELD_UP_MS) {
        changes.clear();
        reloaded = true;
      }
      resume?.();
    };
    for (const topic of topics) byTopic.add(`${namespace}\n${topic}`, hear);
    byNamespace.add(namespace, hear);
    const unfollow = engine.follow(namespace);

    return {
      async next(millis) {
        exchange.park();
        if (changes.size === 0 && !reloaded && !deleted && !exchange.cancelled && !stopping.aborted) {
          const stop = (): void => hear("stop");
          const timer = setTimeout(stop, millis);
          exchange.signal.addEventListener("abort", stop);
          await new Promise<void>((resolve) => {
            resume = resolve;
          });
          exchange.signal.removeEventListener("abort", stop);
          clearTimeout(timer);
          resume = undefined;
        }
        if (deleted) throw new NamespaceDeleted(namespace);
        askedAt = performance.now();
        const news = { changes: [...changes.values()], reloaded };
        changes.clear();
        reloaded = false;
        return news;
      },
      wake: () => resume?.(),
      checkOpen() {
        if (exchange.cancelled) throw new Rejection("CALL_CANCELLED", "the call was cancelled");
        if (stopping.aborted)
          throw new Rejection(
            "SHUTTING_DOWN",
            "this replica is shutting down; retry with the same request_id, on another if you can",
          );
      },
      end() {
        for (const topic of topics) byTopic.delete(`${namespace}\n${topic}`, hear);
        byNamespace.delete(namespace, hear);
        unfollow();
      },
    };
  };
}
