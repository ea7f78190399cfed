import { OUTAGE_AFTER } from "../core/commands/due.js";
import { Fleet } from "../core/fleet/fleet.js";
import type { Change } from "../core/fleet/rows.js";
import { Rejection } from "../core/rejection.js";
import { quote } from "../core/words.js";
import { sqlState } from "../db/sql.js";
import type { Command, Pending } from "./command.js";
import { type Head, namespaceNotFound, readHead, selectHead } from "./head.js";
import { load } from "./load.js";
import { endOverdueHolder, lockStatements } from "./lock.js";
import { catchUp, type Memory, OutOfStep } from "./memory.js";
import type { Store } from "./store.js";
import { takeTurn } from "./turn.js";

/** About how many rows one turn writes at most. */
const TURN_WEIGHT = 4_000;
/** Longer than a frozen caproute holder lasts, so only someone else's lock runs it out. */
const LOCK_PATIENCE_MS = 8_000;
const LOCK_NOT_AVAILABLE = "55P03";
/** Data exceptions, constraints, program limits and triggers: the classes that one command's rows can cause. */
const DATA_ERROR = /^(22|23|54|P0)/;

export type Read<Result> = (fleet: Fleet, now: number) => Result;
type Batch = readonly Pending<Command<unknown>>[];

export interface LaneEvents {
  /** Committed changes, or undefined after a load, when anything may have changed. */
  changed(changes: readonly Change[] | undefined): void;
  turned(commands: number, seconds: number): void;
  idle(): void;
}

function isDue({ now, dueTime, aliveTime, liveReplicas }: Head, fleet: Fleet): boolean {
  if (dueTime === null) return false;
  if (dueTime <= now || now - aliveTime > OUTAGE_AFTER) return true;
  return [...fleet.queue.byReplica.keys()].some((replica) => !liveReplicas.has(replica));
}

/** One namespace's write loop on this replica. Requests gather while a turn commits, and go together in the next. */
export class Lane {
  memory: Memory | undefined;
  #commands: Pending<Command<unknown>>[] = [];
  #reads: Pending<Read<unknown>>[] = [];
  #running: Promise<void> | undefined;
  #now = 0;
  readonly #lock: readonly string[];

  constructor(
    private readonly store: Store,
    private readonly namespace: string,
    private readonly events: LaneEvents,
  ) {
    this.#lock = lockStatements(store, namespace);
  }

  /** Settles when the lane has nothing left to do. Undefined while that is so. */
  get running(): Promise<void> | undefined {
    return this.#running;
  }

