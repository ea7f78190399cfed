// A lease waits on all of its queued descendants, and a request on any agent that could take it. There it needs a slot,
// which any of the agent's leases can free, and room in each quota, which enough of the quota's leases can.
import type { Agent } from "../fleet/agent.js";
import { allowanceId } from "../fleet/allowances.js";
import type { Bucket } from "../fleet/bucket.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Quota } from "../fleet/quota.js";
import type { LeaseRow, Route, WaiterRow } from "../fleet/rows.js";
import { type Alike, alikeIn, someAgent } from "../routing/alike.js";
import { isTemporary, type Obstacle, obstaclesOf } from "../routing/gates.js";
import { type Inquiry, inquire } from "../routing/inquiry.js";
import { allowanceFor, isOwnAllowance } from "../routing/shortfall.js";
import { forEachOf, type Sliced } from "../slices.js";
import type { Vertex } from "./wait-graph.js";

/** A younger wait may be one that its parent is about to give up. */
const LEAST_AGE = 1_000;
/** Past this many looks at an agent, the remaining requests are taken not to be stuck. */
export const MOST_LOOKS = 200_000;

/** A vertex, with what it stands for where a reason names that. */
export interface Wait extends Vertex {
  readonly waiter?: WaiterRow;
  readonly lease?: LeaseRow | undefined;
  /** A slot on this agent. */
  readonly agent?: Agent;
  /** Room in this quota. */
  readonly quota?: Quota;
}

/** What the leases that wait hold of an allowance. The other leases end by themselves. */
interface Holding extends Wait {
  readonly amounts: Map<Vertex, number>;
  total: number;
  /** By the cost that they are for. */
  readonly rooms: Map<number, Wait>;
}

function maySoonPass(obstacle: Obstacle, { avoided }: Route): boolean {
  // A task that has failed an attempt is never a trial.
  if (obstacle.kind === "EJECTED") return avoided === undefined;
  // Instances that were replaced stay listed as offline or draining, and would hide every deadlock.
  return isTemporary(obstacle) && obstacle.kind !== "OFFLINE" && obstacle.kind !== "DRAINING";
}

function* anOpenOneFirst({ walkOpen, agents }: Alike): Iterable<Agent> {
  const open: Agent[] = [];
  walkOpen((agent) => {
    open[0] ??= agent;
    return false;
  });
  yield* open;
  yield* agents();
}

function kept<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

/** The graph of a fleet's delegated waits. */
export class Waits {
  readonly all: Wait[] = [];
  /** The waiters of a bucket differ only in their costs. */
  readonly #requests = new Map<Bucket, Map<string, { readonly request: Wait; readonly waiter: WaiterRow }>>();
  readonly #leases = new Map<string, Wait>();
  readonly #slots = new Map<Agent, Wait | undefined>();
  readonly #holdings = new Map<string, Holding>();
  #looks = 0;

  constructor(private readonly fleet: Fleet) {}

  *build(now: number): Sliced<Wait[]> {
    yield* forEachOf(this.fleet.queue.awaited, ([waiter, bucket]) => {
      if (now - waiter.createTime >= LEAST_AGE) this.#addWaiter(waiter, bucket);
    });
    yield* forEachOf(this.#leases.values(), (lease) => this.#addHolder(lease));
    for (const byCosts of this.#requests.values()) {
      for (const { request, waiter } of byCosts.values()) {
        // With no time waited to count, every tier is reached, as it will be.
        const inquiry = inquire(this.fleet, waiter.route, { labels: waiter.terms.labels });
        for (const taker of this.#takers(inquiry)) request.waitsOn.add(taker);
        yield;
      }
    }
    return this.all;
  }

  #add<More extends object>(needsAll: boolean, waitsOn: readonly Vertex[], more: More): Wait & More {
    const wait = { needsAll, waitsOn: new Set(waitsOn), ...more };
    this.all.push(wait);
    return wait;
  }

  /** A window makes room by itself. */
  #heldQuotas(route: Route): Quota[] {
    return this.fleet.quotas.covering(route).filter(({ row }) => row.window === null);
  }

