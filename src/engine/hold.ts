import { namespaceNotFound } from "../core/rejection.js";
import { type OpenTransaction, RowRefused } from "../store/store.js";
import type { Command } from "./command.js";
import { type Batch, HEAVY, type Inbox, TURN_WEIGHT } from "./inbox.js";
import type { Memory } from "./memory.js";
import type { Outcome } from "./steps.js";
import type { DecidedTurn } from "./turn.js";
import type { Writer } from "./writer.js";

const UNHEARD = { resolve: (): void => undefined, reject: (): void => undefined };

/** The transaction has to run again: a command that went along was refused, or too much was due. */
export class TryAlone extends Error {}

/** One turn of a namespace, lent to a transaction. Exactly one of its three endings must follow. */
export class Hold {
  readonly ended: Promise<{ tookCommands: boolean }>;
  #end: (tookCommands: boolean) => void = () => undefined;
  #turn: DecidedTurn | undefined;
  #others: Batch = [];
  #creates = false;

  constructor(
    private readonly writer: Writer,
    private readonly memory: Memory,
    private readonly inbox: Inbox,
  ) {
    this.ended = new Promise((resolve) => {
      this.#end = (tookCommands) => {
        writer.taken = [];
        resolve({ tookCommands });
      };
    });
  }

  /** This needs a connection of its own. */
  prepare(): Promise<void> {
    return this.writer.prepare();
  }

  /** Stores a command's turn in the transaction. Waiting commands go along, so that it costs them no time. */
  async takeTurn(
    work: Command<unknown>,
    transaction: OpenTransaction,
    floor: number,
    alone: boolean,
  ): Promise<Outcome> {
    const { memory, writer } = this;
    this.#creates = transaction.created;
    if (this.#creates) memory.startEmpty(transaction.sequence > 0);
    if (!memory.fleet) throw namespaceNotFound(memory.namespace);
    memory.counter = Math.max(memory.counter, floor);
    const own = { work, ...UNHEARD };
    const takesOthers = !alone && !this.#creates && !work.dryRun && (work.weight ?? 1) < HEAVY;
    const batch = [own, ...(takesOthers ? this.inbox.take() : [])];
    writer.taken = batch;
    // So large a turn would miss its time, and be decided again.
    const lock = this.#creates || (work.weight ?? 1) > TURN_WEIGHT;
    this.#turn = await writer
      .storeUntilHeld(batch, { transaction: transaction.channel, lock })
      .finally(() => {
        this.#others = batch.filter((pending) => pending !== own);
      })
      .catch((error: unknown) => {
        if (!(error instanceof RowRefused)) throw error;
        throw this.#others.length > 0 || !batch.includes(own) ? new TryAlone() : writer.refusedAlone(error);
      });
    const outcome = this.#turn.outcomes[this.#turn.batch.indexOf(own)];
    if (!outcome) throw new TryAlone();
    return outcome;
  }

  async committed(): Promise<void> {
    if (this.#turn) await this.writer.committed(this.#turn);
    this.#end(this.#others.length > 0);
  }

  rolledBack(): void {
    this.#undo();
    this.inbox.putBack(this.#others);
    this.#end(false);
  }

  /** Nobody knows whether it committed, so the commands that went along must not run again. */
  failed(error: unknown): void {
    this.#undo();
    for (const { reject } of this.#others) reject(error);
    this.#end(false);
  }

  #undo(): void {
    if (this.#turn) this.writer.undo(this.#turn);
    if (this.#creates) this.memory.forget();
  }
}
