import { OUTAGE_AFTER } from "../core/commands/due.js";
import { Fleet } from "../core/fleet/fleet.js";
import type { Change } from "../core/fleet/rows.js";
import { Rejection } from "../core/rejection.js";
import { quote } from "../core/words.js";
import { sqlState } from "../store/sql.js";
import type { TurnPlan } from "./composition.js";
import { leadOverClock } from "./counter-floor.js";
import { type Head, namespaceNotFound, readHead, type Standing, selectHead } from "./head.js";
import type { Batch, Inbox } from "./inbox.js";
import { load } from "./load.js";
import { endOverdueHolder, lockStatements } from "./lock.js";
import { takeTurn } from "./locked-turn.js";
import { CommitsLost, catchUp, type Memory, OutOfStep } from "./memory.js";
import { presumeTurn } from "./presumed-turn.js";
import { type Runner, runAhead } from "./run-ahead.js";
import type { Outcome } from "./steps.js";
import type { Store } from "./store.js";

/** For this long after another writer was seen, turns take the lock before they decide. */
const CONTENDED_MS = 2_000;
/** Longer than a frozen caproute holder lasts, so only someone else's lock runs it out. */
const LOCK_PATIENCE_MS = 8_000;
/** More than the largest turn can put a counter ahead of the clock. */
const USUAL_LEAD_MS = 10_000;
const LOCK_NOT_AVAILABLE = "55P03";
/** Data exceptions, constraints, program limits and triggers: the classes that one command's rows can cause. */
const DATA_ERROR = /^(22|23|54|P0)/;

const LOST_COMMITS =
  "the database has lost commits, as after a failover or a restore; their slots can be granted again, with higher fencing tokens";
const CLOCK_BEHIND =
  "the database's clock is behind the fencing tokens, so it is or was wrong; a restore before it catches up could repeat them";

export type TurnKind = "locked" | "presumed" | "overlapped" | "undone";

export interface WriterEvents {
  /** Committed changes, or undefined after a load, when anything may have changed. */
  changed(changes: readonly Change[] | undefined): void;
  turned(commands: number, seconds: number, kind: TurnKind): void;
}

function isDue({ now, dueTime, aliveTime, liveReplicas }: Head, fleet: Fleet): boolean {
  return (dueTime !== null && (dueTime <= now || now - aliveTime > OUTAGE_AFTER)) || fleet.hasCallsBeyond(liveReplicas);
}

function settle(batch: Batch, outcomes: readonly Outcome[] | undefined): void {
  for (const [at, outcome] of outcomes?.entries() ?? []) {
    if ("error" in outcome) batch[at]?.reject(outcome.error);
    else batch[at]?.resolve(outcome.result);
  }
}

/** Keeps one namespace's memory in step with the database, by turns of either kind. Its lane makes one call at a time. */
export class Writer {
  memory: Memory | undefined;
  /** The time of the last turn or refresh. */
  now = 0;
  readonly #lock: readonly string[];
  /** The highest counter of any memory that was dropped. */
  #counter = 0;
  #warnedOfClock = false;

  constructor(
    private readonly store: Store,
    private readonly namespace: string,
    private readonly events: WriterEvents,
  ) {
    this.#lock = lockStatements(store, namespace);
  }

  /** The head as this replica left it, if nobody else seems to be writing. */
  get soleWriter(): Standing | undefined {
    const { standing, turnId, contended = -Infinity } = this.memory ?? {};
    return standing?.turnId === turnId && performance.now() - contended >= CONTENDED_MS ? standing : undefined;
  }

