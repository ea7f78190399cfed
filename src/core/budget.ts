import type { Sliced } from "./slices.js";

/** How much one piece of a turn may do before the rest is left to the next turn. */
export interface Ration {
  readonly rows: number;
  readonly millis: number;
  /** Milliseconds from any start. It decides only where a turn ends. */
  clock(): number;
}

export const UNLIMITED: Ration = { rows: Infinity, millis: Infinity, clock: () => 0 };

/** A ration that is being used up. It counts from the first step, which is always allowed, so every turn gets on. */
export class Budget {
  #lastRow = Number.NaN;
  #endTime = 0;

  constructor(
    private readonly ration: Ration,
    private readonly written: { readonly rows: number },
  ) {}

  /** No more steps than this write a row. */
  get rows(): number {
    return this.ration.rows;
  }

  /** Ask only with a step to take. */
  allowsStep(): boolean {
    const { ration, written } = this;
    if (!Number.isNaN(this.#lastRow)) return written.rows < this.#lastRow && ration.clock() < this.#endTime;
    this.#lastRow = written.rows + ration.rows;
    this.#endTime = ration.clock() + ration.millis;
    return true;
  }
}

/** Takes a step for each item, with a pause after it. Returns false if the budget ran out first. */
export function* stepThrough<Item>(budget: Budget, items: Iterable<Item>, step: (item: Item) => void): Sliced<boolean> {
  for (const item of items) {
    if (!budget.allowsStep()) return false;
    step(item);
    yield;
  }
  return true;
}
