import { MOST_GRACE, OUTAGE_AFTER, type Outage } from "../../src/core/commands/due.js";
import { namespaceNotFound } from "../../src/core/rejection.js";
import {
  type Beat,
  type Commit,
  HEARTBEAT_PAGE,
  LATE_MS,
  OVERDUE_BEAT_MS,
  type Reading,
  type ReadRequest,
  RowRefused,
  type Sighting,
  type Verdicts,
} from "../../src/store/store.js";
import type { TransactionOptions } from "../../src/store/transaction.js";
import { patienceFor } from "../../src/store/turns/holders.js";
import { databaseFull } from "../../src/store/unavailable.js";
import type { CommittedTurn } from "./invariants.js";
import type { Scheduler } from "./scheduler.js";
import { Locks, type Session } from "./sessions.js";
import { StoredNamespace, type Surroundings } from "./stored-namespace.js";

const LIVE_MS = 3_000;
const EVERY_NAMESPACE = "";

/** What src/store/turns has PostgreSQL do, in memory and with no network. */
export class Database {
  readonly namespaces = new Map<string, StoredNamespace>();
  readonly entities: object[] = [];
  readonly locks: Locks;
  full = false;
  heartbeatPage = HEARTBEAT_PAGE;
  /** They hear of each turn as its transaction commits. */
  readonly listeners: ((turn: CommittedTurn) => void)[] = [];
  readonly #seen = new Map<string, number>();
  readonly #backlogs = new Map<string, number>();
  readonly #outages = new Map<string, Outage>();
  #writableTime = 0;

  constructor(private readonly scheduler: Scheduler) {
    this.locks = new Locks(scheduler);
  }

  get clock(): number {
    return Math.round(this.scheduler.now);
  }

