import type { Fleet } from "../../core/fleet/fleet.js";
import { inquire } from "../../core/routing/inquiry.js";
import { refuse } from "../../core/routing/refusal.js";
import type { Turns } from "../../turn/turns.js";
import { ifPrompt } from "./patience.js";

/** How long one namespace's buckets may hold the thread. The largest go first. */
const ATTRIBUTION_MS = 50;

export interface GroupCensus {
  readonly namespace: string;
  readonly group: string;
  slots: number;
  inUse: number;
  queued: number;
}

export interface NamespaceCensus {
  readonly namespace: string;
  readonly depth: number;
  readonly oldestSeconds: number;
  readonly groups: ReadonlyMap<string, GroupCensus>;
}

function countSlots(namespace: string, fleet: Fleet): Map<string, GroupCensus> {
  const groups = new Map<string, GroupCensus>();
  for (const [group, pool] of fleet.agents.byGroup) {
    const census = { namespace, group, slots: 0, inUse: 0, queued: 0 };
    for (const agent of pool.agents) {
      if (agent.online && !agent.disabled && !agent.draining) census.slots += agent.capacity;
      census.inUse += agent.activeLeases;
    }
    groups.set(group, census);
  }
  return groups;
}

function count(namespace: string, fleet: Fleet, now: number): NamespaceCensus {
  const groups = countSlots(namespace, fleet);
  const buckets = [...fleet.queue.buckets.all()].sort((a, b) => b.waiters.size - a.waiters.size);
  const deadline = performance.now() + ATTRIBUTION_MS;
  let oldest = now;
  for (const { route, waiters } of buckets) {
    oldest = Math.min(oldest, waiters.first?.createTime ?? now);
    if (performance.now() > deadline) continue;
    const awaited = groups.get(refuse(inquire(fleet, route)).awaitedGroup ?? "");
    if (awaited) awaited.queued += waiters.size;
  }
  return { namespace, depth: fleet.queue.waiters.size, oldestSeconds: (now - oldest) / 1000, groups };
}

/** Counts every namespace in memory. None while the database is away, when memory may be far behind. */
export async function takeCensus(turns: Turns): Promise<NamespaceCensus[]> {
  const counted = (turns.ready ? turns.loaded : []).map(async (namespace) => {
    const glimpse = turns.peek(namespace);
    if (glimpse?.queue.waiters.size === 0) return count(namespace, glimpse, 0);
    // Refusals are kept for later decisions, so they may be worked out only between turns.
    return ifPrompt(turns.read(namespace, (fleet, now) => count(namespace, fleet, now)));
  });
  return (await Promise.all(counted)).filter((census) => census !== undefined);
}
