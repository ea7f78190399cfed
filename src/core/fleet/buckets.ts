import { compile } from "../capability/match.js";
import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import { Heap } from "../heap.js";
import { Multimap } from "../multimap.js";
import type { Agent } from "./agent.js";
import { holderCount, type Pool } from "./pool.js";
import type { Route, WaiterRow } from "./rows.js";
import { signatureOf } from "./signature.js";

/** Waiters of one priority that the same agents fit, oldest first. */
export interface Bucket {
  readonly key: string;
  readonly route: Route;
  readonly priority: number;
  /** The requirement under which it is filed, unless it is pinned. */
  readonly anchor: string;
  readonly waiters: Heap<WaiterRow>;
  /** Whether a free slot is not all that it lacks, as found when the fleet had this shape. */
  stuck: { readonly shape: number; readonly isSo: boolean } | undefined;
}

/** The anchors that a pattern in the index matches. */
interface Reach {
  readonly anchors: Set<string>;
  /** The fleet's shape under which all their buckets were found stuck. */
  stuckAt: number | undefined;
}

/** Beyond this many new patterns, one pass through the index is cheaper than one pass for each. */
const FEW_PATTERNS = 16;

/** Files buckets so that a change to one agent visits only those that it might serve, however many are blocked. */
export class Buckets {
  readonly #byKey = new Map<string, Bucket>();
  readonly #byPin = new Multimap<string, Bucket>();
  readonly #byAnchor = new Multimap<string, Bucket>();
  readonly #reach = new WeakMap<Pattern<Pool>, Reach>();
  #newPatterns: Pattern<Pool>[] = [];

  constructor(private readonly index: PatternIndex<Pool>) {}

  all(): IterableIterator<Bucket> {
    return this.#byKey.values();
  }

  open({ route, terms: { priority = 0 } }: WaiterRow): Bucket {
    const key = `${priority}\n${signatureOf(route)}`;
    let bucket = this.#byKey.get(key);
    if (bucket) return bucket;
    const anchor = this.#scarcest(route.requirements);
    bucket = { key, route, priority, anchor, stuck: undefined, waiters: new Heap((a, b) => a.arrival - b.arrival) };
    this.#byKey.set(key, bucket);
    if (route.pin) {
      this.#byPin.add(route.pin, bucket);
    } else {
      this.#byAnchor.add(anchor, bucket);
      this.#extendReach(anchor);
    }
    return bucket;
  }

  close(bucket: Bucket): void {
    this.#byKey.delete(bucket.key);
    if (bucket.route.pin) this.#byPin.delete(bucket.route.pin, bucket);
    else this.#byAnchor.delete(bucket.anchor, bucket);
    if (this.#byAnchor.get(bucket.anchor).size > 0) return;
    for (const pattern of this.index.match(bucket.anchor)) this.#reach.get(pattern)?.anchors.delete(bucket.anchor);
  }

  patternAdded(pattern: Pattern<Pool>): void {
    if (!pattern.text.includes("*")) {
      if (this.#byAnchor.get(pattern.text).size > 0) this.#addReach(pattern, pattern.text);
    } else if (this.#byAnchor.size > 0 && this.#newPatterns.length <= FEW_PATTERNS) {
      this.#newPatterns.push(pattern);
    }
  }

  /** Adds every bucket that the agent fits, and some that it does not. */
  collectFor(agent: Agent, shape: number, found: Set<Bucket>): void {
    const collect = (buckets: ReadonlySet<Bucket>): boolean => {
      const hopeful = [...buckets].filter(({ stuck }) => !(stuck?.isSo && stuck.shape === shape));
      for (const bucket of hopeful) found.add(bucket);
      return hopeful.length > 0;
    };
    this.#reachNewPatterns();
    for (const name of [agent.name, agent.group]) collect(this.#byPin.get(name));
    for (const text of agent.row.capabilities) {
      const pattern = this.index.get(text);
      const reach = pattern && this.#reach.get(pattern);
      if (!reach || reach.stuckAt === shape) continue;
      reach.stuckAt = shape;
      for (const anchor of reach.anchors) if (collect(this.#byAnchor.get(anchor))) reach.stuckAt = undefined;
    }
  }

  #reachNewPatterns(): void {
    if (this.#newPatterns.length === 0) return;
    if (this.#newPatterns.length > FEW_PATTERNS) {
      for (const anchor of this.#byAnchor.keys()) this.#extendReach(anchor);
    } else {
      for (const pattern of this.#newPatterns) {
        const matches = compile(pattern.text);
        for (const anchor of this.#byAnchor.keys()) if (matches(anchor)) this.#addReach(pattern, anchor);
      }
    }
    this.#newPatterns = [];
  }

  #extendReach(anchor: string): void {
    for (const pattern of this.index.match(anchor)) this.#addReach(pattern, anchor);
  }

  #addReach(pattern: Pattern<Pool>, anchor: string): void {
    const anchors = this.#reach.get(pattern)?.anchors ?? new Set();
    this.#reach.set(pattern, { anchors: anchors.add(anchor), stuckAt: undefined });
  }

  #scarcest(requirements: readonly string[]): string {
    const holders = (requirement: string): number => holderCount(this.index.match(requirement));
    return requirements.reduce((best, next) => (holders(next) < holders(best) ? next : best));
  }
}
