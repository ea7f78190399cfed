import { type Handle, Heap } from "../heap.js";
import { compareText } from "../words.js";
import type { Agent } from "./agent.js";
import { Homes } from "./homes.js";
import { openFirst, seat, unseat } from "./pool.js";

/** Up to this many, scoring each for an affinity key is quicker than looking through the cells. */
const FEW_OPEN = 128;

/** The steps of the ranking that load does not move. */
export function compareAtRest(a: Agent, b: Agent): number {
  return a.patternCount - b.patternCount || compareText(a.group, b.group) || compareText(a.name, b.name);
}

/** Agents that a kind of work cannot tell apart but by their names and their load. */
export class Cohort {
  /** How many of its members are open. They keep it up to date. */
  open = 0;
  readonly #members = new Heap<Agent>(compareAtRest);
  /** Made when a grant first looks into it. */
  #byLoad: Heap<Agent> | undefined;
  #homes: Homes | undefined;

  constructor(readonly key: string) {}

  get size(): number {
    return this.#members.size;
  }

  add(agent: Agent): Handle<Agent> {
    if (this.#byLoad) seat(agent, this.#byLoad);
    this.#homes?.add(agent);
    this.open += Number(agent.open);
    return this.#members.add(agent);
  }

  remove(member: Handle<Agent>): void {
    if (this.#byLoad) unseat(member.item, this.#byLoad);
    this.#homes?.delete(member.item);
    this.open -= Number(member.item.open);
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

  /** Visits at least the open members whose cells `wants` takes, as `Homes.walk` does, and some perhaps twice. */
  walkHomes(key: number, wants: (place: number) => boolean, visit: (agent: Agent) => unknown): void {
    if (this.open > FEW_OPEN) {
      if (!this.#homes) {
        this.#homes = new Homes();
        for (const agent of this.#members.items()) this.#homes.add(agent);
      }
      if (this.#homes.walk(key, wants, visit)) return;
    }
    this.walkOpen((agent) => {
      visit(agent);
      return true;
    });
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
