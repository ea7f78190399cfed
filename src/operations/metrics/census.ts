import { readInParts } from "../../api/read-in-parts.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows.js";
import { inquire } from "../../core/routing/inquiry.js";
import { refuse } from "../../core/routing/refusal.js";
import { firstOf } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import type { Engine } from "../../engine/engine.js";
import type { Labels } from "./label-limit.js";
import { ifPrompt } from "./patience.js";

/** How many of one namespace's buckets are looked at, and for how long in all. The largest go first. */
const MOST_BUCKETS = 2_000;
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

function* countGroups(namespace: string, fleet: Fleet): Sliced<Map<string, GroupCensus>> {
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

function* count(namespace: string, fleet: Fleet, now: number): Sliced<NamespaceCensus> {
  const groups = yield* countGroups(namespace, fleet);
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
  };
}

/** How many waiters each group would take. */
function* demandOf(fleet: Fleet): Sliced<Map<string, number>> {
  let place = 0;
  const largest = yield* firstOf(
    fleet.queue.buckets.all(),
    MOST_BUCKETS,
    (a: { size: number; place: number; route: Route }, b) => b.size - a.size || a.place - b.place,
    ({ route, waiters }) => ({ route, size: waiters.size, place: place++ }),
  );
  const demand = new Map<string, number>();
  let spent = 0;
  for (const { route, size } of largest) {
    if (spent > ATTRIBUTION_MS) break;
    const started = performance.now();
    const { awaitedGroup = "" } = refuse(inquire(fleet, route));
    demand.set(awaitedGroup, (demand.get(awaitedGroup) ?? 0) + size);
    spent += performance.now() - started;
    yield;
  }
  return demand;
}

async function censusOf(engine: Engine, namespace: string): Promise<NamespaceCensus | undefined> {
  const glimpse = engine.peek(namespace);
  // Refusals are kept for later decisions, so they may be worked out only between turns.
  const demand =
    glimpse && depthOf(glimpse) === 0 ? [] : await ifPrompt(readInParts({ engine }, { namespace }, demandOf));
  const fleet = engine.peek(namespace);
  if (!demand || !fleet) return undefined;
  const census = await engine.inSlices(count(namespace, fleet, engine.now));
  for (const [group, queued] of demand) {
    const awaited = census.groups.get(group);
    if (awaited) awaited.queued = queued;
  }
  return census;
}

/** Counts every namespace in memory. None while the database is away, when memory may be far behind. */
export async function takeCensus(engine: Engine): Promise<NamespaceCensus[]> {
  const counted = (engine.ready ? engine.loaded : []).map((namespace) => censusOf(engine, namespace));
  return (await Promise.all(counted)).filter((census) => census !== undefined);
}
