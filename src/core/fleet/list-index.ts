import { matchesAny } from "../capability/match.js";
import { type Pattern, PatternIndex } from "../capability/pattern-index.js";
import { holderCount } from "./pool.js";

/** Up to this many rows, trying each costs less than a search. */
const FEW = 32;

/** Rules, quotas or preferences by the patterns of one of their lists. It gives them in the order of `compare`. */
export class ListIndex<Row extends { readonly name: string }> {
  readonly #patterns = new PatternIndex<Set<Row>>();

  constructor(
    private readonly listOf: (row: Row) => readonly string[],
    private readonly compare: (a: Row, b: Row) => number,
  ) {}

  get innerWildcards(): number {
    return this.#patterns.innerWildcards;
  }

  replace(before: Row | undefined, row: Row | null): void {
    for (const text of before ? this.listOf(before) : []) {
      const holders = this.#patterns.get(text)?.value;
      if (before && holders?.delete(before) && holders.size === 0) this.#patterns.delete(text);
    }
    if (row)
      for (const text of this.listOf(row))
        (this.#patterns.get(text) ?? this.#patterns.add(text, new Set())).value.add(row);
  }

  readonly matching = (subject: string): Row[] => this.#holdersOf(this.#patterns.search(subject));

  /** Those of the rows that match the subject. It goes through them, or through all that match, whichever are fewer. */
  among(rows: readonly Row[], subject: string): Row[] {
    if (rows.length <= FEW) return rows.filter((row) => matchesAny(this.listOf(row), subject));
    const found = this.#patterns.search(subject);
    return holderCount(found) < rows.length
      ? this.#holdersOf(found).filter((row) => this.#isIn(rows, row))
      : rows.filter((row) => found.some(({ value }) => value.has(row)));
  }

  /** Equal for subjects that match the same rows. A row that spells out many of them does not tell them apart. */
  classOf(subject: string): string {
    let found = "";
    for (const { id, text, value } of this.#patterns.size > 0 ? this.#patterns.search(subject) : []) {
      if (text !== subject) found += `*${id}`;
      else for (const { name } of value) found += `\t${name}`;
    }
    return found;
  }

  #holdersOf(patterns: readonly Pattern<Set<Row>>[]): Row[] {
    const rows: Row[] = [];
    for (const { value } of patterns) for (const row of value) rows.push(row);
    return (patterns.length > 1 ? [...new Set(rows)] : rows).sort(this.compare);
  }

  #isIn(sorted: readonly Row[], row: Row): boolean {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.compare(sorted[middle] as Row, row) < 0) low = middle + 1;
      else high = middle;
    }
    return sorted[low] === row;
  }
}
