// A lease waits on all of its queued descendants, and a request on any agent that could take it. There it needs a slot,
// which any of the agent's leases can free, and room in each quota, which enough of the quota's leases can, and of the
// waiters that room is kept for. What a window has counted ends by itself.
import type { Agent } from "../fleet/agent.js";
import { allowanceId } from "../fleet/allowances.js";
import type { Bucket } from "../fleet/bucket.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Quota } from "../fleet/quota.js";
import type { AllowanceKey } from "../fleet/rows/policy.js";
import type { Route } from "../fleet/rows/request.js";
import type { LeaseRow, WaiterRow } from "../fleet/rows/work.js";
import { standpointOf } from "../fleet/standpoint.js";
import { type Alike, alikeIn, someAgent } from "../routing/alike.js";
import { isTemporary, type Obstacle, obstaclesOf } from "../routing/gates.js";
import { type Inquiry, inquire } from "../routing/inquiry.js";
import { allowanceFor, isOwnAllowance, reservationsAhead } from "../routing/shortfall.js";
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
  readonly #requests = new Map<
    Bucket | WaiterRow,
    Map<string, { readonly request: Wait; readonly waiter: WaiterRow }>
  >();
  readonly #waiters = new Map<string, Wait>();
  /** The room in each allowance, for the request in hand. */
  readonly #rooms = new Map<string, Wait | undefined>();
  readonly #leases = new Map<string, Wait>();
  readonly #slots = new Map<Agent, Wait | undefined>();
  readonly #holdings = new Map<string, Holding>();
  #looks = 0;

  constructor(private readonly fleet: Fleet) {}

  *build(now: number): Sliced<Wait[]> {
    yield* forEachOf(this.fleet.queue.awaited, ([waiter, bucket]) => {
      if (now - waiter.createTime >= LEAST_AGE) this.#addChild(waiter, bucket);
    });
    yield* forEachOf(this.#leases.values(), (lease) => this.#addHolder(lease));
    for (const byCosts of this.#requests.values()) {
      for (const { request, waiter } of byCosts.values()) {
        // With no time waited to count, every tier is reached, as it will be.
        const inquiry = inquire(this.fleet, waiter.route, standpointOf(waiter, Infinity));
        this.#rooms.clear();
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

  #addWaiter(waiter: WaiterRow, bucket?: Bucket): Wait {
    const { route } = waiter;
    const byCosts = kept(this.#requests, bucket ?? waiter, () => new Map());
    const costs = this.fleet.quotas.covering(route).map((quota) => quota.costOf(route));
    const { request } = kept(byCosts, costs.join(), () => ({ request: this.#add(false, [], {}), waiter }));
    return this.#add(true, [request], { waiter });
  }

  #addChild(waiter: WaiterRow, bucket: Bucket): void {
    const wait = kept(this.#waiters, waiter.id, () => this.#addWaiter(waiter, bucket));
    const { chain = [] } = waiter.route;
    for (const { leaseId } of chain.slice(chain.findLastIndex((hop) => hop.detached) + 1))
      kept(this.#leases, leaseId, () => this.#add(true, [], { lease: this.fleet.leases.get(leaseId) })).waitsOn.add(
        wait,
      );
  }

  #addHolder(holder: Wait): void {
    if (!holder.lease) return;
    const { route, terms, agent, group } = holder.lease;
    for (const quota of this.fleet.quotas.covering(route)) {
      const cost = quota.costOf(route);
      if (quota.row.window !== null || cost === 0 || !quota.covers(group)) continue;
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
    if (!quota.covers(agent.group)) return undefined;
    const named = allowanceFor(quota, agent, inquiry);
    return kept(this.#rooms, allowanceId(named), () => this.#roomInAllowance(quota, named, inquiry));
  }

  #roomInAllowance(quota: Quota, named: AllowanceKey, inquiry: Inquiry): Wait | undefined {
    const holding = this.#holdings.get(allowanceId(named));
    const allowance = this.fleet.quotas.allowancesOf(quota).get(named.key);
    const ahead = (allowance ? reservationsAhead(allowance, quota, inquiry) : []).filter(
      ({ waiter }) => waiter.deadlock === null && waiter.startTime === null,
    );
    this.#looks += ahead.length;
    const cost = quota.costOf(inquiry.route);
    const enough = ahead.reduce((sum, { millionths }) => sum + millionths, (holding?.total ?? 0) + cost - quota.limit);
    if (enough <= 0) return undefined;
    if (holding && ahead.length === 0)
      return kept(holding.rooms, cost, () => this.#add(false, [holding], { quota, enough }));
    const amounts = new Map<Vertex, number>(holding?.amounts);
    this.#looks += amounts.size;
    for (const { waiter, millionths } of ahead)
      amounts.set(
        kept(this.#waiters, waiter.id, () => this.#addWaiter(waiter)),
        millionths,
      );
    return this.#add(false, [this.#add(true, [...amounts.keys()], { amounts })], { quota, enough });
  }
}
