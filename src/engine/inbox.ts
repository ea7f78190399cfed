import { Rejection } from "../core/rejection.js";
import type { Command, Pending } from "./command.js";

/** About how many rows one turn writes at most. */
const TURN_WEIGHT = 4_000;
/** From this weight on, preparing a turn takes long enough to be worth doing while the one before is stored. */
const HEAVY = 64;

export type Batch = readonly Pending<Command<unknown>>[];

function weightOf({ work }: Batch[number]): number {
  return work.alone || work.creates ? TURN_WEIGHT : (work.weight ?? 1);
}

/** The commands that wait for a turn, in order. */
export class Inbox {
  #waiting: Batch[number][] = [];
  #weight = 0;
  #onHeavy: (() => void) | undefined;

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(pending: Batch[number]): void {
    this.#waiting.push(pending);
    this.#weight += weightOf(pending);
    if (this.#weight >= HEAVY) this.#onHeavy?.();
  }

  /** Returns a batch that was taken and not run to the front. */
  putBack(batch: Batch): void {
    this.#waiting = [...batch, ...this.#waiting];
    for (const pending of batch) this.#weight += weightOf(pending);
  }

  /** Resolves to true once a heavy turn has gathered, or to false if `work` settles first. */
  heavyBefore(work: Promise<unknown>): Promise<boolean> {
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(false);
      work.then(giveUp, giveUp);
      this.#onHeavy = () => {
        this.#onHeavy = undefined;
        setImmediate(resolve, true);
      };
      if (this.#weight >= HEAVY) this.#onHeavy();
    });
  }

  takeAll(): Batch {
    this.#weight = 0;
    return this.#waiting.splice(0);
  }

  /**
   * Takes the commands of one turn, dropping those that were cancelled. With `half`, it leaves as many for a second
   * turn: callers that all share one turn stay in step, and then the server and the database only take turns waiting.
   */
  takeBatch(half = false): Batch {
    const most = Math.min(TURN_WEIGHT, half && this.#weight >= 2 * HEAVY ? this.#weight / 2 : Infinity);
    const batch: Batch[number][] = [];
    let [taken, weight] = [0, 0];
    for (const pending of this.#waiting) {
      const { work } = pending;
      if (weight >= most || ((work.alone || work.creates) && batch.length > 0)) break;
      taken++;
      this.#weight -= weightOf(pending);
      if (work.cancelled?.()) {
        pending.reject(new Rejection("CALL_CANCELLED", "the call was cancelled"));
      } else {
        batch.push(pending);
        weight += weightOf(pending);
      }
    }
    this.#waiting.splice(0, taken);
    return batch;
  }
}
