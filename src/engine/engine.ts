import { EventEmitter } from "node:events";
import type { Fleet } from "../core/fleet/fleet.js";
import type { Change } from "../core/fleet/rows.js";
import type { Rejection } from "../core/rejection.js";
import type { Transaction, TransactionOptions } from "../store/transaction.js";
import type { Command, Observer } from "./command.js";
import { Lane, type Read } from "./lane.js";
import { type Pulse, type PulseReport, startPulse } from "./pulse.js";
import type { Store } from "./store.js";
import type { TurnKind } from "./writer.js";

interface TurnEvents {
  /** Changes that are committed, by any replica. Undefined after a load, when anything may have changed. */
  changed: [namespace: string, changes: readonly Change[] | undefined];
  /** A turn that this replica took. */
  turned: [namespace: string, commands: number, seconds: number, kind: TurnKind];
}

/** Every namespace's write loop on this replica. */
export class Engine {
  readonly events = new EventEmitter<TurnEvents>();
  readonly #lanes = new Map<string, Lane>();
  readonly #followers = new Map<string, number>();
  readonly #withdrawing = new Set<string>();
  /** How many calls follow any namespace. */
  followers = 0;
  #pulse: Pulse | undefined;

  constructor(private readonly store: Store) {}

  /** Announces this replica, and from then on runs what falls due in any namespace. */
  async start(): Promise<void> {
    this.#pulse = await startPulse(this.store, {
      loaded: () => [...this.#lanes.keys()],
      followed: () => [...this.#followers.keys()],
      report: (report) => this.#hear(report),
      replicasLive: (replicas) => this.#withdrawCallsBeyond(replicas),
    });
  }

  observe(observer: Observer): void {
    this.store.observers.push(observer);
  }

  /** False while the database is away. */
  get ready(): boolean {
    return this.#pulse?.failure === undefined;
  }

  /** Why nothing can be written: the database's disk is full, or it is away. */
  get refusal(): Rejection | undefined {
    return this.store.database.disk.refusal ?? this.#pulse?.failure;
  }

  /** The database's clock, as well as this replica knows it. Never decide on it. */
  get now(): number {
    return this.store.clock.estimate();
  }

  /** Resolves once the command's changes are committed. */
  submit<Result>(namespace: string, command: Command<Result>): Promise<Result> {
    const { refusal } = this;
    return refusal ? Promise.reject(refusal) : this.#lane(namespace).submit(command);
  }

  /**
   * Runs `body` in a transaction of the ORM. A command that it returns is committed in that transaction, so that both
   * hold or neither does. The body may run more than once. It must reach the database through its `em` alone, and must
   * not call the engine: the embedded database has one connection.
   */
  declare transact: <Result>(
    namespace: string,
    body: (transaction: Transaction) => Promise<Command<Result> | { readonly result: Result }>,
    options?: TransactionOptions,
  ) => Promise<Result>;

  /** Reads a fleet that holds every write acknowledged before this call, and no lease that has run out. */
  read<Result>(namespace: string, read: Read<Result>): Promise<Result> {
    const failure = this.#pulse?.failure;
    return failure ? Promise.reject(failure) : this.#lane(namespace).read(read);
  }

  /** Comes before a read of the tables: it refuses an unknown namespace, and ends what has run out. */
  catchUp(namespace: string): Promise<void> {
    return this.read(namespace, () => undefined);
  }

  /** The fleet as it is this instant: perhaps behind, perhaps in the middle of a turn. Never decide on it. */
  peek(namespace: string): Fleet | undefined {
    return this.#lanes.get(namespace)?.memory?.fleet;
  }

  /** The namespaces that this replica holds in memory. */
  get loaded(): string[] {
    return [...this.#lanes].filter(([, lane]) => lane.memory).map(([namespace]) => namespace);
  }

  /** Hears of other replicas' changes sooner, until the returned function is called. */
  follow(namespace: string): () => void {
    const count = (step: number): void => {
      this.followers += step;
      const followers = (this.#followers.get(namespace) ?? 0) + step;
      if (followers > 0) this.#followers.set(namespace, followers);
      else this.#followers.delete(namespace);
    };
    count(1);
    return () => count(-1);
  }

  async close(): Promise<void> {
    await this.#pulse?.stop();
    await Promise.all(Array.from(this.#lanes.values(), (lane) => lane.running));
  }

  /** A turn that takes the lock sees which replicas have died, and withdraws their calls. */
  #withdrawCallsBeyond(replicas: ReadonlySet<string>): void {
    if (this.refusal) return;
    for (const [namespace, lane] of this.#lanes) {
      if (this.#withdrawing.has(namespace) || !lane.memory?.fleet.hasCallsBeyond(replicas)) continue;
      this.#withdrawing.add(namespace);
      lane
        .submit({ alone: true, run: () => undefined })
        .catch((err: unknown) => this.store.log.warn({ namespace, err }, "could not withdraw a dead replica's calls"))
        .finally(() => this.#withdrawing.delete(namespace));
    }
  }

  #hear({ namespace, revision, turnId, due }: PulseReport): void {
    const lane = this.#lanes.get(namespace);
    // A lane that is running catches up and runs what is due by itself.
    if (lane?.running) return;
    const memory = lane?.memory;
    // A report from behind is usually late, but it is also the only sign of a failover that a waiting call gets.
    const late = memory !== undefined && memory.revision > revision && !this.#followers.has(namespace);
    if ((!due || this.refusal) && (late || memory?.turnId === turnId)) return;
    this.#lane(namespace)
      .read(() => undefined)
      .catch((err: unknown) => this.store.log.warn({ namespace, err }, "could not bring the namespace up to date"));
  }

  #lane(namespace: string): Lane {
    const existing = this.#lanes.get(namespace);
    if (existing) return existing;
    const lane: Lane = new Lane(this.store, namespace, {
      changed: (changes) => this.#emit(() => this.events.emit("changed", namespace, changes)),
      turned: (...turn) => this.#emit(() => this.events.emit("turned", namespace, ...turn)),
      // Otherwise every misspelt namespace would stay in memory.
      idle: () => void (lane.memory ?? this.#lanes.delete(namespace)),
    });
    this.#lanes.set(namespace, lane);
    return lane;
  }

  /** A listener's fault must not pass for the failure of a turn that has committed. */
  #emit(emit: () => void): void {
    try {
      emit();
    } catch (err) {
      this.store.log.error({ err }, "a listener to turns failed");
    }
  }
}