  async read(session: Session, request: ReadRequest): Promise<Reading | undefined> {
    const { namespace, lockFor } = request;
    if (lockFor !== undefined) {
      session.patience = patienceFor(lockFor);
      await this.locks.take(namespace, session);
    }
    const stored = this.#seenBy(session, namespace);
    return stored?.read(request, this.#surroundings(namespace, stored), this.heartbeatPage);
  }

  async commit(session: Session, commits: readonly Commit[]): Promise<Verdicts> {
    if (this.full) throw databaseFull(undefined);
    // The parameters are parsed before anything is judged.
    if (JSON.stringify(commits).includes("\\u0000")) throw new RowRefused("value", new Error("a null character"));
    session.patience = patienceFor(commits.reduce((sum, { weight }) => sum + weight, 0));
    const locked = commits.filter(({ namespace }) => this.locks.tryTake(namespace, session));
    const early = Math.max(...locked.map(({ window }) => window?.notBefore ?? 0)) - this.clock;
    if (early > 0) await this.scheduler.sleep(Math.min(early, 10));
    const verdicts = commits.map((commit) => {
      const stored = this.#seenBy(session, commit.namespace);
      if (!stored || !locked.includes(commit)) return "conflict";
      const verdict = stored.judge(commit, this.#surroundings(commit.namespace, stored));
      if (verdict !== "held") return verdict;
      const after = stored.after(commit);
      session.namespaces.set(commit.namespace, after);
      session.turns.push({ commit, clock: this.clock, before: stored, after });
      return verdict;
    });
    return { verdicts, clock: this.clock };
  }

  async configure(session: Session, namespace: string, { shared, creates, weight = 0 }: TransactionOptions) {
    session.patience = patienceFor(weight) + 3_000;
    await this.locks.take(`the configuration of ${namespace}`, session, shared);
    const created = creates === true && !this.namespaces.has(namespace);
    if (created) session.namespaces.set(namespace, StoredNamespace.createdAt(this.clock));
    const stored = this.#seenBy(session, namespace);
    if (!stored) throw namespaceNotFound(namespace);
    return { created, sequence: stored.head.sequence, clock: this.clock };
  }

  end(session: Session, how: "commit" | "rollback"): void {
    if (session.ended) return;
    session.ended = true;
    if (how === "commit") {
      for (const [name, stored] of session.namespaces) this.namespaces.set(name, stored);
      this.entities.push(...session.entities);
      for (const turn of session.turns) for (const listener of this.listeners) listener(turn);
    }
    this.locks.release(session);
  }

  endFrozenHolders(): void {
    for (const holder of this.locks.holders) if (holder.overdueTime < this.clock) this.end(holder, "rollback");
  }

  beat(replica: string, followed: readonly string[], backlog: number | null): Beat {
    const { clock } = this;
    this.#seen.set(replica, clock);
    if (!this.full) {
      if (this.#writableTime < clock - OUTAGE_AFTER) this.recordOutage(EVERY_NAMESPACE, clock - this.#writableTime);
      this.#writableTime = clock;
      this.#backlogs.set(replica, clock - (backlog ?? -Infinity));
    }
    const lastEnd = Math.max(...Array.from(this.#outages.values(), ({ end }) => end));
    const all = [...this.namespaces];
    const fresh = all.filter(([name, { head }]) => followed.includes(name) || head.turnTime > clock - 2_000);
    const late = all.filter(([name, stored]) => {
      const { dueTime, turnTime } = stored.head;
      const awaitsGrace = dueTime < Math.min(clock, lastEnd) + MOST_GRACE && turnTime < lastEnd;
      return dueTime < clock - LATE_MS || (awaitsGrace && this.#outageOf(name, stored) !== null);
    });
    const sightings = [
      ...this.poll(fresh.map(([name]) => name)),
      ...this.poll(
        late.map(([name]) => name),
        true,
      ),
    ];
    const behind = [...this.#seen]
      .filter(([id, seen]) => id !== replica && seen > clock - OUTAGE_AFTER)
      .flatMap(([id, seen]) => [this.#backlogs.get(id) ?? Infinity, seen < clock - OVERDUE_BEAT_MS ? seen : Infinity]);
    const horizon = Math.min(...behind);
    return { clock, liveReplicas: this.#liveReplicas, horizon: horizon === Infinity ? null : horizon, sightings };
  }

  poll(namespaces: readonly string[], late = false): Sighting[] {
    return namespaces.flatMap((namespace) => {
      const stored = this.namespaces.get(namespace);
      return stored ? { namespace, turnId: stored.head.turnId, late } : [];
    });
  }

  recordOutage(namespace: string, millis: number): void {
    const [start, last] = [this.clock - millis, this.#outages.get(namespace)];
    const joined = last && last.end > start - 60_000 ? Math.min(start, last.start) : start;
    this.#outages.set(namespace, { start: joined, end: this.clock });
  }

  signOff(replica: string): void {
    this.#seen.delete(replica);
  }

  get #liveReplicas(): string[] {
    return [...this.#seen].flatMap(([replica, time]) => (time > this.clock - LIVE_MS ? replica : []));
  }

  #seenBy(session: Session, namespace: string): StoredNamespace | undefined {
    return session.namespaces.get(namespace) ?? this.namespaces.get(namespace);
  }

  #surroundings(namespace: string, stored: StoredNamespace): Surroundings {
    return { clock: this.clock, liveReplicas: this.#liveReplicas, outage: this.#outageOf(namespace, stored) };
  }

  #outageOf(namespace: string, { head }: StoredNamespace): Outage | null {
    const unrecorded = { start: this.#writableTime, end: this.clock };
    const outages = [this.#outages.get(EVERY_NAMESPACE), this.#outages.get(namespace), unrecorded]
      .flatMap((outage) => (outage ? { start: Math.max(outage.start, head.turnTime), end: outage.end } : []))
      .filter(({ start, end }) => end > start + OUTAGE_AFTER);
    if (head.dueTime === Infinity || outages.length === 0) return null;
    return { start: Math.min(...outages.map(({ start }) => start)), end: Math.max(...outages.map(({ end }) => end)) };
  }
}
