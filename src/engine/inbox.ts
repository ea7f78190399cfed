import { Rejection } from "../core/rejection.js";
import type { Clock } from "./clock.js";
import type { Command } from "./command.js";
import { Rotation } from "./rotation.js";

/** About how many rows one turn writes at most. */
export const TURN_WEIGHT = 4_000;
/** From this weight on, deciding a turn takes long enough to be worth doing while the one before is stored. */
export const HEAVY = 64;

/** Work that someone waits for. */
export interface Pending<Work> {
  readonly work: Work;
  /** When it began to wait, by the replica's clock. Unset for a transaction's command, which waits in no inbox. */
  readonly arrived?: number;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export type Batch = readonly Pending<Command<unknown>>[];

export function weightOf(batch: Batch): number {
  return batch.reduce((sum, { work }) => sum + (work.weight ?? 1), 0);
}

/** When the first of the urgent commands arrived. Infinity if there is none. */
export function oldestUrgent(batch: Batch): number {
  return batch.reduce(
    (oldest, { work, arrived = Infinity }) => (work.urgent ? Math.min(oldest, arrived) : oldest),
    Infinity,
  );
}

/** The commands that wait for a turn. */
export class Inbox {
  readonly #urgent = new Rotation<Batch[number]>();
  readonly #others = new Rotation<Batch[number]>();
  #onHeavy: (() => void) | undefined;

  constructor(private readonly clock: Pick<Clock, "soon">) {}

  get isEmpty(): boolean {
    return this.#urgent.isEmpty && this.#others.isEmpty;
  }

  /** When the command that has waited longest arrived. Infinity if there is none. */
  get oldest(): number {
    return Math.min(this.#urgent.oldest, this.#others.oldest);
  }

  get oldestUrgent(): number {
    return this.#urgent.oldest;
  }

  get #weight(): number {
    return this.#urgent.weight + this.#others.weight;
  }

  add(pending: Batch[number]): void {
    (pending.work.urgent ? this.#urgent : this.#others).add(pending);
    if (this.#weight >= HEAVY) this.#onHeavy?.();
  }

  /** Returns commands that were taken and not stored to the front. */
  putBack(batch: Batch): void {
    const taken = batch.filter(({ arrived }) => arrived !== undefined);
    this.#urgent.putBack(taken.filter(({ work }) => work.urgent));
    this.#others.putBack(taken.filter(({ work }) => !work.urgent));
  }

  /** Resolves to true once a heavy turn has gathered, or to false if `work` settles first. */
  heavyBefore(work: Promise<unknown>): Promise<boolean> {
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(false);
      work.then(giveUp, giveUp);
      this.#onHeavy = () => {
        this.#onHeavy = undefined;
        this.clock.soon(() => resolve(true));
      };
      if (this.#weight >= HEAVY) this.#onHeavy();
    });
  }

  takeAll(): Batch {
    return [...this.#urgent.take(), ...this.#others.take()];
  }

  /**
   * Takes the commands of one turn, dropping those that were cancelled. With `half`, it leaves as many for a second
   * turn: callers that all share one turn stay in step, and then the server and the database only take turns waiting.
   */
  take(half = false): Batch[number][] {
    const weight = this.#weight;
    const most = Math.min(TURN_WEIGHT, half && weight >= 2 * HEAVY ? weight / 2 : Infinity);
    const before = this.#urgent.weight;
    const urgent = this.#urgent.take(most);
    // The others keep a share, however many are urgent.
    const others = this.#others.take(Math.max(most - (before - this.#urgent.weight), most / 4));
    return urgent.concat(others).filter(({ work, reject }) => {
      if (!work.cancelled?.()) return true;
      reject(new Rejection("CALL_CANCELLED", "the call was cancelled"));
      return false;
    });
  }
}
