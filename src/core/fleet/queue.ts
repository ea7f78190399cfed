import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import type { Handle } from "../heap.js";
import { Multimap } from "../multimap.js";
import { forEachOf, type Sliced } from "../slices.js";
import { Agenda } from "./agenda.js";
import type { Agent } from "./agent.js";
import type { AgentListener } from "./agents.js";
import { type Bucket, Buckets } from "./buckets.js";
import type { Pool } from "./pool.js";
import type { WaiterRow } from "./rows.js";

/** What may have become placeable, and is yet to be tried. */
export interface Awakening {
  /** Buckets that only the `agents` can serve, since no other agent has changed. */
  readonly buckets: Set<Bucket>;
  readonly agents: Set<Agent>;
  /** Buckets that any agent may serve. */
  readonly untried: Set<Bucket>;
  /** How often later changes have added to it. */
  additions: number;
}

/** A namespace's waiters, whose turn it is among their principals, and the changes that may help them. */
export class Queue implements AgentListener {
  readonly waiters = new Agenda<WaiterRow>((waiter) => waiter.expireTime);
  /** The waiters whose time to start has not come. They are in no bucket. */
  readonly delayed = new Agenda<WaiterRow>((waiter) => waiter.startTime ?? Infinity);
  /** The waiters for a slot that a parent waits on in turn. */
  readonly awaited = new Map<WaiterRow, Bucket>();
  /** The ids of the waiters that each replica has a call on. */
  readonly byReplica = new Multimap<string, string>();
  readonly buckets: Buckets;
  /** What the last turn left untried. It is not stored: another replica is woken by the log, and a load tries every bucket. */
  unfinished: Awakening | undefined;
  /** What the last turn left of its draft's `requeued`. If this is lost, such a task stays queued until its wait ends. */
  requeued: ReadonlySet<string> | undefined;
  readonly #places = new Map<string, { bucket: Bucket; handle: Handle<WaiterRow> }>();
  readonly #rotation = new Map<string, { waiting: number; turn: number }>();
  #turns = 0;
  readonly #woken = new Set<Agent>();
  readonly #untried = new Set<Bucket>();
  #allWoken = false;

  constructor(index: PatternIndex<Pool>) {
    this.buckets = new Buckets(index);
  }

  apply(id: string, row: WaiterRow | null): void {
    const before = this.waiters.get(id);
    this.waiters.set(id, row);
    this.delayed.set(id, row?.startTime === null ? null : row);
    for (const call of before?.calls ?? []) this.byReplica.delete(call.replica, id);
    for (const call of row?.calls ?? []) this.byReplica.add(call.replica, id);
    // Entering before leaving keeps the bucket and the principal's turn when a waiter is only updated.
    const place = this.#places.get(id);
    if (before) this.awaited.delete(before);
    if (row && row.startTime === null && row.deadlock === null) this.#enter(row);
    else this.#places.delete(id);
    if (before && place) this.#leave(before, place.bucket, place.handle);
  }

  /** Lower goes first. A principal joins the rotation at the back, and returns there each time that it is served. */
  turnOf(principal: string): number {
    return this.#rotation.get(principal)?.turn ?? 0;
  }

  served(principal: string): void {
    const entry = this.#rotation.get(principal);
    if (entry) entry.turn = ++this.#turns;
  }

  patternAdded(pattern: Pattern<Pool>): void {
    this.buckets.patternAdded(pattern);
  }

  wake(agent: Agent): void {
    if (this.waiters.size > 0) this.#woken.add(agent);
  }

  wakeAll(): void {
    this.#allWoken = this.waiters.size > 0;
  }

  get isAwake(): boolean {
    return this.#allWoken || this.#woken.size > 0 || this.#untried.size > 0 || this.unfinished !== undefined;
  }

  /** Hands over what has been woken or was left unfinished, and forgets it. */
  *takeAwakening(shape: number): Sliced<Awakening> {
    const awakening = this.unfinished ?? { buckets: new Set(), agents: new Set(), untried: new Set(), additions: 0 };
    const agents = [...this.#woken].filter((agent) => agent.open);
    if (this.unfinished && (this.#allWoken || agents.length > 0)) awakening.additions++;
    for (const agent of agents) awakening.agents.add(agent);
    yield* forEachOf(this.#allWoken ? this.buckets.all() : this.#untried, (bucket) => awakening.untried.add(bucket));
    if (!this.#allWoken && agents.length > 0) yield* this.buckets.collectFor(agents, shape, awakening.buckets);
    this.unfinished = undefined;
    this.#allWoken = false;
    this.#woken.clear();
    this.#untried.clear();
    return awakening;
  }

  #enter(row: WaiterRow): void {
    const bucket = this.buckets.open(row);
    if (bucket.waiters.size === 0) this.#untried.add(bucket);
    this.#places.set(row.id, { bucket, handle: bucket.waiters.add(row) });
    const parent = row.route.chain?.at(-1);
    if (parent && !parent.detached) this.awaited.set(row, bucket);
    const entry = this.#rotation.get(row.route.principal);
    if (entry) entry.waiting++;
    else this.#rotation.set(row.route.principal, { waiting: 1, turn: ++this.#turns });
  }

  #leave(row: WaiterRow, bucket: Bucket, handle: Handle<WaiterRow>): void {
    bucket.waiters.remove(handle);
    if (bucket.waiters.size === 0) {
      this.buckets.close(bucket);
      this.#untried.delete(bucket);
    }
    const entry = this.#rotation.get(row.route.principal);
    if (entry && --entry.waiting === 0) this.#rotation.delete(row.route.principal);
  }
}
