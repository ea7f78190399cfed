import type { Pattern } from "../capability/pattern-index.js";
import type { Handle } from "../heap.js";
import type { Agent } from "./agent.js";
import { Cohort } from "./cohort.js";
import type { Pool } from "./pool.js";

/** For each requirement, the patterns that match it, the best first. */
export type Patterns = readonly (readonly Pattern<Pool>[])[];

/** An agent's places are a list that hangs from it: a map for each partition took twice as long to fill. */
export interface Place {
  readonly partition: Partition;
  readonly cohort: Cohort;
  readonly member: Handle<Agent>;
  next: Place | undefined;
}

function unlink(agent: Agent, partition: Partition): void {
  let place = agent.places as Place;
  if (place.partition === partition) {
    agent.places = place.next;
    return;
  }
  while (place.next && place.next.partition !== partition) place = place.next;
  place.next = place.next?.next;
}

/** The agents that hold one of the patterns for each requirement, in cohorts. */
export class Partition {
  readonly cohorts = new Map<string, Cohort>();
  size = 0;
  /** The agents that it has yet to look at. Any that changes meanwhile is filed by itself. */
  #unseen: Iterator<Agent> | undefined;

  /** `kindOf` is equal for agents that the gates treat alike, their patterns aside. */
  constructor(
    readonly patterns: Patterns,
    private readonly kindOf: (agent: Agent) => string,
    candidates: Iterator<Agent>,
  ) {
    this.#unseen = candidates;
  }

  get isWhole(): boolean {
    return this.#unseen === undefined;
  }

  /** Looks at up to so many more of its candidates. */
  fill(most: number): void {
    for (let looks = 0; this.#unseen && looks < most; looks++) {
      const { done, value } = this.#unseen.next();
      if (done) this.#unseen = undefined;
      else this.add(value);
    }
  }

  cohortOf(agent: Agent): Cohort | undefined {
    return this.#placeOf(agent)?.cohort;
  }

  /** Does nothing if the agent is here already, or does not belong. */
  add(agent: Agent): void {
    if (this.#placeOf(agent)) return;
    let matched = "";
    for (const patterns of this.patterns) {
      const at = patterns.findIndex(({ value }) => value.has(agent));
      if (at < 0) return;
      matched += `${at} `;
    }
    const key = matched + this.kindOf(agent);
    const cohort = this.cohorts.get(key) ?? new Cohort(key);
    if (cohort.size === 0) this.cohorts.set(key, cohort);
    agent.places = { partition: this, cohort, member: cohort.add(agent), next: agent.places };
    this.size++;
  }

  remove(agent: Agent): void {
    const place = this.#placeOf(agent);
    if (!place) return;
    unlink(agent, this);
    this.size--;
    place.cohort.remove(place.member);
    if (place.cohort.size === 0) this.cohorts.delete(place.cohort.key);
  }

  /** Its agents no longer refer to it. */
  disband(): void {
    this.#unseen = undefined;
    for (const cohort of this.cohorts.values()) {
      for (const agent of cohort.agents()) unlink(agent, this);
      cohort.disband();
    }
  }

  #placeOf(agent: Agent): Place | undefined {
    let place = agent.places;
    while (place && place.partition !== this) place = place.next;
    return place;
  }
}
