import type { Fleet } from "../../core/fleet/fleet.js";
import type { AgentRow } from "../../core/fleet/rows.js";
import { compareText } from "../../core/words.js";
import type { DecisionRow, RecordedChange } from "../../store/entities/record.js";

export interface Down {
  readonly agent: string;
  readonly capability: string;
  readonly since?: number;
}

/** The capabilities that are down, each dated by the newest change before which it was not. */
export class DownCapabilities {
  readonly #undated = new Map<string, readonly string[]>();
  readonly #dated: Down[] = [];

  constructor(fleet: Fleet) {
    for (const { name, downCapabilities } of fleet.rows("agent"))
      if (downCapabilities.length > 0) this.#undated.set(name, downCapabilities);
  }

  get done(): boolean {
    return this.#undated.size === 0;
  }

  /** Hears of the changes, newest first. */
  undo({ createTime: since }: DecisionRow, { table, name: agent, before }: RecordedChange): void {
    const undated = table === "agent" ? this.#undated.get(agent) : undefined;
    if (!undated) return;
    const earlier = new Set((before as AgentRow | null)?.downCapabilities);
    for (const capability of undated) if (!earlier.has(capability)) this.#dated.push({ agent, capability, since });
    const rest = undated.filter((capability) => earlier.has(capability));
    if (rest.length > 0) this.#undated.set(agent, rest);
    else this.#undated.delete(agent);
  }

  /** Those without a date are older than the record, and so come first. */
  longestFirst(): Down[] {
    const undated: Down[] = [...this.#undated].flatMap(([agent, list]) =>
      list.map((capability) => ({ agent, capability })),
    );
    return [...undated, ...this.#dated].sort(
      (a, b) =>
        (a.since ?? 0) - (b.since ?? 0) || compareText(a.agent, b.agent) || compareText(a.capability, b.capability),
    );
  }
}
