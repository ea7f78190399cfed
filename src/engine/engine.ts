import { EventEmitter } from "node:events";
import { getHeapStatistics } from "node:v8";
import { awaitsDeadReplica } from "../core/commands/due.js";
import type { Fleet } from "../core/fleet/fleet.js";
import type { Rejection } from "../core/rejection.js";
import type { Sliced } from "../core/slices.js";
import { Limiter } from "../store/limiter.js";
import { DELETED_TURN, type Sighting } from "../store/store.js";
import type { TransactionOptions } from "../store/transaction.js";
import { announce } from "./announce.js";
import { Backlog } from "./backlog.js";
import type { Command, Observer } from "./command.js";
import { Committer } from "./committer.js";
import { DatabaseClock } from "./database-clock.js";
import { Horizon } from "./horizon.js";
import { Loop, type Read } from "./loop.js";
import { USUAL_PACE } from "./pace.js";
import { Pulse } from "./pulse.js";
import type { Replica } from "./replica.js";
import type { Caller } from "./rotation.js";
import { Slicer } from "./slicer.js";
import { type Body, transact } from "./transact.js";

/** A namespace that no call has needed for this long is let go, if another replica writes it or many are loaded. */
const IDLE_MS = 300_000;
const FEW_NAMESPACES = 100;
const SHARED_AT_ONCE = 2;
/** Long enough to wait behind a large fleet file. */
const TRANSACTION_WAIT_MS = 60_000;

interface EngineEvents {
  changed: Parameters<Replica["changed"]>;
  turned: Parameters<Replica["turned"]>;
  deleted: Parameters<Replica["deleted"]>;
}

/** Every namespace's loop on this replica. */
export class Engine {
  readonly events = new EventEmitter<EngineEvents>();
  /** The fleets may take half of the heap. The rest is for calls, caches and garbage. */
  readonly #heap = { used: 0, limit: Math.floor(getHeapStatistics().heap_size_limit / 2) };
  readonly #replica: Replica;
  readonly #pulse: Pulse;
  readonly #observers: Observer[] = [];
  readonly #loops = new Map<string, Loop>();
  readonly #followed = new Map<string, number>();
  /** A namespace's transactions wait here, by their kind, where they take no connection from other namespaces. */
  readonly #transactions: Record<"exclusive" | "shared", Limiter>;
  readonly #backlog = new Backlog((namespace) => (this.#closed || this.refusal ? undefined : this.#loop(namespace)));
  #closed = false;

