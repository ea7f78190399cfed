import { Shortlist } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";

/** No namespace can have this name. */
export const OTHER = "_other";
/** A count keeps its labels ahead of idle ones for this long, so that their series outlast a few scrapes. */
const RECENT_MS = 300_000;
/** Bounds the memory of a replica that nobody scrapes. */
const MOST_RECENT = 50_000;

export type Labels = { readonly namespace: string; readonly group?: string };

/** A namespace or a group, as a scrape finds it. */
export interface Candidate {
  readonly labels: Labels;
  /** Higher goes first; then what was counted lately; then by `size`. */
  readonly urgency: number;
  readonly size: number;
}

type Ranked = Candidate & { readonly key: string; readonly isRecent: boolean };

function byRank(a: Ranked, b: Ranked): number {
  return (
    b.urgency - a.urgency || Number(b.isRecent) - Number(a.isRecent) || b.size - a.size || compareText(a.key, b.key)
  );
}

const keyOf = (namespace: string, group = ""): string => `${namespace}/${group}`;

/** Decides which namespaces, or which groups, have series of their own. The rest share the labels `other`. */
export class LabelLimit {
  #named = new Map<string, Labels>();
  #leaving: Labels[] = [];
  readonly #lastCounted = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly other: Labels,
    /** Removes the counters of labels that have lost their place. */
    private readonly remove: (labels: Labels) => void,
  ) {}

  /** The labels to count under now. The same object is returned for as long as they have their place. */
  forCount(namespace: string, group?: string): Labels {
    const key = keyOf(namespace, group);
    if (this.#lastCounted.size < MOST_RECENT || this.#lastCounted.has(key))
      this.#lastCounted.set(key, performance.now());
    const named = this.#named.get(key);
    if (named || this.#named.size >= this.most) return named ?? this.other;
    const labels = group === undefined ? { namespace } : { namespace, group };
    this.#named.set(key, labels);
    return labels;
  }

  /** Removes the counters of a deleted namespace, so that a later one of its name starts from zero. */
  forget(namespace: string): void {
    for (const labels of [...this.#named.values(), ...this.#leaving]) {
      if (labels.namespace !== namespace) continue;
      this.#named.delete(keyOf(namespace, labels.group));
      this.remove(labels);
    }
  }

  /** The labels that a candidate of the last `choose` is shown under. */
  shown({ namespace, group }: Labels): Labels {
    return this.#named.get(keyOf(namespace, group)) ?? this.other;
  }

  /** Gives out the places anew. `isKnown` says whether the scrape could read a namespace, and so would have found it. */
  *choose(candidates: Iterable<Candidate>, isKnown: (namespace: string) => boolean): Sliced<void> {
    const recent = this.#lastCounted;
    const since = performance.now() - RECENT_MS;
    for (const [key, time] of recent) if (time < since) recent.delete(key);
    const first = new Shortlist<Ranked>(this.most, byRank);
    const rank = (key: string, each: Candidate): void => first.add({ key, isRecent: recent.has(key), ...each });
    const before = this.#named;
    const found = new Set<string>();
    for (const each of candidates) {
      const key = keyOf(each.labels.namespace, each.labels.group);
      found.add(key);
      rank(key, each);
      yield;
    }
    for (const [key, labels] of before)
      if (!found.has(key) && (recent.has(key) || !isKnown(labels.namespace)))
        rank(key, { labels, urgency: 0, size: 0 });
    this.#named = new Map(first.items.map(({ key, labels }) => [key, before.get(key) ?? labels]));
    // Counters stay for one scrape after they lose their place, or their last counts would never be read.
    const isOut = (labels: Labels): boolean => this.shown(labels) === this.other;
    for (const labels of this.#leaving)
      if (isOut(labels) && !before.has(keyOf(labels.namespace, labels.group))) this.remove(labels);
    this.#leaving = [...before.values()].filter(isOut);
  }
}
