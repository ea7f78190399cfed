import type { Sliced } from "./slices.js";

/** How much one piece of a turn may do before the rest is left to the next turn. */
export interface Allowance {
  readonly rows: number;
  readonly millis: number;
  /** Milliseconds from any start. It decides only where a turn ends. */
  clock(): number;
}

export const UNLIMITED: Allowance = { rows: Infinity, millis: Infinity, clock: () => 0 };

/** An allowance that is being used up. It counts from the first step, which is always allowed, so every turn gets on. */
export class Budget {
  #lastRow = Number.NaN;
  #endTime = 0;

  constructor(
    private readonly allowance: Allowance,
    private readonly written: { readonly rows: number },
  ) {}

  /** No more steps than this write a row. */
  get rows(): number {
    return this.allowance.rows;
  }

  /** Ask only with a step to take. */
  allowsStep(): boolean {
    const { allowance, written } = this;
    if (!Number.isNaN(this.#lastRow)) return written.rows < this.#lastRow && allowance.clock() < this.#endTime;
    this.#lastRow = written.rows + allowance.rows;
    this.#endTime = allowance.clock() + allowance.millis;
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
