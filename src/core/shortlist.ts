import type { Sliced } from "./slices.js";

/** The first few of many items, without holding or sorting them all. Items that compare as equal count as one. */
export class Shortlist<Item> {
  #kept: Item[] = [];
  /** Set once the list is full. Nothing after it can be among the first. */
  #last: Item | undefined;

  constructor(
    private readonly most: number,
    private readonly compare: (a: Item, b: Item) => number,
  ) {}

  add(item: Item): void {
    if (this.#last !== undefined && this.compare(item, this.#last) >= 0) return;
    if (this.#kept.push(item) >= 2 * this.most) this.#cut();
  }

  get items(): Item[] {
    this.#cut();
    return this.#kept;
  }

  #cut(): void {
    const sorted = this.#kept.sort(this.compare);
    this.#kept = sorted
      .filter((item, at) => at === 0 || this.compare(sorted[at - 1] as Item, item) !== 0)
      .slice(0, this.most);
    this.#last = this.#kept[this.most - 1];
  }
}

/** The first of what `choose` makes of the items. It passes over an item by returning undefined. */
export function* firstOf<Item, Chosen>(
  items: Iterable<Item>,
  most: number,
  compare: (a: Chosen, b: Chosen) => number,
  choose: (item: Item) => Chosen | undefined,
): Sliced<Chosen[]> {
  const first = new Shortlist(most, compare);
  for (const item of items) {
    const chosen = choose(item);
    if (chosen !== undefined) first.add(chosen);
    yield;
  }
  return first.items;
}
