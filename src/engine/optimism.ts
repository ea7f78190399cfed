// While one replica is a namespace's only writer, it already knows what taking the lock would tell it. So it decides
// first, and the commit function checks under the lock all that it took to be so: one round trip, not two.
import type { Draft } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows/tables.js";
import type { Commit, Head } from "../store/store.js";
import type { Memory } from "./memory.js";
import type { Replica } from "./replica.js";

/** For this long after another writer was seen, turns take the lock before they decide. */
const CONTENDED_MS = 2_000;
/** How far the database's clock may be behind the turn's time, and ahead of it, when the turn is stored. */
const MOST_EARLY_MS = 100;
const MOST_DELAY_MS = 1_000;
/** A TTL counts from the turn's time, so a late commit may use up no more than this share of it. */
const DELAY_SHARE = 0.1;

/** The clock for an optimistic turn on top of `head`. Undefined if the turn has to take the lock. */
export function optimisticClock({ clock, databaseClock }: Replica, memory: Memory, head: Head): number | undefined {
  const estimate = databaseClock.atLatest();
  if (estimate === undefined || memory.hadOutage || clock.now() - memory.contendedAt < CONTENDED_MS) return undefined;
  // Any replica may move a heartbeat without a new revision, so only the lock's holder can call one overdue.
  const heartbeatsDue = head.heartbeatDueTime <= Math.max(estimate, head.turnTime);
  return heartbeatsDue || head.turnTime > estimate + MOST_EARLY_MS ? undefined : estimate;
}

/** When an optimistic turn may be stored: so that nothing ends early, or is born half used. */
export function windowOf({ now, heartbeats }: Draft, head: Head, changes: readonly Change[]): Commit["window"] {
  let notAfter = now + MOST_DELAY_MS;
  for (const { table, before, row } of changes) {
    if (table !== "lease" || !row || row.expireTime === before?.expireTime) continue;
    notAfter = Math.min(notAfter, now + row.ttl * DELAY_SHARE);
  }
  for (const [, row] of heartbeats) if (row) notAfter = Math.min(notAfter, now + (row.expireTime - now) * DELAY_SHARE);
  return { notBefore: head.dueTime <= now ? now : now - MOST_EARLY_MS, notAfter };
}
