// Decides when each read on screen asks again.
import type { Query } from "@tanstack/preact-query";
import { freshnessOf, type Kind, mayWatch } from "./freshness.js";
import { queries } from "./queries.js";
import type { Session } from "./session.js";
import { createWatcher } from "./watch.js";

const TICK_MS = 200;
/** A read rests this long after an answer, however much changes. */
const REST_MS = 1_000;
/** How often a read asks while nobody tells it of its changes. */
const UNWATCHED_MS = 3_000;
/** A kind with more changes than this in a second costs more to hear of than to ask about, so it is left out for a while. */
const MOST_CHANGES = 200;
const LEFT_OUT_MS = 30_000;

function needsOf({ queryKey }: Query): ReturnType<typeof freshnessOf> {
  return freshnessOf(queryKey[1] as string[]);
}

/** Keeps the reads fresh until the function that it returns is called. A hidden tab asks nothing and holds no stream. */
export function keepFresh(session: Session): () => void {
  const cache = queries.getQueryCache();
  const stale = new WeakSet<Query>();
  const changes = new Map<Kind, { count: number; since: number; isNew: boolean }>();
  const leftOutUntil = new Map<Kind, number>();
  const shown = (): Query[] => (document.hidden ? [] : cache.findAll({ type: "active" }));

  function onChange(kind: Kind): void {
    const now = Date.now();
    const before = changes.get(kind);
    const { count, since } = before && now - before.since < 1_000 ? before : { count: 0, since: now };
    changes.set(kind, { count: count + 1, since, isNew: true });
    if (count >= MOST_CHANGES) leftOutUntil.set(kind, now + LEFT_OUT_MS);
  }

  function onGap(): void {
    for (const query of shown()) if (needsOf(query).kinds.length > 0) stale.add(query);
  }

  const watcher = createWatcher(session.api, session.namespace, onChange, onGap);

  function follow(): void {
    const kinds = [...new Set(shown().flatMap((query) => needsOf(query).kinds))];
    watcher.follow(kinds.filter((kind) => mayWatch(session, kind) && !leftOutUntil.has(kind)).sort());
  }

  function tick(): void {
    const now = Date.now();
    for (const [kind, until] of leftOutUntil) {
      if (until > now) continue;
      leftOutUntil.delete(kind);
      onChange(kind);
    }
    follow();
    for (const query of shown()) {
      const { kinds, everyMs } = needsOf(query);
      if (kinds.some((kind) => changes.get(kind)?.isNew)) stale.add(query);
      // An answer on its way may be from before the change, so the read stays stale until that has come.
      if (query.state.fetchStatus !== "idle") continue;
      const age = now - Math.max(query.state.dataUpdatedAt, query.state.errorUpdatedAt);
      const longest = kinds.every(watcher.hears) ? everyMs : Math.min(everyMs, UNWATCHED_MS);
      if (age < (stale.has(query) ? REST_MS : longest)) continue;
      stale.delete(query);
      void queries.refetchQueries({ predicate: (it) => it === query });
    }
    for (const change of changes.values()) change.isNew = false;
  }

  const timer = setInterval(tick, TICK_MS);
  // A new read's kinds are added at once, before the cursor can pass a change that the read does not show.
  const unsubscribe = cache.subscribe(
    ({ type }) => (type === "observerAdded" || type === "observerOptionsUpdated") && follow(),
  );
  document.addEventListener("visibilitychange", tick);
  return () => {
    clearInterval(timer);
    unsubscribe();
    document.removeEventListener("visibilitychange", tick);
    watcher.follow([]);
  };
}
