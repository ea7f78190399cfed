import { listBytes, Memo } from "../memo.js";
import { compareText } from "../words.js";
import { compile, hasInnerWildcard, type Matcher, specificityOf } from "./match.js";

export interface Pattern<V> {
  /** A pattern that leaves the index and enters it again gets another. */
  readonly id: number;
  readonly text: string;
  readonly specificity: number;
  readonly value: V;
}

interface Wildcard<V> extends Pattern<V> {
  /** Absent where the prefix settles the match. */
  readonly matches: Matcher | undefined;
}

function prefixOf(text: string): string {
  return text.slice(0, text.indexOf("*"));
}

function bestFirst<V>(a: Pattern<V>, b: Pattern<V>): number {
  return b.specificity - a.specificity || compareText(a.text, b.text);
}

/**
 * Finds the patterns that match a subject without looking at the others. Wildcards are filed by their literal prefix:
 * a trie flattened into one map and the prefix lengths in use, which needs no node for each character.
 */
export class PatternIndex<V> {
  /** How many patterns have an inner wildcard. Each is tried on every subject that starts as it does. */
  innerWildcards = 0;
  #lastId = 0;
  readonly #patterns = new Map<string, Pattern<V>>();
  readonly #byPrefix = new Map<string, Wildcard<V>[]>();
  readonly #prefixLengths = new Map<number, number>();
  readonly #matches = new Memo<readonly Pattern<V>[]>(listBytes);

  get size(): number {
    return this.#patterns.size;
  }

  get(text: string): Pattern<V> | undefined {
    return this.#patterns.get(text);
  }

  all(): IterableIterator<Pattern<V>> {
    return this.#patterns.values();
  }

  /** Adds a pattern that is not in the index yet. */
  add(text: string, value: V): Pattern<V> {
    const [id, specificity] = [++this.#lastId, specificityOf(text)];
    let pattern: Pattern<V> = { id, text, specificity, value };
    if (text.includes("*")) {
      const prefix = prefixOf(text);
      const matches = hasInnerWildcard(text) ? compile(text) : undefined;
      if (matches) this.innerWildcards++;
      const wildcard = { id, text, specificity, value, matches };
      const filed = this.#byPrefix.get(prefix);
      if (filed) filed.push(wildcard);
      else this.#byPrefix.set(prefix, [wildcard]);
      this.#countPrefix(prefix, 1);
      pattern = wildcard;
    }
    this.#patterns.set(text, pattern);
    this.#matches.clear();
    return pattern;
  }

  delete(text: string): void {
    if (!this.#patterns.delete(text)) return;
    this.#matches.clear();
    if (!text.includes("*")) return;
    if (hasInnerWildcard(text)) this.innerWildcards--;
    const prefix = prefixOf(text);
    const rest = (this.#byPrefix.get(prefix) ?? []).filter((wildcard) => wildcard.text !== text);
    if (rest.length > 0) this.#byPrefix.set(prefix, rest);
    else this.#byPrefix.delete(prefix);
    this.#countPrefix(prefix, -1);
  }

  /** The patterns that match a subject with no `*`: the most specific first, then alphabetically. */
  match(subject: string): readonly Pattern<V>[] {
    return this.#matches.get(subject, this.search);
  }

  /** As `match`, for subjects that are too many to remember. */
  readonly search = (subject: string): Pattern<V>[] => {
    const exact = this.#patterns.get(subject);
    const found = exact ? [exact] : [];
    for (const length of this.#prefixLengths.keys()) {
      if (length > subject.length) continue;
      for (const wildcard of this.#byPrefix.get(subject.slice(0, length)) ?? [])
        if (!wildcard.matches || wildcard.matches(subject)) found.push(wildcard);
    }
    return found.sort(bestFirst);
  };

  #countPrefix(prefix: string, step: number): void {
    const count = (this.#prefixLengths.get(prefix.length) ?? 0) + step;
    if (count > 0) this.#prefixLengths.set(prefix.length, count);
    else this.#prefixLengths.delete(prefix.length);
  }
}
