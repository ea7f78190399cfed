import { Multimap } from "../multimap.js";
import type { Sliced } from "../slices.js";
import type { Agent } from "./agent.js";
import { Partition, type Patterns } from "./partition.js";
import { holderCount } from "./pool.js";

/** What a partition costs when it is empty, in places. */
const OVERHEAD = 16;
/** Files the partition of every agent, which needs no pattern. */
const EVERYONE = "";

/** The most that one piece of work waits for. They must all fit at once, or each would drive out the last. */
const MOST_AWAITED = 3;

/** Ends work that can pause and has come to a partition that is not whole. */
class Unfilled extends Error {
  constructor(readonly partition: Partition) {
    super("a partition is not whole");
  }
}

/** In all its partitions together a large fleet keeps each agent about four times, and a small one more often. */
function placesFor(agents: number): number {
  return Math.min(32 * agents, 4 * agents + 30_000);
}

function anchorsOf({ patterns: [first] }: Partition): string[] {
  return first?.map(({ text }) => text) ?? [EVERYONE];
}

function* holdersOf(patterns: Patterns[number]): Iterator<Agent> {
  for (const { value } of patterns) yield* value.agents;
}

function overheadOf({ patterns }: Partition): number {
  return patterns.reduce((sum, { length }) => sum + length, OVERHEAD);
}

/** The partitions that decisions have needed lately, kept up to date as agents change. */
export class Partitions {
  /** The least recently used first. */
  readonly #byKey = new Map<string, Partition>();
  readonly #byAnchor = new Multimap<string, Partition>();
  #places = 0;
  #mayPause = false;

  /** `atOnce` is how many agents it looks at between pauses. */
  constructor(
    private readonly agents: ReadonlyMap<string, Agent>,
    private readonly kindOf: (agent: Agent) => string,
    private readonly atOnce: number,
  ) {}

  /** Runs work that may need a large partition. If so, the work is undone, and runs again once that is made in slices. */
  *patiently<Result>(work: () => Result, undo?: () => void): Sliced<Result> {
    for (let awaited = 0; ; awaited++) {
      let partition: Partition;
      try {
        this.#mayPause = awaited < MOST_AWAITED;
        return work();
      } catch (error) {
        if (!(error instanceof Unfilled)) throw error;
        partition = error.partition;
      } finally {
        this.#mayPause = false;
      }
      undo?.();
      for (; !partition.isWhole; yield) this.#fill(partition, this.atOnce);
    }
  }

  /** The first call for some patterns looks at every holder of those of the scarcest requirement. */
  of(patterns: Patterns): Partition {
    // Requirements that match the same patterns are one requirement here.
    const distinct = new Map(patterns.map((each) => [each.map(({ id }) => id).join(), each]));
    const key = [...distinct.keys()].sort().join(" ");
    const partition = this.#byKey.get(key) ?? this.#begin([...distinct.values()]);
    this.#byKey.delete(key);
    for (const [oldKey, old] of this.#byKey) {
      if (this.#places <= placesFor(this.agents.size)) break;
      this.#drop(oldKey, old);
    }
    this.#byKey.set(key, partition);
    this.#fill(partition, this.#mayPause ? this.atOnce : Infinity);
    if (!partition.isWhole) throw new Unfilled(partition);
    return partition;
  }

  /** Call after any change to an agent but in its load. `held` are the patterns that it had before. */
  refile(agent: Agent, held: readonly string[] = []): void {
    if (this.#byKey.size === 0) return;
    const touched = new Set<Partition>();
    for (const texts of [[EVERYONE], held, agent.row.capabilities])
      for (const text of texts) for (const partition of this.#byAnchor.get(text)) touched.add(partition);
    for (const partition of touched) {
      this.#places -= partition.size;
      partition.remove(agent);
      if (this.agents.get(agent.name) === agent) partition.add(agent);
      this.#places += partition.size;
    }
  }

  /** For a change that can tell apart agents of any cohort. */
  clear(): void {
    for (const [key, partition] of this.#byKey) this.#drop(key, partition);
  }

  #begin(patterns: Patterns): Partition {
    const sorted = patterns.toSorted((a, b) => holderCount(a) - holderCount(b));
    const partition = new Partition(sorted, this.kindOf, sorted[0] ? holdersOf(sorted[0]) : this.agents.values());
    for (const text of anchorsOf(partition)) this.#byAnchor.add(text, partition);
    this.#places += overheadOf(partition);
    return partition;
  }

  #fill(partition: Partition, most: number): void {
    this.#places -= partition.size;
    partition.fill(most);
    this.#places += partition.size;
  }

  #drop(key: string, partition: Partition): void {
    this.#byKey.delete(key);
    for (const text of anchorsOf(partition)) this.#byAnchor.delete(text, partition);
    partition.disband();
    this.#places -= partition.size + overheadOf(partition);
  }
}
