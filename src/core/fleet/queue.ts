import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import type { Handle } from "../heap.js";
import { Multimap } from "../multimap.js";
import { forEachOf, type Sliced } from "../slices.js";
import { Agenda } from "./agenda.js";
import type { Agent } from "./agent.js";
import type { AgentListener } from "./agents.js";
import { allowanceId } from "./allowances.js";
import { Awakening } from "./awakening.js";
import { Bucket } from "./bucket.js";
import { type AllowanceLine, Buckets, type Shelf } from "./buckets.js";
import { coversWork, FEW_TO_ASK, type Lists } from "./coverage.js";
import type { Pool } from "./pool.js";
import { Rotation } from "./rotation.js";
import type { AllowanceKey } from "./rows/policy.js";
import type { WaiterRow } from "./rows/work.js";
import { signatureOf } from "./signature.js";
import { isAwaited } from "./standpoint.js";

/** What quotas and preferences make of a waiter at some time. */
export interface Profile {
  readonly key: string;
  /** Whether its cost counts, so that the waiter behind it may fit where it does not. */
  readonly hasCost: boolean;
  /** When it may next go further down the tiers. Infinity if never. */
  readonly spillTime: number;
}

/** An allowance wakes all that are parked on it. Beyond so many, free slots are not what the queue lacks. */
const MOST_PARKED = 256;

interface Place {
  readonly bucket: Bucket;
  readonly handle: Handle<WaiterRow>;
  readonly hasCost: boolean;
}

/** A namespace's waiters, whose turn it is among them, and the changes that may help them. */
export class Queue implements AgentListener {
  readonly waiters = new Agenda<WaiterRow>((waiter) => waiter.expireTime);
  /** The waiters whose time to start has not come. They are in no bucket. */
  readonly delayed = new Agenda<WaiterRow>((waiter) => waiter.startTime ?? Infinity);
  /** The waiters for a slot that a parent waits on in turn. */
  readonly awaited = new Map<WaiterRow, Bucket>();
  /** The ids of the waiters that each replica has a call on. */
  readonly byReplica = new Multimap<string, string>();
  readonly buckets: Buckets;
  readonly rotation = new Rotation();
  /** The time up to which waiters have gone down the tiers. It follows from their rows, so it is neither stored nor undone. */
  now = 0;
  /** What the last turn left untried. It is not stored: another replica is woken by the log, and a load tries every bucket. */
  unfinished: Awakening | undefined;
  /** What the last turn left of its draft's `requeued`. If this is lost, such a task stays queued until its wait ends. */
  requeued: ReadonlySet<string> | undefined;
  readonly #places = new Map<string, Place>();
  readonly #spills = new Agenda<{ readonly id: string; readonly time: number }>(({ time }) => time);
  readonly #woken = new Set<Agent>();
  readonly #freed = new Set<AllowanceLine>();
  /** For each allowance, the free agents that only it kept from a shelf. */
  readonly #parked = new Multimap<string, Agent>();
  readonly #unparked = new Set<Agent>();
  #allWoken = false;
  /** The work whose quotas or preferences have changed. */
  #unsorted: Lists[] = [];
  /** How often a waiter has been written. */
  #writes = 0;

  constructor(
    index: PatternIndex<Pool>,
    private readonly profileOf: (waiter: WaiterRow, now: number) => Profile,
  ) {
    this.buckets = new Buckets(index);
  }

  get nextSpillTime(): number {
    return this.#spills.nextTime;
  }

  apply(id: string, row: WaiterRow | null): void {
    const before = this.waiters.get(id);
    this.waiters.set(id, row);
    this.delayed.set(id, row?.startTime === null ? null : row);
    for (const call of before?.calls ?? []) this.byReplica.delete(call.replica, id);
    for (const call of row?.calls ?? []) this.byReplica.add(call.replica, id);
    this.#writes++;
    this.#place(id, row);
  }

  patternAdded(pattern: Pattern<Pool>): void {
    this.buckets.patternAdded(pattern);
  }

  wake(agent: Agent): void {
    if (this.waiters.size > 0) this.#woken.add(agent);
  }

