import type { Fleet } from "../../core/fleet/fleet.js";
import { inquire } from "../../core/routing/inquiry.js";
import { refuse } from "../../core/routing/refusal.js";
import type { Engine } from "../../engine/engine.js";
import type { Labels } from "./label-limit.js";
import { ifPrompt } from "./patience.js";

/** How long one namespace's buckets may hold the thread. The largest go first. */
const ATTRIBUTION_MS = 50;

export interface GroupCensus {
  readonly labels: Labels;
  acceptsTasks: boolean;
  slots: number;
  inUse: number;
  queued: number;
  ejections: number;
  streamClosed: number;
  stuck: number;
}

export interface NamespaceCensus {
  readonly labels: Labels;
  readonly depth: number;
  readonly delayed: number;
  readonly oldestSeconds: number;
  readonly groups: ReadonlyMap<string, GroupCensus>;
}

/** A task that waits for its start time or a backoff asks for no slot yet. */
function depthOf({ queue }: Fleet): number {
  return queue.waiters.size - queue.delayed.size;
}

function countGroups(namespace: string, fleet: Fleet): Map<string, GroupCensus> {
  const groups = new Map<string, GroupCensus>();
  for (const [group, pool] of fleet.agents.byGroup) {
    const census = {
      labels: { namespace, group },
      acceptsTasks: false,
      slots: 0,
      inUse: 0,
      queued: 0,
      ejections: 0,
      streamClosed: 0,
      stuck: 0,
    };
    for (const agent of pool.agents) {
      if (agent.online && !agent.disabled && !agent.draining) census.slots += agent.capacity;
      census.inUse += agent.activeLeases;
      census.acceptsTasks ||= agent.row.acceptsTasks;
      if (agent.online && agent.row.streamClosed) census.streamClosed++;
      if (agent.online && agent.row.stuckHandlers > 0) census.stuck++;
    }
    groups.set(group, census);
  }
  for (const { group } of fleet.scorecards.ejections.values()) {
    const census = groups.get(group);
    if (census) census.ejections++;
  }
  return groups;
}

function count(namespace: string, fleet: Fleet, now: number): NamespaceCensus {
  const groups = countGroups(namespace, fleet);
  const buckets = [...fleet.queue.buckets.all()].sort((a, b) => b.waiters.size - a.waiters.size);
  const deadline = performance.now() + ATTRIBUTION_MS;
  for (const { route, waiters } of buckets) {
    if (performance.now() > deadline) break;
    const awaited = groups.get(refuse(inquire(fleet, route)).awaitedGroup ?? "");
    if (awaited) awaited.queued += waiters.size;
  }
  // A task keeps its place in the queue between attempts, so the first of a bucket need not have waited longest.
  let oldest = now;
  for (const { startTime, createTime } of fleet.queue.waiters.values())
    if (startTime === null) oldest = Math.min(oldest, createTime);
  return {
    labels: { namespace },
    depth: depthOf(fleet),
    delayed: fleet.queue.delayed.size,
    oldestSeconds: (now - oldest) / 1000,
    groups,
  };
}

/** Counts every namespace in memory. None while the database is away, when memory may be far behind. */
export async function takeCensus(engine: Engine): Promise<NamespaceCensus[]> {
  const counted = (engine.ready ? engine.loaded : []).map(async (namespace) => {
    const glimpse = engine.peek(namespace);
    if (glimpse && depthOf(glimpse) === 0) return count(namespace, glimpse, 0);
    // Refusals are kept for later decisions, so they may be worked out only between turns.
    return ifPrompt(engine.read(namespace, (fleet, now) => count(namespace, fleet, now)));
  });
  return (await Promise.all(counted)).filter((census) => census !== undefined);
}