  /** Commits the batch, and perhaps later ones, without first taking the lock. Returns what is left for a locked turn. */
  async presume(batch: Batch, inbox: Inbox, mayOverlap: () => boolean): Promise<Batch> {
    const { memory, store } = this;
    const base = this.soleWriter;
    if (!memory || !base) return batch;
    const runner: Runner = {
      inbox,
      mayOverlap,
      presume: (commands, base) => presumeTurn(store, this.#planFor(commands, memory), this.#lock, base),
      answer: ({ batch, turn, started }, overlapped) => {
        this.now = turn.closing.after.now;
        this.#report(overlapped ? "overlapped" : "presumed", batch, started);
        // The embedded database could finish the next turn, and announce it, before an immediate.
        if (store.database.embedded) settle(batch, turn.outcomes);
        // Replies can be encoded while the database works, so the next turn goes first.
        else setImmediate(settle, batch, turn.outcomes);
      },
      undone: ({ batch, started }) => {
        memory.contended = performance.now();
        this.#report("undone", batch, started);
      },
    };
    return runAhead(runner, batch, base);
  }

  #report(kind: TurnKind, batch: Batch, started: number): void {
    this.#checkClock();
    this.events.turned(batch.length, (performance.now() - started) / 1000, kind);
  }

  #planFor(batch: Batch, memory: Memory): TurnPlan {
    return { namespace: this.namespace, memory, commands: batch.map(({ work }) => work), announce: this.#announce };
  }

  /** Catches up without the lock, and takes a turn only if something is due. */
  async refresh(): Promise<void> {
    const { store } = this;
    const due = await this.#withMemory(false, async (memory) => {
      const sent = performance.now();
      const results = await store.database.withSession((session) =>
        session.run(selectHead(this.namespace, memory.revision)),
      );
      const { head, entries } = readHead(results, this.namespace, store, sent);
      this.#announce(catchUp(memory, head, entries));
      this.now = head.now;
      return isDue(head, memory.fleet);
    });
    // A full disk is an outage: nothing runs out until its end, when grace is given.
    if (due && !store.database.disk.refusal) await this.commit([]);
  }

  async commit(batch: Batch): Promise<void> {
    const started = performance.now();
    for (;;) {
      try {
        if (await this.#turn(batch)) return this.#report("locked", batch, started);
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
    const { store } = this;
    return this.#withMemory(batch[0]?.work.creates === true, async (memory) => {
      const plan = this.#planFor(batch, memory);
      const { now, outcomes } = await store.database.withSession((session) =>
        takeTurn(store, session, plan, this.#lock),
      );
      this.now = now;
      settle(batch, outcomes);
      return outcomes !== undefined;
    });
  }

  /** Finds the command whose rows the database refused, so that it alone fails. */
  async #bisect(batch: Batch, error: unknown): Promise<void> {
    if (batch.length > 1) {
      await this.commit(batch.slice(0, batch.length >> 1));
      return this.commit(batch.slice(batch.length >> 1));
    }
    // A broken constraint means that memory and the tables disagree.
    if (sqlState(error)?.startsWith("23")) {
      this.#forget();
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
        const loaded = await load(this.store, this.namespace);
        this.memory = loaded && { ...loaded, counter: this.#counter };
        if (this.memory) this.events.changed(undefined);
        else if (!creates) throw namespaceNotFound(this.namespace);
      }
      try {
        // A namespace that is being made is loaded like any other by whoever asks next.
        return await work(this.memory ?? { fleet: new Fleet(), revision: 0, turnId: "" });
      } catch (error) {
        const { namespace } = this;
        // Nothing deletes a namespace.
        const vanished = this.memory && error instanceof Rejection && error.reason === "NAMESPACE_NOT_FOUND";
        if (vanished || error instanceof CommitsLost) this.store.log.error({ namespace, err: error }, LOST_COMMITS);
        else if (error instanceof OutOfStep)
          this.store.log.info({ namespace, err: error }, "loading the namespace again");
        else throw error;
        this.#forget();
        if (loads >= 3) throw error;
      }
    }
  }

  #forget(): void {
    this.#counter = this.memory?.counter ?? this.#counter;
    this.memory = undefined;
  }

  #checkClock(): void {
    const lead = leadOverClock(this.memory?.counter ?? 0, this.store.clock.estimate());
    const behind = lead > USUAL_LEAD_MS;
    if (behind && !this.#warnedOfClock)
      this.store.log.error({ namespace: this.namespace, seconds: Math.round(lead / 1000) }, CLOCK_BEHIND);
    this.#warnedOfClock = behind;
  }

  readonly #announce = (changes: readonly Change[]): void => {
    if (changes.length > 0) this.events.changed(changes);
  };
}