  submit<Result>(work: Command<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#commands.push({ work, resolve, reject });
      this.#running ??= this.#loop();
    });
  }

  /** Runs between turns, on committed state no older than this call. */
  read<Result>(work: Read<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#reads.push({ work, resolve, reject });
      this.#running ??= this.#loop();
    });
  }

  async #loop(): Promise<void> {
    // Requests that came in with the same read of a socket go in one turn.
    await new Promise(setImmediate);
    while (this.#commands.length > 0 || this.#reads.length > 0) {
      const batch = this.#takeBatch();
      // A turn that may make the namespace can also leave it unmade, so it vouches for no read.
      const reads = batch[0]?.work.creates ? [] : this.#reads.splice(0);
      try {
        if (batch.length > 0) await this.#commit(batch);
        else if (reads.length > 0) await this.#refresh();
        for (const read of reads) this.#answer(read);
      } catch (error) {
        // Whatever gathered behind a database that is away would only wait to fail in the same way.
        const away = error instanceof Rejection && error.reason !== "NAMESPACE_NOT_FOUND";
        const behind = away ? [...this.#commands.splice(0), ...this.#reads.splice(0)] : [];
        for (const pending of [...batch, ...reads, ...behind]) pending.reject(error);
      }
    }
    this.#running = undefined;
    this.events.idle();
  }

  #takeBatch(): Batch {
    const batch: Pending<Command<unknown>>[] = [];
    let [taken, weight] = [0, 0];
    for (const pending of this.#commands) {
      const { work } = pending;
      const alone = work.alone === true || work.creates === true;
      if (weight >= TURN_WEIGHT || (alone && batch.length > 0)) break;
      taken++;
      if (work.cancelled?.()) {
        pending.reject(new Rejection("CALL_CANCELLED", "the call was cancelled"));
        continue;
      }
      batch.push(pending);
      weight += alone ? TURN_WEIGHT : (work.weight ?? 1);
    }
    this.#commands.splice(0, taken);
    return batch;
  }

  #answer({ work, resolve, reject }: Pending<Read<unknown>>): void {
    try {
      if (!this.memory) throw namespaceNotFound(this.namespace);
      resolve(work(this.memory.fleet, this.#now));
    } catch (error) {
      reject(error);
    }
  }

  /** Catches up without the lock, and takes a turn only if something is due. */
  async #refresh(): Promise<void> {
    const { database, replica } = this.store;
    const due = await this.#withMemory(false, async (memory) => {
      const results = await database.withSession((session) => session.run(selectHead(this.namespace, memory.revision)));
      const { head, entries } = readHead(results, this.namespace, replica);
      this.#announce(catchUp(memory, head, entries));
      this.#now = head.now;
      return isDue(head, memory.fleet);
    });
    if (due) await this.#commit([]);
  }

  async #commit(batch: Batch): Promise<void> {
    const started = performance.now();
    for (;;) {
      try {
        if (await this.#turn(batch)) return this.events.turned(batch.length, (performance.now() - started) / 1000);
      } catch (error) {
        const state = sqlState(error) ?? "";
        if (DATA_ERROR.test(state) && batch.length > 0) return this.#bisect(batch, error);
        if (state !== LOCK_NOT_AVAILABLE) throw error;
        if (performance.now() - started > LOCK_PATIENCE_MS)
          throw new Rejection(
            "NAMESPACE_LOCKED",
            `another database session keeps namespace ${quote(this.namespace)} locked; retry, or end that session`,
          );
        await endOverdueHolder(this.store, this.namespace);
      }
    }
  }

  /** Returns false if the batch has to wait for another turn. */
  #turn(batch: Batch): Promise<boolean> {
    const commands = batch.map(({ work }) => work);
    const { store, namespace } = this;
    return this.#withMemory(commands[0]?.creates === true, async (memory) => {
      const plan = { namespace, lock: this.#lock, memory, commands, announce: this.#announce };
      const { now, outcomes } = await store.database.withSession((session) => takeTurn(store, session, plan));
      this.#now = now;
      for (const [at, outcome] of outcomes?.entries() ?? []) {
        if ("error" in outcome) batch[at]?.reject(outcome.error);
        else batch[at]?.resolve(outcome.result);
      }
      return outcomes !== undefined;
    });
  }

  /** Finds the command whose rows the database refused, so that it alone fails. */
  async #bisect(batch: Batch, error: unknown): Promise<void> {
    if (batch.length > 1) {
      await this.#commit(batch.slice(0, batch.length >> 1));
      return this.#commit(batch.slice(batch.length >> 1));
    }
    // A broken constraint means that memory and the tables disagree.
    if (sqlState(error)?.startsWith("23")) {
      this.memory = undefined;
      return batch[0]?.reject(error);
    }
    if (sqlState(error)?.startsWith("P0")) return batch[0]?.reject(error);
    const message = "the request holds a value that PostgreSQL cannot store; shorten or simplify its text";
    batch[0]?.reject(new Rejection("UNSTORABLE_DATA", message, {}, { cause: error }));
  }

  /** Loads the namespace when memory is missing or out of step, always outside the lock. */
  async #withMemory<Result>(creates: boolean, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    for (let loads = 0; ; loads++) {
      if (!this.memory) {
        this.memory = await load(this.store, this.namespace);
        if (this.memory) this.events.changed(undefined);
        else if (!creates) throw namespaceNotFound(this.namespace);
      }
      try {
        // A namespace that is being made is loaded like any other by whoever asks next.
        return await work(this.memory ?? { fleet: new Fleet(), revision: 0, turnId: "" });
      } catch (error) {
        if (!(error instanceof OutOfStep)) throw error;
        this.store.log.info({ namespace: this.namespace, err: error }, "loading the namespace again");
        this.memory = undefined;
        if (loads >= 3) throw error;
      }
    }
  }

  readonly #announce = (changes: readonly Change[]): void => {
    if (changes.length > 0) this.events.changed(changes);
  };
}