  wakeFor(allowance: AllowanceKey): void {
    for (const line of this.buckets.linesAwaiting(allowance)) this.#freed.add(line);
    if (this.#parked.size === 0) return;
    const id = allowanceId(allowance);
    for (const agent of this.#parked.get(id)) {
      this.#parked.delete(id, agent);
      this.#unparked.add(agent);
    }
  }

  /** Has the agent woken when the allowance next has room. Returns false if trying the buckets would cost less. */
  park(agent: Agent, allowance: AllowanceKey): boolean {
    const id = allowanceId(allowance);
    if (this.#parked.get(id).size >= Math.min(MOST_PARKED, this.buckets.byKey.size / 4)) return false;
    this.#parked.add(id, agent);
    return true;
  }

  wakeAll(): void {
    this.#allWoken = this.waiters.size > 0;
  }

  /** Comes before a change that is undone before any waiter is tried. Returns what spares the queue a pass for it. */
  savepoint(): () => void {
    const [allWoken, unsorted, writes] = [this.#allWoken, [...this.#unsorted], this.#writes];
    return () => {
      this.#allWoken = allWoken;
      // A waiter that was written meanwhile may have been sorted by a quota or a preference that is now undone.
      if (this.#writes === writes) this.#unsorted = unsorted;
    };
  }

  /** After a change to a quota or a preference, which can help the waiters that it covers, or tell apart those of a bucket. */
  sortAgain(covered: Lists): void {
    if (this.waiters.size === 0) return;
    if (this.#unsorted.push(covered) > FEW_TO_ASK) this.#unsorted = [{ principals: [], capabilities: [] }];
  }

  isAwake(shape: number, now: number): boolean {
    const isWoken =
      this.#allWoken || this.#woken.size + this.#unsorted.length > 0 || this.hasFreed || this.nextSpillTime <= now;
    return isWoken || this.unfinished !== undefined || !this.buckets.untried.isEmpty || this.buckets.hasChanged(shape);
  }

  /** Adds what has been woken to `unfinished`, and forgets it. */
  *awaken(shape: number, now: number): Sliced<Awakening> {
    const { buckets } = this;
    const agents = [...this.#woken].filter((agent) => agent.open);
    if (this.unfinished && (this.#allWoken || agents.length + this.#unsorted.length > 0 || this.hasFreed))
      this.unfinished.additions++;
    const awakening = this.unfinished ?? new Awakening(buckets.untried);
    this.unfinished = awakening;
    this.now = Math.max(this.now, now);
    if (this.#unsorted.length > 0) yield* forEachOf(this.waiters.values(), (row) => this.#sortIfCovered(row));
    if (this.nextSpillTime <= this.now)
      yield* forEachOf(this.#spills.dueAt(this.now), ({ id }) => this.#place(id, this.waiters.get(id)));
    if (this.#allWoken) yield* forEachOf(buckets.all(), (bucket) => buckets.untried.add(bucket));
    yield* buckets.wakeAfterChanges(shape);
    for (const [shelf, holders] of yield* this.#shelvesOf(agents)) {
      yield* buckets.unstick(shelf, shape);
      yield* awakening.wakeFor(shelf.line, { agents: holders, shelf });
      yield;
    }
    if (this.hasFreed) yield* this.wakeFreed(awakening);
    this.#allWoken = false;
    this.#unsorted = [];
    this.#woken.clear();
    return awakening;
  }

  get hasFreed(): boolean {
    return this.#freed.size + this.#unparked.size > 0;
  }

  *wakeFreed(awakening: Awakening): Sliced<void> {
    for (const allowance of this.#freed) yield* awakening.wakeFor(allowance.line, { allowance });
    for (const [shelf, agents] of yield* this.#shelvesOf([...this.#unparked]))
      yield* awakening.wakeFor(shelf.line, { agents, shelf });
    this.#freed.clear();
    this.#unparked.clear();
  }

  *#shelvesOf(agents: readonly Agent[]): Sliced<Map<Shelf, Agent[]>> {
    const found = new Map<Shelf, Agent[]>();
    for (const agent of agents) {
      for (const shelf of this.buckets.shelvesOf(agent)) if (!found.get(shelf)?.push(agent)) found.set(shelf, [agent]);
      yield;
    }
    return found;
  }

  #sortIfCovered(row: WaiterRow): void {
    if (!this.#unsorted.some((lists) => coversWork(lists, row.route))) return;
    this.#place(row.id, row);
    const bucket = this.#places.get(row.id)?.bucket;
    if (bucket) this.buckets.untried.add(bucket);
  }

  #place(id: string, row: WaiterRow | null | undefined): void {
    const before = this.#places.get(id);
    if (before) this.awaited.delete(before.handle.item);
    this.#spills.set(id, null);
    // Entering before leaving keeps the bucket and the turns when a waiter is only updated.
    if (row && row.startTime === null && row.deadlock === null) this.#enter(row);
    else this.#places.delete(id);
    if (before) this.#leave(before);
  }

  #enter(row: WaiterRow): void {
    const { id, route, terms, claim } = row;
    const { byKey, untried } = this.buckets;
    const { key: profile, hasCost, spillTime } = this.profileOf(row, this.now);
    const [caller, principal] = this.rotation.join(row);
    // One that has claimed room must be tried, even if an older one comes back to the queue.
    const key = claim ? id : `${terms.priority ?? 0}\n${signatureOf(route)}${profile}`;
    const bucket = byKey.get(key) ?? new Bucket(key, route, caller, principal);
    const isFirst = bucket.waiters.size === 0 || row.arrival < bucket.at;
    if (isFirst) this.#unfile(bucket);
    byKey.set(key, bucket);
    this.#places.set(id, { bucket, handle: bucket.waiters.add(row), hasCost });
    if (isFirst) untried.add(bucket);
    if (isAwaited(route)) this.awaited.set(row, bucket);
    if (spillTime < Infinity) this.#spills.set(id, { id, time: spillTime });
  }

  #leave({ bucket, handle, hasCost }: Place): void {
    const wasFirst = handle.position === 0;
    bucket.waiters.remove(handle);
    if (bucket.waiters.size === 0) {
      this.#unfile(bucket);
      this.buckets.byKey.delete(bucket.key);
    } else if (wasFirst && hasCost) this.buckets.untried.add(bucket);
    this.rotation.leave(handle.item);
  }

  #unfile(bucket: Bucket): void {
    this.buckets.unfile(bucket);
    this.unfinished?.forget(bucket);
  }
}
