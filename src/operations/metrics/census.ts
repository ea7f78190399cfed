import { readInParts } from "../../api/read-in-parts.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { fromMillionths } from "../../core/fleet/quota.js";
import { isUnborn } from "../../core/routing/demand.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import type { Engine } from "../../engine/engine.js";
import { QueuedDemand, queuedDemandIn } from "../../scheduling/leases/queued-demand.js";
import type { Labels } from "./label-limit.js";
import { ifPrompt } from "./patience.js";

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

export interface QuotaCensus {
  readonly labels: { readonly namespace: string; readonly quota: string };
  readonly limit: number;
  readonly fullest: number;
  readonly sum: number;
  readonly allowances: number;
  readonly waiters: number;
}

export interface NamespaceCensus {
  readonly labels: Labels;
  readonly depth: number;
  readonly delayed: number;
  readonly oldestSeconds: number;
  readonly groups: ReadonlyMap<string, GroupCensus>;
  readonly quotas: readonly QuotaCensus[];
  /** The waiters by requirement. */
  readonly capabilities: ReadonlyMap<string, number>;
}

/** A task that waits for its start time or a backoff asks for no slot yet. */
function depthOf({ queue }: Fleet): number {
  return queue.waiters.size - queue.delayed.size;
}

function* countGroups(namespace: string, fleet: Fleet, demand: QueuedDemand): Sliced<Map<string, GroupCensus>> {
  const groups = new Map<string, GroupCensus>();
  const blank = (group: string): GroupCensus => ({
    labels: { namespace, group },
    acceptsTasks: false,
    slots: 0,
    inUse: 0,
    // Shares of a waiter add up with rounding errors, which an autoscaler would round up.
    queued: Math.round(1e6 * (demand.byGroup.get(group) ?? 0)) / 1e6,
    ejections: 0,
    streamClosed: 0,
    stuck: 0,
  });
  // An autoscaler must find a zero for such a group, or it takes the series for lost.
  for (const { posts } of fleet.preferences.byName.values()) {
    for (const post of posts) if (isUnborn(post, fleet)) groups.set(post.target.group, blank(post.target.group));
    yield;
  }
  for (const [group, pool] of fleet.agents.byGroup) {
    const census = blank(group);
    for (const agent of pool.agents) {
      if (agent.online && !agent.disabled && !agent.draining) census.slots += agent.capacity;
      census.inUse += agent.activeLeases;
      census.acceptsTasks ||= agent.row.acceptsTasks;
      if (agent.online && agent.row.streamClosed) census.streamClosed++;
      if (agent.online && agent.row.stuckHandlers > 0) census.stuck++;
      yield;
    }
    groups.set(group, census);
  }
  for (const { group } of fleet.scorecards.ejections.values()) {
    const census = groups.get(group);
    if (census) census.ejections++;
  }
  return groups;
}

function* countQuotas(namespace: string, { quotas }: Fleet, demand: QueuedDemand): Sliced<QuotaCensus[]> {
  const found: QuotaCensus[] = [];
  for (const quota of quotas.byName.values()) {
    let [fullest, sum, allowances] = [0, 0, 0];
    yield* forEachOf(quotas.allowancesOf(quota).values(), ({ used }) => {
      fullest = Math.max(fullest, used);
      sum += used;
      allowances++;
    });
    found.push({
      labels: { namespace, quota: quota.name },
      limit: quota.row.limit,
      fullest: fromMillionths(fullest),
      sum: fromMillionths(sum),
      allowances,
      waiters: demand.byQuota.get(quota.name) ?? 0,
    });
    yield;
  }
  return found;
}

function* count(namespace: string, fleet: Fleet, demand: QueuedDemand, now: number): Sliced<NamespaceCensus> {
  const groups = yield* countGroups(namespace, fleet, demand);
  const quotas = yield* countQuotas(namespace, fleet, demand);
  // A task keeps its place in the queue between attempts, so the first of a bucket need not have waited longest.
  let oldest = now;
  for (const { startTime, createTime } of fleet.queue.waiters.values()) {
    if (startTime === null) oldest = Math.min(oldest, createTime);
    yield;
  }
  return {
    labels: { namespace },
    depth: depthOf(fleet),
    delayed: fleet.queue.delayed.size,
    oldestSeconds: (now - oldest) / 1000,
    groups,
    quotas,
    capabilities: demand.byCapability,
  };
}

async function censusOf(engine: Engine, namespace: string): Promise<NamespaceCensus | undefined> {
  const glimpse = engine.peek(namespace);
  // Answers are kept for later, so they may be worked out only between turns.
  const demand =
    glimpse && depthOf(glimpse) === 0
      ? new QueuedDemand()
      : await ifPrompt(readInParts({ engine }, { namespace }, (fleet) => queuedDemandIn(fleet, engine.now)));
  const fleet = engine.peek(namespace);
  return demand && fleet && engine.inSlices(count(namespace, fleet, demand, engine.now));
}

/** Counts every namespace in memory. None while the database is away, when memory may be far behind. */
export async function takeCensus(engine: Engine): Promise<NamespaceCensus[]> {
  const counted = (engine.ready ? engine.loaded : []).map((namespace) => censusOf(engine, namespace));
  return (await Promise.all(counted)).filter((census) => census !== undefined);
}
