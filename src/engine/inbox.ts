import { Rejection } from "../core/rejection.js";
import type { Clock } from "./clock.js";
import type { Command } from "./command.js";

/** About how many rows one turn writes at most. */
export const TURN_WEIGHT = 4_000;
/** From this weight on, deciding a turn takes long enough to be worth doing while the one before is stored. */
export const HEAVY = 64;

/** Work that someone waits for. */
export interface Pending<Work> {
  readonly work: Work;
  /** When it began to wait, by the replica's clock. */
  readonly arrived?: number;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export type Batch = readonly Pending<Command<unknown>>[];

export function weightOf(batch: Batch): number {
  return batch.reduce((sum, { work }) => sum + (work.weight ?? 1), 0);
}

/** The commands that wait for a turn, in order. */
export class Inbox {
  #waiting: Batch[number][] = [];
  #weight = 0;
  #onHeavy: (() => void) | undefined;

  constructor(private readonly clock: Pick<Clock, "soon">) {}

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  /** When the command that has waited longest arrived. Infinity if there is none. */
  get oldest(): number {
    return this.#waiting[0]?.arrived ?? Infinity;
  }

  add(pending: Batch[number]): void {
    this.#waiting.push(pending);
    this.#weight += pending.work.weight ?? 1;
    if (this.#weight >= HEAVY) this.#onHeavy?.();
  }

  /** Returns a batch that was taken and not stored to the front. */
  putBack(batch: Batch): void {
    this.#waiting = [...batch, ...this.#waiting];
    this.#weight += weightOf(batch);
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
    this.#weight = 0;
    return this.#waiting.splice(0);
  }

  /**
   * Takes the commands of one turn, dropping those that were cancelled. With `half`, it leaves as many for a second
   * turn: callers that all share one turn stay in step, and then the server and the database only take turns waiting.
   */
  take(half = false): Batch {
    const most = Math.min(TURN_WEIGHT, half && this.#weight >= 2 * HEAVY ? this.#weight / 2 : Infinity);
    const batch: Batch[number][] = [];
    let [taken, weight] = [0, 0];
    for (const pending of this.#waiting) {
      if (weight >= most) break;
      const { work } = pending;
      taken++;
      this.#weight -= work.weight ?? 1;
      if (work.cancelled?.()) {
        pending.reject(new Rejection("CALL_CANCELLED", "the call was cancelled"));
      } else {
        batch.push(pending);
        weight += work.weight ?? 1;
      }
    }
    this.#waiting.splice(0, taken);
    return batch;
  }
}
