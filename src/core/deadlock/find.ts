// A lease waits on all of its queued descendants, a request on any agent that could take it, and a full agent on any
// of its leases.

import type { Agent } from "../fleet/agent.js";
import type { Bucket } from "../fleet/bucket.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Route, WaiterRow } from "../fleet/rows.js";
import { isTemporary, type Obstacle, obstaclesOf } from "../routing/gates.js";
import { inquire, isVisible, poolsFor } from "../routing/inquiry.js";
import { forEachOf, type Sliced } from "../slices.js";
import { listOf } from "../words.js";
import { knotsAmong, pathWithin, type Vertex } from "./wait-graph.js";

/** A younger wait may be one that its parent is about to give up. */
const LEAST_AGE = 1_000;
/** Past this many looks at an agent, the remaining requests are taken not to be stuck. */
const MOST_LOOKS = 200_000;
const MOST_NAMED = 8;

export interface Deadlock {
  /** Its youngest waiter, and that one's siblings in it: their parent's slot comes free only when they have all ended. */
  readonly waiters: readonly WaiterRow[];
  /** The agents whose slots are waited for, from the one that the youngest needs round to the one that waits on it. */
  readonly cycle: readonly Agent[];
}

interface Wait {
  readonly waiter: WaiterRow;
  readonly request: Vertex;
}

function maySoonPass(obstacle: Obstacle, { avoided }: Route): boolean {
  // A task that has failed an attempt is never a trial.
  if (obstacle.kind === "EJECTED") return avoided === undefined;
  // Instances that were replaced stay listed as offline or draining, and would hide every deadlock.
  return isTemporary(obstacle) && obstacle.kind !== "OFFLINE" && obstacle.kind !== "DRAINING";
}

class Waits {
  readonly requests = new Map<Bucket, Vertex>();
  readonly leases = new Map<string, Vertex>();
  readonly agents = new Map<Agent, Vertex>();
  readonly ofLease = new Map<Vertex, Wait[]>();
  #looks = 0;

  constructor(private readonly fleet: Fleet) {}

  *build(now: number): Sliced<this> {
    yield* forEachOf(this.fleet.queue.awaited, ([waiter, bucket]) => {
      if (now - waiter.createTime >= LEAST_AGE) this.#add(waiter, bucket);
    });
    for (const [bucket, request] of this.requests) {
      for (const agent of this.#takers(bucket)) request.waitsOn.add(agent);
      yield;
    }
    return this;
  }

  #add(waiter: WaiterRow, bucket: Bucket): void {
    const request = this.requests.get(bucket) ?? { needsAll: false, waitsOn: new Set() };
    this.requests.set(bucket, request);
    const { chain = [] } = waiter.route;
    for (const { leaseId } of chain.slice(chain.findLastIndex((hop) => hop.detached) + 1)) {
      const lease = this.leases.get(leaseId) ?? { needsAll: true, waitsOn: new Set() };
      const waits = this.ofLease.get(lease) ?? [];
      this.leases.set(leaseId, lease);
      this.ofLease.set(lease, waits);
      lease.waitsOn.add(request);
      waits.push({ waiter, request });
    }
  }

  /** None if one of them has a slot that can come free by itself, which in a sound fleet the first one has. */
  #takers({ route }: Bucket): Vertex[] {
    const inquiry = inquire(this.fleet, route);
    const takers: Vertex[] = [];
    for (const pool of poolsFor(inquiry)) {
      for (const agent of pool.agents) {
        if (++this.#looks > MOST_LOOKS) return [];
        if (!obstaclesOf(agent, inquiry).every((obstacle) => maySoonPass(obstacle, route))) continue;
        const taker = this.agents.get(agent) ?? this.#addAgent(agent);
        if (taker.waitsOn.size === 0) return [];
        takers.push(taker);
      }
    }
    return takers;
  }

  #addAgent(agent: Agent): Vertex {
    const waiting = agent.leaseIds.flatMap((id) => this.leases.get(id) ?? []);
    const isFull = waiting.length === agent.activeLeases && waiting.length >= agent.capacity;
    const vertex = { needsAll: false, waitsOn: new Set(isFull ? waiting : []) };
    this.agents.set(agent, vertex);
    return vertex;
  }
}

function parentOf({ route }: WaiterRow): string | undefined {
  return route.chain?.at(-1)?.leaseId;
}

/** The waits that can only end each other. */
export function* findDeadlocks(fleet: Fleet, now: number): Sliced<Deadlock[]> {
  const { requests, leases, agents, ofLease } = yield* new Waits(fleet).build(now);
  const agentOf = new Map([...agents].map(([agent, vertex]) => [vertex, agent]));
  const deadlocks: Deadlock[] = [];
  for (const knot of yield* knotsAmong([...requests.values(), ...leases.values(), ...agents.values()])) {
    const waits = [...knot]
      .flatMap((lease) => ofLease.get(lease)?.map((wait) => ({ ...wait, lease })) ?? [])
      .filter(({ request }) => knot.has(request));
    const youngest = waits.reduce((a, b) => (b.waiter.arrival > a.waiter.arrival ? b : a));
    const siblings = waits.map(({ waiter }) => waiter).filter((each) => parentOf(each) === parentOf(youngest.waiter));
    deadlocks.push({
      waiters: [...new Set(siblings)],
      cycle: pathWithin(knot, youngest.request, youngest.lease).flatMap((vertex) => agentOf.get(vertex) ?? []),
    });
    yield;
  }
  return deadlocks;
}

/** The owners of the tasks above read a reason too. One whose lease has ended may have been restricted. */
function hasRestrictedReader({ leases }: Fleet, { restricted, chain = [] }: Route): boolean {
  const above = chain.filter(({ taskId }) => taskId !== undefined).map(({ leaseId }) => leases.get(leaseId));
  return restricted === true || above.some((lease) => !lease || lease.route.restricted);
}

/** Names the cycle, as far as all who can read the reason may know of it. */
export function deadlockReason(fleet: Fleet, { route }: WaiterRow, cycle: readonly Agent[]): string {
  const inquiry = inquire(fleet, { ...route, restricted: hasRestrictedReader(fleet, route) || undefined });
  const isKnown = ({ group }: Agent): boolean => group === route.chain?.at(-1)?.group || isVisible(group, inquiry);
  const names = cycle.map((agent) => (isKnown(agent) ? agent.name : "another agent"));
  if (names.length > MOST_NAMED) names.splice(MOST_NAMED - 1, names.length - MOST_NAMED, "other agents");
  const steps = names.join(", whose work waits for a slot on ");
  return `deadlock: ${listOf(route.requirements)} waits for a slot on ${steps}, whose work waits for this. Give one of them more slots or instances, or hand the work off`;
}
