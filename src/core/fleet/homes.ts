// Rendezvous hashing gives each affinity key its own order of all agents, so one that joins or leaves moves only its own
// keys. To find the first without scoring them all, agents are hashed into cells, and the key orders the cells first.
import { fractionOf, mix } from "../hash.js";
import { Multimap } from "../multimap.js";
import type { Agent } from "./agent.js";

const HALF_BITS = 7;
const HALF = 2 ** HALF_BITS - 1;
const CELLS = 2 ** (2 * HALF_BITS);
const ROUNDS = 4;
/** Past this many cells and agents, so few agents are free that going through those is quicker. */
const MOST_STEPS = 1_024;

function cellOf({ hash }: Agent): number {
  return hash & (CELLS - 1);
}

/** Shuffles the cells for a key. It is a Feistel network, so with its rounds reversed it undoes itself. */
function shuffle(key: number, cell: number, firstRound: number, step: number): number {
  let [left, right] = [cell >> HALF_BITS, cell & HALF];
  for (let done = 0; done < ROUNDS; done++) {
    const next = left ^ (mix(key, ((firstRound + done * step) << HALF_BITS) | right) & HALF);
    left = right;
    right = next;
  }
  return (right << HALF_BITS) | left;
}

/** How far down the key's order the agent is. Its whole part is the place of the agent's cell. */
export function distanceFromHome(key: number, agent: Agent): number {
  return shuffle(key, cellOf(agent), 0, 1) + fractionOf(mix(key, agent.hash));
}

/** Some agents, by cell. */
export class Homes {
  readonly #byCell = new Multimap<number, Agent>();

  add(agent: Agent): void {
    this.#byCell.add(cellOf(agent), agent);
  }

  delete(agent: Agent): void {
    this.#byCell.delete(cellOf(agent), agent);
  }

  /** Visits open agents, cell by cell in the key's order, while `wants` a cell's place. Returns false if it gave up first. */
  walk(key: number, wants: (place: number) => boolean, visit: (agent: Agent) => unknown): boolean {
    for (let [place, steps] = [0, 0]; steps < MOST_STEPS; place++, steps++) {
      const agents = this.#byCell.get(shuffle(key, place, ROUNDS - 1, -1));
      if (agents.size > 0 && !wants(place)) return true;
      for (const agent of agents) if (agent.open) visit(agent);
      steps += agents.size;
    }
    return false;
  }
}
