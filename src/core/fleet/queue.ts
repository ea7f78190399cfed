import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import type { Handle } from "../heap.js";
import { Multimap } from "../multimap.js";
import { Agenda } from "./agenda.js";
import type { Agent } from "./agent.js";
import type { AgentListener } from "./agents.js";
import { type Bucket, Buckets } from "./buckets.js";
import type { Pool } from "./pool.js";
import type { WaiterRow } from "./rows.js";

/** What may have become placeable since the queue was last looked at. */
export interface Awakening {
  /** Buckets that only the `agents` can serve, since no other agent has changed. */
  readonly buckets: Set<Bucket>;
  readonly agents: readonly Agent[];
  /** Buckets that any agent may serve. */
  readonly untried: ReadonlySet<Bucket>;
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
  readonly #places = new Map<string, { bucket: Bucket; handle: Handle<WaiterRow> }>();
  readonly #rotation = new Map<string, { waiting: number; turn: number }>();
  #turns = 0;
  readonly #woken = new Set<Agent>();
  #untried = new Set<Bucket>();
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

  /** Hands over what has been woken, and forgets it. */
  takeAwakening(shape: number): Awakening | undefined {
    if (!this.#allWoken && this.#woken.size === 0 && this.#untried.size === 0) return undefined;
    const untried = this.#allWoken ? new Set(this.buckets.all()) : this.#untried;
    const agents = [...this.#woken].filter((agent) => agent.open);
    const buckets = new Set<Bucket>();
    if (!this.#allWoken) for (const agent of agents) this.buckets.collectFor(agent, shape, buckets);
    this.#allWoken = false;
    this.#woken.clear();
    this.#untried = new Set();
    return { buckets, agents, untried };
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
