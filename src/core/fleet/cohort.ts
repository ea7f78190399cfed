import { type Handle, Heap } from "../heap.js";
import { compareText } from "../words.js";
import type { Agent } from "./agent.js";
import { openFirst, seat, unseat } from "./pool.js";

/** The steps of the ranking that load does not move. */
export function compareAtRest(a: Agent, b: Agent): number {
  return a.patternCount - b.patternCount || compareText(a.group, b.group) || compareText(a.name, b.name);
}

/** Agents that a kind of work cannot tell apart but by their names and their load. */
export class Cohort {
  readonly #members = new Heap<Agent>(compareAtRest);
  /** Made when a grant first looks into it. */
  #byLoad: Heap<Agent> | undefined;

  constructor(readonly key: string) {}

  get size(): number {
    return this.#members.size;
  }

  add(agent: Agent): Handle<Agent> {
    if (this.#byLoad) seat(agent, this.#byLoad);
    return this.#members.add(agent);
  }

  remove(member: Handle<Agent>): void {
    if (this.#byLoad) unseat(member.item, this.#byLoad);
    this.#members.remove(member);
  }

  /** Its members no longer keep it in order. */
  disband(): void {
    const byLoad = this.#byLoad;
    if (byLoad) for (const agent of this.#members.items()) unseat(agent, byLoad);
    this.#byLoad = undefined;
  }

  agents(): Iterable<Agent> {
    return this.#members.items();
  }

  /** The first member by `compareAtRest`, leaving some aside. */
  first(except: ReadonlySet<Agent>): Agent | undefined {
    let first: Agent | undefined;
    this.#members.walk((agent) => {
      if (except.has(agent)) return true;
      if (!first || compareAtRest(agent, first) < 0) first = agent;
      return false;
    });
    return first;
  }

  /** As `Pool.walkOpen`. */
  walkOpen(visit: (agent: Agent) => boolean): void {
    if (!this.#byLoad) {
      this.#byLoad = new Heap(openFirst);
      for (const agent of this.#members.items()) seat(agent, this.#byLoad);
    }
    this.#byLoad.walk((agent) => agent.open && visit(agent));
  }
}
