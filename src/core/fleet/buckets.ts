import { compile } from "../capability/match.js";
import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import { Heap } from "../heap.js";
import { Multimap } from "../multimap.js";
import { forEachOf, type Sliced } from "../slices.js";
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

function* filedUnder(buckets: Multimap<string, Bucket>, keys: Iterable<string>): Generator<Bucket> {
  for (const key of keys) yield* buckets.get(key);
}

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

  /** Adds every bucket that one of the agents fits, and some that none does. */
  *collectFor(agents: readonly Agent[], shape: number, found: Set<Bucket>): Sliced<void> {
    if (this.#newPatterns.length > 0) yield* this.#reachNewPatterns();
    // Each is visited once, however many of the agents share it.
    const [pins, reaches] = [new Set<string>(), new Set<Reach>()];
    for (const agent of agents) {
      pins.add(agent.name).add(agent.group);
      for (const text of agent.row.capabilities) {
        const pattern = this.index.get(text);
        const reach = pattern && this.#reach.get(pattern);
        if (reach && reach.stuckAt !== shape) reaches.add(reach);
      }
      yield;
    }
    const isHopeful = ({ stuck }: Bucket): boolean => !(stuck?.isSo && stuck.shape === shape);
    yield* forEachOf(filedUnder(this.#byPin, pins), (bucket) => isHopeful(bucket) && found.add(bucket));
    for (const reach of reaches) {
      reach.stuckAt = shape;
      yield* forEachOf(filedUnder(this.#byAnchor, reach.anchors), (bucket) => {
        if (!isHopeful(bucket)) return;
        found.add(bucket);
        reach.stuckAt = undefined;
      });
      yield;
    }
  }

  *#reachNewPatterns(): Sliced<void> {
    if (this.#newPatterns.length > FEW_PATTERNS) {
      yield* forEachOf(this.#byAnchor.keys(), (anchor) => this.#extendReach(anchor));
    } else {
      for (const pattern of this.#newPatterns) {
        const matches = compile(pattern.text);
        yield* forEachOf(this.#byAnchor.keys(), (anchor) => matches(anchor) && this.#addReach(pattern, anchor));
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