  constructor(parts: Pick<Replica, "store" | "clock" | "limits" | "log">, pace = USUAL_PACE) {
    const databaseClock = new DatabaseClock(parts.clock);
    this.#replica = {
      ...parts,
      id: parts.clock.randomId(),
      databaseClock,
      heap: this.#heap,
      committer: new Committer(parts.store, parts.clock, databaseClock),
      pace,
      slicer: new Slicer(parts.clock, pace.sliceMs),
      horizon: new Horizon(parts.clock),
      observers: this.#observers,
      changed: (namespace, changes) =>
        announce(parts.clock, changes, (some) => this.#emit(() => this.events.emit("changed", namespace, some))),
      deleted: (namespace) => this.#emit(() => this.events.emit("deleted", namespace)),
      turned: (...event) => this.#emit(() => this.events.emit("turned", ...event)),
    };
    const queue = (perNamespace: number): Limiter =>
      new Limiter({
        places: Infinity,
        perNamespace,
        waitMs: TRANSACTION_WAIT_MS,
        after: (...timer) => parts.clock.after(...timer),
      });
    this.#transactions = { exclusive: queue(1), shared: queue(SHARED_AT_ONCE) };
    this.#pulse = new Pulse(this.#replica, {
      followed: () => [...this.#followed.keys()],
      horizon: () => this.#ownHorizon(),
      sighted: (sighting) => this.#sighted(sighting),
      beaten: (live, late) =>
        this.#backlog.replace([
          ...this.#lookOverLoops(live),
          ...late.filter((namespace) => !this.#loops.get(namespace)?.running),
        ]),
    });
  }

  /** Announces this replica, and from then on runs what is late in any namespace. */
  async start(): Promise<void> {
    await this.#pulse.start();
    if (!this.#closed) this.#replica.horizon.start();
  }

  observe(observer: Observer): void {
    this.#observers.push(observer);
  }

  get replicaId(): string {
    return this.#replica.id;
  }

  /** False while the database is away. */
  get ready(): boolean {
    return this.#pulse.failure === undefined;
  }

  /** Whether no other replica was live at the last beat. */
  get alone(): boolean {
    return this.#pulse.alone;
  }

  /** Why nothing can be written: the database's disk is full, or it is away. */
  get refusal(): Rejection | undefined {
    return this.#replica.store.refusal ?? this.#pulse.failure;
  }

  /** The database's clock, as well as this replica knows it. Never decide on it. */
  get now(): number {
    return this.#replica.databaseClock.estimate();
  }

  /** Resolves once the command's changes are committed. */
  submit<Result>(namespace: string, command: Command<Result>): Promise<Result> {
    const { refusal } = this;
    return refusal ? Promise.reject(refusal) : this.#loop(namespace).submit(command);
  }

  /**
   * Runs `body` in a transaction of the ORM. A command that it returns is committed in that transaction, so that both
   * hold or neither does. The body may run more than once. It must reach the database through its `em` alone, and must
   * not call the engine: the embedded database has one connection.
   */
  async transact<Result>(namespace: string, body: Body<Result>, options: TransactionOptions = {}): Promise<Result> {
    const run = (): Promise<Result> => {
      if (this.refusal) throw this.refusal;
      return transact({ replica: this.#replica, namespace, loop: () => this.#loop(namespace), body, options });
    };
    if (this.refusal) return run();
    return this.#transactions[options.shared ? "shared" : "exclusive"].run({ ...options.claim, namespace }, run);
  }

  /** Reads a fleet that holds every write acknowledged before this call, and no lease that ran out before the horizon. */
  read<Result>(namespace: string, read: Read<Result>, caller?: Caller): Promise<Result> {
    const { failure } = this.#pulse;
    return failure ? Promise.reject(failure) : this.#loop(namespace).read(read, caller);
  }

  /** Runs a handler's own long work, with pauses in which other calls are served. */
  inSlices<Result>(work: Sliced<Result>): Promise<Result> {
    return this.#replica.slicer.run(work);
  }

  /** Comes before a read of the tables: it refuses an unknown namespace, and ends what has run out. */
  catchUp(namespace: string): Promise<void> {
    return this.read(namespace, () => undefined);
  }

  /** The fleet as it is this instant: perhaps behind, perhaps in the middle of a turn. Never decide on it. */
  peek(namespace: string): Fleet | undefined {
    return this.#loops.get(namespace)?.memory.fleet;
  }

  /** A number that tells a namespace from earlier ones of its name. Zero if there was none, or it cannot be read. */
  async lifeOf(namespace: string): Promise<number> {
    if (!this.peek(namespace)) await this.catchUp(namespace).catch(Boolean);
    return this.#loops.get(namespace)?.memory.life ?? 0;
  }

  /** The namespaces that this replica holds in memory. */
  get loaded(): string[] {
    return [...this.#loops.keys()].filter((namespace) => this.peek(namespace));
  }

  /** Hears of other replicas' changes sooner, until the returned function is called. */
  follow(namespace: string): () => void {
    const count = (step: number): void => {
      const followers = (this.#followed.get(namespace) ?? 0) + step;
      if (followers > 0) this.#followed.set(namespace, followers);
      else this.#followed.delete(namespace);
    };
    count(1);
    return () => count(-1);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const loop of this.#loops.values()) loop.stopTimer();
    await this.#pulse.stop();
    await Promise.all(Array.from(this.#loops.values(), (loop) => loop.running));
    this.#replica.horizon.stop();
  }

  #ownHorizon(): number {
    let time = this.#replica.horizon.own;
    for (const { horizon } of this.#loops.values()) time = Math.min(time, horizon);
    return time;
  }

  #sighted({ namespace, turnId }: Sighting): void {
    const loop = this.#loops.get(namespace);
    if (turnId === DELETED_TURN && !loop?.memory.fleet) {
      this.#replica.deleted(namespace);
      return;
    }
    // A loop that is running catches up, and runs what is due, by itself.
    if (loop?.running) return;
    const changed = loop ? loop.memory.head.turnId !== turnId : this.#followed.has(namespace);
    if (changed) this.#loop(namespace).wake();
  }

  /** Lets idle namespaces go, and returns those in which a dead replica has calls. */
  #lookOverLoops(liveReplicas: ReadonlySet<string>): string[] {
    const orphaned: string[] = [];
    this.#heap.used = 0;
    for (const { memory } of this.#loops.values()) this.#heap.used += memory.fleet?.footprint.bytes ?? 0;
    const idleSince = this.#replica.clock.now() - IDLE_MS;
    for (const [namespace, loop] of this.#loops) {
      const { fleet, contendedAt } = loop.memory;
      const idle = loop.servedAt < idleSince && !loop.running && !this.#followed.has(namespace);
      if (idle && (contendedAt > idleSince || this.#loops.size > FEW_NAMESPACES)) {
        loop.stopTimer();
        this.#loops.delete(namespace);
      } else if (fleet && awaitsDeadReplica(fleet, liveReplicas)) orphaned.push(namespace);
    }
    return orphaned;
  }

  #loop(namespace: string): Loop {
    const existing = this.#loops.get(namespace);
    if (existing) return existing;
    const loop: Loop = new Loop(this.#replica, namespace, () => {
      // Otherwise every misspelt namespace would stay in memory.
      if (!loop.memory.fleet) this.#loops.delete(namespace);
      return loop.memory.fleet !== undefined && !this.#closed;
    });
    this.#loops.set(namespace, loop);
    return loop;
  }

  /** A listener's fault must not pass for the failure of a turn that has committed. */
  #emit(emit: () => void): void {
    try {
      emit();
    } catch (err) {
      this.#replica.log.error({ err }, "a listener to turns failed");
    }
  }
}
