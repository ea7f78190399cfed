import { compile } from "../capability/match.js";
import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import { Multimap } from "../multimap.js";
import { Tally } from "../shares.js";
import { forEachOf, type Sliced } from "../slices.js";
import type { Agent } from "./agent.js";
import { allowanceId } from "./allowances.js";
import type { Bucket } from "./bucket.js";
import { Line } from "./line.js";
import { holderCount, type Pool } from "./pool.js";
import type { AllowanceKey } from "./rows/policy.js";

/** The buckets that wait for the holders of some patterns, or for a pin. */
export interface Shelf extends Pick<Blockage, "quotas" | "passesClaims"> {
  readonly id: string;
  /** The patterns' ids, or the pin after a `=`. */
  readonly reachedBy: readonly (number | string)[];
  /** Those that a free slot may help. */
  readonly line: Line;
  /** Those that it cannot, as long as the fleet keeps the shape `stuckAt`. */
  readonly stuck: Set<Bucket>;
  stuckAt: number;
}

/** The buckets that wait for room in an allowance. */
export interface AllowanceLine extends AllowanceKey {
  readonly id: string;
  /** They may take room that is kept for a waiter. */
  readonly passesClaims: boolean;
  readonly line: Line;
}

/** What kept a bucket's first waiter from every agent. */
export interface Blockage {
  /** A free slot is not all that it lacks. */
  readonly isStuck: boolean;
  /** A change to an agent that has no free slot may help it. */
  readonly followsShape: boolean;
  readonly allowances: readonly AllowanceKey[];
  /** The names of the quotas that cover it as they do any principal's work. */
  readonly quotas: readonly string[];
  readonly passesClaims: boolean;
}

interface Filing {
  readonly anchor: string;
  readonly shelf: Shelf;
  readonly awaits: readonly AllowanceLine[];
}

/** Beyond this many new patterns, one pass through the index is cheaper than one pass for each. */
const FEW_PATTERNS = 16;

/** Files each bucket under what it waits for, so that a change visits only those that it might serve. */
export class Buckets {
  readonly byKey = new Map<string, Bucket>();
  /** Those that any agent may serve. A bucket leaves it by being filed. */
  readonly untried = new Line();
  readonly #filings = new Map<Bucket, Filing>();
  readonly #shelves = new Map<string, Shelf>();
  readonly #reach = new Multimap<number | string, Shelf>();
  /** How many are filed under each requirement, which is their scarcest. */
  readonly #anchors = new Tally<string>();
  readonly #allowanceLines = new Map<string, AllowanceLine>();
  readonly #followingShape = new Set<Bucket>();
  #triedAt = 0;
  #newPatterns: Pattern<Pool>[] = [];

  constructor(private readonly index: PatternIndex<Pool>) {}

  all(): IterableIterator<Bucket> {
    return this.byKey.values();
  }

  /** Takes a bucket out of every line, which must come before its first waiter changes to an older one. */
  unfile(bucket: Bucket): void {
    this.untried.delete(bucket);
    const filing = this.#filings.get(bucket);
    if (!filing) return;
    const { anchor, shelf, awaits } = filing;
    this.#filings.delete(bucket);
    this.#anchors.add(anchor, -1);
    this.#followingShape.delete(bucket);
    shelf.line.delete(bucket);
    shelf.stuck.delete(bucket);
    for (const { line } of awaits) line.delete(bucket);
    this.#dropEmpty(filing);
  }

