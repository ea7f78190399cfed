// The engine's turns for one namespace under a simulated clock, with no I/O.

import { putAgent } from "../src/core/commands/put-agent.js";
import type { Draft } from "../src/core/fleet/draft.js";
import { Fleet } from "../src/core/fleet/fleet.js";
import type { Change } from "../src/core/fleet/rows/tables.js";
import { Heap } from "../src/core/heap.js";
import { DEFAULT_LIMITS } from "../src/core/limits.js";
import { atOnce } from "../src/core/slices.js";
import { EMPTY_HEAD } from "../src/engine/memory.js";
import { decideTurn } from "../src/engine/turn.js";

export const DAY = 86_400_000;

type Step = (draft: Draft) => void;

type Declaration = Parameters<typeof putAgent>[1];

/** Puts an agent that takes tasks. */
export function declare(
  draft: Draft,
  agent: Pick<Declaration, "name" | "capabilities" | "capacity"> & Partial<Declaration>,
): void {
  const unset = { group: "pool", description: "", version: "", endpoint: "", credentials: [] };
  putAgent(draft, { ...unset, acceptsTasks: true, ...agent }, "agent");
}

export class Timeline {
  readonly fleet = new Fleet();
  now = 0;
  readonly #events = new Heap<{ time: number; order: number; run: Step }>(
    (a, b) => a.time - b.time || a.order - b.order,
  );
  #head = EMPTY_HEAD;
  #scheduled = 0;

  at(time: number, run: Step): void {
    this.#events.add({ time: Math.round(time), order: this.#scheduled++, run });
  }

  /** Runs until no event or task is left. `follow` hears of each change, and `advance` before the clock moves. */
  play(follow: (change: Change) => void, advance?: (time: number) => void): void {
    while (this.#events.size + this.fleet.tasks.size > 0) {
      const due = this.#head.dueTime;
      const event = (this.#events.first?.time ?? Infinity) <= due ? this.#events.takeFirst() : undefined;
      advance?.(event?.time ?? due);
      this.now = event?.time ?? due;
      for (const change of this.#turn(event?.run)) follow(change);
    }
  }

  #turn(run: Step | undefined): readonly Change[] {
    const clock = { now: () => this.now, randomId: () => String(this.#scheduled) };
    const { commit, changes, outcomes } = atOnce(
      decideTurn(
        { id: "", clock, limits: DEFAULT_LIMITS, observers: [] },
        { namespace: "", fleet: this.fleet, liveReplicas: new Set(), counter: 0 },
        run ? [{ work: { run: ({ draft }) => run(draft) }, resolve() {}, reject() {} }] : [],
        { kind: "locked", head: this.#head, clock: this.now },
      ),
    );
    for (const outcome of outcomes) if ("error" in outcome) throw outcome.error;
    this.#head = commit.after;
    return changes;
  }
}