  #addWaiter(waiter: WaiterRow, bucket: Bucket): void {
    const { route } = waiter;
    const byCosts = kept(this.#requests, bucket, () => new Map());
    const costs = this.#heldQuotas(route).map((quota) => quota.costOf(route));
    const { request } = kept(byCosts, costs.join(), () => ({ request: this.#add(false, [], {}), waiter }));
    const wait = this.#add(true, [request], { waiter });
    const { chain = [] } = route;
    for (const { leaseId } of chain.slice(chain.findLastIndex((hop) => hop.detached) + 1))
      kept(this.#leases, leaseId, () => this.#add(true, [], { lease: this.fleet.leases.get(leaseId) })).waitsOn.add(
        wait,
      );
  }

  #addHolder(holder: Wait): void {
    if (!holder.lease) return;
    const { route, terms, agent, group } = holder.lease;
    for (const quota of this.#heldQuotas(route)) {
      const cost = quota.costOf(route);
      if (cost === 0 || !quota.covers(group)) continue;
      const id = allowanceId({ meter: quota.meter, key: quota.keyOf(route, terms, agent, group) });
      const holding = kept(this.#holdings, id, () =>
        this.#add(true, [], { amounts: new Map(), total: 0, rooms: new Map() }),
      );
      holding.waitsOn.add(holder);
      holding.amounts.set(holder, cost);
      holding.total += cost;
    }
  }

  /** None if one of them needs nothing that a waiting lease holds, which in a sound fleet the first one does not. */
  #takers(inquiry: Inquiry): Wait[] {
    const fits = (agent: Agent): boolean => {
      this.#looks++;
      return obstaclesOf(agent, inquiry).every((obstacle) => maySoonPass(obstacle, inquiry.route));
    };
    if (this.#looks > MOST_LOOKS) return [];
    if (someAgent(inquiry, (agent) => fits(agent) && this.#needsOn(agent, inquiry).length === 0)) return [];
    const ways: Wait[][] = [];
    for (const alike of alikeIn(inquiry)) {
      for (const agent of fits(alike.sample) ? anOpenOneFirst(alike) : []) {
        const needs = this.#needsOn(agent, inquiry);
        if (++this.#looks > MOST_LOOKS || needs.length === 0) return [];
        ways.push(needs);
        // The agents that are alike need this room too.
        if (needs.every(({ quota }) => quota && !isOwnAllowance(quota, agent.group, inquiry))) break;
      }
    }
    // A way that needs more than another adds nothing, but would tie separate deadlocks into one knot.
    const [shortest = []] = ways.toSorted((a, b) => a.length - b.length);
    return ways
      .filter((needs) => needs === shortest || !shortest.every((need) => needs.includes(need)))
      .map((needs) => (needs.length === 1 ? (needs[0] as Wait) : this.#add(true, needs, {})));
  }

  #needsOn(agent: Agent, inquiry: Inquiry): Wait[] {
    const rooms = inquiry.quotas.map((quota) => this.#roomIn(quota, agent, inquiry));
    return [kept(this.#slots, agent, () => this.#slotOn(agent)), ...rooms].filter((need) => need !== undefined);
  }

  #slotOn(agent: Agent): Wait | undefined {
    const waiting = agent.leaseIds.flatMap((id) => this.#leases.get(id) ?? []);
    const isFull = waiting.length === agent.activeLeases && waiting.length >= Math.max(1, agent.capacity);
    return isFull ? this.#add(false, waiting, { agent }) : undefined;
  }

  #roomIn(quota: Quota, agent: Agent, inquiry: Inquiry): Wait | undefined {
    const holding = quota.covers(agent.group) && this.#holdings.get(allowanceId(allowanceFor(quota, agent, inquiry)));
    if (!holding) return undefined;
    const cost = quota.costOf(inquiry.route);
    const enough = holding.total + cost - quota.limit;
    return enough > 0 ? kept(holding.rooms, cost, () => this.#add(false, [holding], { quota, enough })) : undefined;
  }
}
