import { matchesAny } from "../capability/match.js";
import { PatternIndex } from "../capability/pattern-index.js";
import { compareText } from "../words.js";
import { holderCount } from "./pool.js";
import type { RuleRow } from "./rows.js";

export type RuleList = "principals" | "capabilities" | "groups";

/** Up to this many rules, trying each costs less than a search. */
const FEW = 32;

function denyFirst(a: RuleRow, b: RuleRow): number {
  return compareText(b.effect, a.effect) || compareText(a.name, b.name);
}

function has(sorted: readonly RuleRow[], rule: RuleRow): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (denyFirst(sorted[middle] as RuleRow, rule) < 0) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === rule;
}

/** Rules by the patterns of one of their lists. It gives them DENY first, and then by name. */
export class RuleIndex {
  readonly #patterns = new PatternIndex<Set<RuleRow>>();

  constructor(private readonly list: RuleList) {}

  get innerWildcards(): number {
    return this.#patterns.innerWildcards;
  }

  replace(before: RuleRow | undefined, row: RuleRow | null): void {
    for (const text of before?.[this.list] ?? []) {
      const holders = this.#patterns.get(text)?.value;
      if (before && holders?.delete(before) && holders.size === 0) this.#patterns.delete(text);
    }
    if (row)
      for (const text of row[this.list])
        (this.#patterns.get(text) ?? this.#patterns.add(text, new Set())).value.add(row);
  }

  readonly matching = (subject: string): RuleRow[] =>
    [...new Set(this.#patterns.search(subject).flatMap(({ value }) => [...value]))].sort(denyFirst);

  /** Those of the rules that match the subject. It goes through them, or through all that match, whichever are fewer. */
  among(rules: readonly RuleRow[], subject: string): RuleRow[] {
    if (rules.length <= FEW) return rules.filter((rule) => matchesAny(rule[this.list], subject));
    const found = this.#patterns.search(subject);
    return holderCount(found) < rules.length
      ? this.matching(subject).filter((rule) => has(rules, rule))
      : rules.filter((rule) => found.some(({ value }) => value.has(rule)));
  }

  /** Equal for subjects that match the same rules. A rule that spells out many of them does not tell them apart. */
  classOf(subject: string): string {
    let found = "";
    for (const { id, text, value } of this.#patterns.search(subject)) {
      if (text !== subject) found += `*${id}`;
      else for (const { name } of value) found += `\t${name}`;
    }
    return found;
  }
}