  /** Files a bucket that could not be served. It keeps its place in each line in which it stays. */
  file(bucket: Bucket, blockage: Blockage, shape: number): void {
    const { isStuck, followsShape, allowances, passesClaims } = blockage;
    const { pin, requirements } = bucket.route;
    const before = this.#filings.get(bucket);
    const anchor = before?.anchor ?? (pin === undefined ? this.#scarcest(requirements) : "");
    const reachedBy = pin === undefined ? this.index.match(anchor).map(({ id }) => id) : [`=${pin}`];
    const shelf = this.#shelfFor(reachedBy, blockage);
    const awaits = allowances.map((allowance) => this.#lineFor(allowance, passesClaims));
    this.untried.delete(bucket);
    if (before && (isStuck || before.shelf !== shelf)) before.shelf.line.delete(bucket);
    before?.shelf.stuck.delete(bucket);
    for (const left of before?.awaits ?? []) if (!awaits.includes(left)) left.line.delete(bucket);

    if (isStuck && shelf.stuck.size === 0) shelf.stuckAt = shape;
    (isStuck ? shelf.stuck : shelf.line).add(bucket);
    for (const { line } of awaits) line.add(bucket);
    if (followsShape) this.#followingShape.add(bucket);
    else this.#followingShape.delete(bucket);
    if (!before) this.#anchors.add(anchor, 1);
    this.#filings.set(bucket, { anchor, shelf, awaits });
    if (before) this.#dropEmpty(before);
  }

  patternAdded(pattern: Pattern<Pool>): void {
    const matters = pattern.text.includes("*") ? this.#anchors.total > 0 : this.#anchors.of(pattern.text) > 0;
    if (matters && this.#newPatterns.length <= FEW_PATTERNS) this.#newPatterns.push(pattern);
  }

  /** Whether `wakeAfterChanges` has anything to do. */
  hasChanged(shape: number): boolean {
    return this.#newPatterns.length > 0 || (this.#followingShape.size > 0 && this.#triedAt !== shape);
  }

  /** Has those tried again that a new pattern matches, and those that any change may help. */
  *wakeAfterChanges(shape: number): Sliced<void> {
    const wake = (bucket: Bucket): void => this.untried.add(bucket);
    if (this.#triedAt !== shape) yield* forEachOf(this.#followingShape, wake);
    this.#triedAt = shape;
    if (this.#newPatterns.length === 0) return;
    const matchers =
      this.#newPatterns.length > FEW_PATTERNS ? [Boolean] : this.#newPatterns.map(({ text }) => compile(text));
    this.#newPatterns = [];
    yield* forEachOf(
      this.#filings,
      ([bucket, { anchor }]) => matchers.some((matches) => matches(anchor)) && wake(bucket),
    );
  }

  /** The shelves that hold every bucket that the agent fits, and some that it does not. */
  *shelvesOf({ name, group, row }: Agent): Generator<Shelf> {
    if (this.#reach.size === 0) return;
    for (const pin of [name, group]) yield* this.#reach.get(`=${pin}`);
    for (const text of row.capabilities) yield* this.#reach.get(this.index.get(text)?.id ?? 0);
  }

  *unstick(shelf: Shelf, shape: number): Sliced<void> {
    if (shelf.stuckAt === shape) return;
    yield* forEachOf(shelf.stuck, (bucket) => shelf.line.add(bucket));
    shelf.stuck.clear();
  }

  linesAwaiting(allowance: AllowanceKey): AllowanceLine[] {
    if (this.#allowanceLines.size === 0) return [];
    return [true, false].flatMap((passes) => this.#allowanceLines.get(`${passes} ${allowanceId(allowance)}`) ?? []);
  }

  #lineFor({ meter, key }: AllowanceKey, passesClaims: boolean): AllowanceLine {
    const id = `${passesClaims} ${allowanceId({ meter, key })}`;
    const found = this.#allowanceLines.get(id) ?? { id, meter, key, passesClaims, line: new Line() };
    this.#allowanceLines.set(id, found);
    return found;
  }

  #shelfFor(reachedBy: Shelf["reachedBy"], { quotas, passesClaims }: Blockage): Shelf {
    const id = quotas.length === 0 ? reachedBy.join() : JSON.stringify([reachedBy, quotas, passesClaims]);
    const known = this.#shelves.get(id);
    if (known) return known;
    const shelf = { id, reachedBy, quotas, passesClaims, line: new Line(), stuck: new Set<Bucket>(), stuckAt: 0 };
    this.#shelves.set(id, shelf);
    for (const key of reachedBy) this.#reach.add(key, shelf);
    return shelf;
  }

  #dropEmpty({ shelf, awaits }: Filing): void {
    for (const { id, line } of awaits) if (line.isEmpty) this.#allowanceLines.delete(id);
    if (!shelf.line.isEmpty || shelf.stuck.size > 0) return;
    this.#shelves.delete(shelf.id);
    for (const key of shelf.reachedBy) this.#reach.delete(key, shelf);
  }

  #scarcest(requirements: readonly string[]): string {
    const holders = (requirement: string): number => holderCount(this.index.match(requirement));
    return requirements.reduce((best, next) => (holders(next) < holders(best) ? next : best));
  }
}
