import { type Handle, Heap } from "../heap.js";
import type { Agent } from "./agent.js";
import { compareAgents } from "./ranking-steps.js";

/** Up to this size, looking at every member costs less than keeping them in order. */
const SMALL = 4;

export function openFirst(a: Agent, b: Agent): number {
  return a.open === b.open ? compareAgents(a, b) : a.open ? -1 : 1;
}

/** The agents that share a pattern or a group. It is put in order when a decision first looks into it. */
export class Pool {
  // Most patterns of a large fleet have one holder, and a Set each would double the fleet's memory.
  #members: Agent | Set<Agent> | undefined;
  #order: Heap<Agent> | undefined;

  constructor(first?: Agent) {
    this.#members = first;
  }

  get size(): number {
    return this.#members instanceof Set ? this.#members.size : this.#members ? 1 : 0;
  }

  get agents(): Iterable<Agent> {
    return this.#members instanceof Set ? this.#members : this.#members ? [this.#members] : [];
  }

  has(agent: Agent): boolean {
    return this.#members instanceof Set ? this.#members.has(agent) : this.#members === agent;
  }

  add(agent: Agent): void {
    if (this.#members instanceof Set) this.#members.add(agent);
    else this.#members = this.#members ? new Set([this.#members, agent]) : agent;
    if (this.#order) seat(agent, this.#order);
  }

  delete(agent: Agent): void {
    if (this.#members instanceof Set) this.#members.delete(agent);
    else this.#members = undefined;
    if (this.#order) unseat(agent, this.#order);
  }

  /** Visits open agents. When `visit` returns false, it may skip agents that rank below that one. */
  walkOpen(visit: (agent: Agent) => boolean): void {
    if (!this.#order && this.size > SMALL) {
      this.#order = new Heap(openFirst);
      for (const agent of this.agents) seat(agent, this.#order);
    }
    if (this.#order) this.#order.walk((agent) => agent.open && visit(agent));
    else for (const agent of this.agents) if (agent.open) visit(agent);
  }
}

export function seat(agent: Agent, order: Heap<Agent>): void {
  const handle = order.add(agent);
  if (agent.seats) agent.seats.push(handle);
  else agent.seats = [handle];
}

export function unseat(agent: Agent, order: Heap<Agent>): void {
  const seats = agent.seats ?? [];
  const at = seats.findIndex((handle) => handle.heap === order);
  if (at >= 0) order.remove(seats.splice(at, 1)[0] as Handle<Agent>);
}

/** How many agents hold the patterns, counting an agent once for each that it holds. */
export function holderCount(patterns: readonly { readonly value: { readonly size: number } }[]): number {
  return patterns.reduce((count, { value }) => count + value.size, 0);
}
