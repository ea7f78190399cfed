import type { Fleet } from "../../core/fleet/fleet.js";
import type { AgentRow } from "../../core/fleet/rows/agents.js";
import { Shortlist } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { DecisionRow, RecordedChange } from "../../store/entities/record.js";

interface Down {
  readonly agent: string;
  readonly capability: string;
  readonly since?: number;
}

/** Those without a date are older than the record, and so come first. */
function longestFirst(a: Down, b: Down): number {
  return (a.since ?? 0) - (b.since ?? 0) || compareText(a.agent, b.agent) || compareText(a.capability, b.capability);
}

/** The capabilities that are down, each dated by the newest change before which it was not. */
export class DownCapabilities {
  readonly #undated = new Map<string, readonly string[]>();
  readonly #first: Shortlist<Down>;

  private constructor(most: number) {
    this.#first = new Shortlist(most, longestFirst);
  }

  static *of(fleet: Fleet, most: number): Sliced<DownCapabilities> {
    const down = new DownCapabilities(most);
    for (const { name, row } of fleet.agents.byName.values()) {
      if (row.downCapabilities.length > 0) down.#undated.set(name, row.downCapabilities);
      yield;
    }
    return down;
  }

  get done(): boolean {
    return this.#undated.size === 0;
  }

  /** Hears of the changes, newest first. */
  undo({ createTime: since }: DecisionRow, { table, name: agent, before }: RecordedChange): void {
    const undated = table === "agent" ? this.#undated.get(agent) : undefined;
    if (!undated) return;
    const earlier = new Set((before as AgentRow | null)?.downCapabilities);
    for (const capability of undated) if (!earlier.has(capability)) this.#first.add({ agent, capability, since });
    const rest = undated.filter((capability) => earlier.has(capability));
    if (rest.length > 0) this.#undated.set(agent, rest);
    else this.#undated.delete(agent);
  }

  *longest(): Sliced<Down[]> {
    for (const [agent, list] of this.#undated) {
      for (const capability of list) this.#first.add({ agent, capability });
      yield;
    }
    return this.#first.items;
  }
}
