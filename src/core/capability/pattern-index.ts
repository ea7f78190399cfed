import { listBytes, Memo } from "../memo.js";
import { compareText } from "../words.js";
import { compile, type Matcher, specificityOf } from "./match.js";

export interface Pattern<V> {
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
    const specificity = specificityOf(text);
    let pattern: Pattern<V> = { text, specificity, value };
    if (text.includes("*")) {
      const prefix = prefixOf(text);
      const matches = prefix.length === text.length - 1 ? undefined : compile(text);
      const wildcard = { text, specificity, value, matches };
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
    const prefix = prefixOf(text);
    const rest = (this.#byPrefix.get(prefix) ?? []).filter((wildcard) => wildcard.text !== text);
    if (rest.length > 0) this.#byPrefix.set(prefix, rest);
    else this.#byPrefix.delete(prefix);
    this.#countPrefix(prefix, -1);
  }

  /** The patterns that match a subject with no `*`: the most specific first, then alphabetically. */
  match(subject: string): readonly Pattern<V>[] {
    return this.#matches.get(subject, this.#search);
  }

  readonly #search = (subject: string): Pattern<V>[] => {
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
