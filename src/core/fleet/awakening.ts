import { forEachOf, type Sliced } from "../slices.js";
import type { Agent } from "./agent.js";
import { type Bucket, compareBuckets } from "./bucket.js";
import type { AllowanceLine, Shelf } from "./buckets.js";
import { Line } from "./line.js";

/** With more lines than this, putting their buckets into one costs less than comparing their firsts at every step. */
const FEW_LINES = 64;

/** Why a line is awake. With neither, its buckets have yet to be tried at all. */
interface Cause {
  /** No other agent has changed. */
  readonly agents?: Agent[];
  /** The one whose line those agents woke. */
  readonly shelf?: Shelf;
  readonly allowance?: AllowanceLine;
}

/** What quotas say of a whole line, given its first bucket. */
export interface Prospects {
  hasRoom(allowance: AllowanceLine, first: Bucket): boolean;
  /** True if the agent can serve none of the shelf now, and will be woken when it may. */
  park(agent: Agent, shelf: Shelf, first: Bucket): boolean;
}

export interface Next extends Cause {
  readonly bucket: Bucket;
}

/** The lines in which a waiter may have become placeable, and how far they have been gone through. */
export class Awakening {
  /** How often later changes have added to it. */
  additions = 0;
  readonly #causes = new Map<Line, Cause>();
  /** The lines in which buckets were set aside. */
  readonly #passedOver = new Set<Line>();
  #merged: Line | undefined;

  constructor(private readonly untried: Line) {}

  *wakeFor(line: Line, cause: Cause): Sliced<void> {
    if (this.#passedOver.delete(line)) yield* line.putBack();
    if (this.#causes.size < FEW_LINES || this.#causes.has(line)) return this.#add(line, cause);
    this.#merged ??= new Line();
    const into = cause.agents ? this.#merged : this.untried;
    yield* forEachOf(line.buckets(), (bucket) => into.add(bucket));
    if (cause.agents) this.#add(into, { agents: cause.agents });
  }

  /** The bucket to try next. Grants only make room scarcer, so a line whose cause is used up is not looked at again. */
  next({ hasRoom, park }: Prospects): Next | undefined {
    const untried = this.untried.first;
    let next: Next | undefined = untried && { bucket: untried };
    for (const [line, cause] of this.#causes) {
      const { agents, shelf, allowance } = cause;
      const bucket = line.first;
      const isSpent = (agent: Agent): boolean => !agent.open || (!!bucket && !!shelf && park(agent, shelf, bucket));
      while (agents?.length && isSpent(agents.at(-1) as Agent)) agents.pop();
      if (!bucket || agents?.length === 0 || (allowance && !hasRoom(allowance, bucket))) this.#causes.delete(line);
      else if (!next || compareBuckets(bucket, next.bucket) < 0) next = { bucket, ...cause };
      else if (bucket === next.bucket) next = { bucket };
    }
    return next;
  }

  /** The bucket could not be served, so the lines go on without it. */
  passOver(bucket: Bucket): void {
    this.#merged?.delete(bucket);
    for (const line of this.#causes.keys()) if (line.setAside(bucket)) this.#passedOver.add(line);
  }

  /** For a bucket that leaves every line. */
  forget(bucket: Bucket): void {
    this.#merged?.delete(bucket);
  }

  *end(): Sliced<void> {
    for (const line of this.#passedOver) yield* line.putBack();
  }

  #add(line: Line, cause: Cause): void {
    const agents = this.#causes.get(line)?.agents;
    if (!agents) this.#causes.set(line, { ...cause, agents: cause.agents && [...cause.agents] });
    else for (const agent of cause.agents ?? []) agents.push(agent);
  }
}
