import type { Pattern } from "../capability/pattern-index.js";
import type { Handle } from "../heap.js";
import type { Agent } from "./agent.js";
import { Cohort } from "./cohort.js";
import type { Pool } from "./pool.js";

/** For each requirement, the patterns that match it, the best first. */
export type Patterns = readonly (readonly Pattern<Pool>[])[];

/** The agents that hold one of the patterns for each requirement, in cohorts. */
export class Partition {
  readonly cohorts = new Map<string, Cohort>();
  readonly #places = new Map<Agent, { readonly cohort: Cohort; readonly member: Handle<Agent> }>();

  /** `kindOf` is equal for agents that the gates treat alike, their patterns aside. */
  constructor(
    readonly patterns: Patterns,
    private readonly kindOf: (agent: Agent) => string,
  ) {}

  get size(): number {
    return this.#places.size;
  }

  cohortOf(agent: Agent): Cohort | undefined {
    return this.#places.get(agent)?.cohort;
  }

  /** Does nothing if the agent is here already, or does not belong. */
  add(agent: Agent): void {
    if (this.#places.has(agent)) return;
    let matched = "";
    for (const patterns of this.patterns) {
      const at = patterns.findIndex(({ value }) => value.has(agent));
      if (at < 0) return;
      matched += `${at} `;
    }
    const key = matched + this.kindOf(agent);
    const cohort = this.cohorts.get(key) ?? new Cohort(key);
    if (cohort.size === 0) this.cohorts.set(key, cohort);
    this.#places.set(agent, { cohort, member: cohort.add(agent) });
  }

  remove(agent: Agent): void {
    const place = this.#places.get(agent);
    if (!place) return;
    this.#places.delete(agent);
    place.cohort.remove(place.member);
    if (place.cohort.size === 0) this.cohorts.delete(place.cohort.key);
  }
}
