import type { Agent } from "../../core/fleet/agent.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows/request.js";
import { alikeInSlices } from "../../core/routing/alike.js";
import { isBusy, isTemporary, obstaclesOf } from "../../core/routing/gates.js";
import { type Inquiry, inquire, poolsFor } from "../../core/routing/inquiry.js";
import type { Sliced } from "../../core/slices.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";

const MOST_LOOKS = 200_000;
/** About how many agents are sorted into cohorts between two pauses. */
const LOOKS_A_PAUSE = 1_000;
/** In a sound fleet one of these fits, and no cohorts are needed. */
const FIRST_LOOKS = 2;
/** Testing a pattern is a small part of a look at an agent, which runs every gate. */
export const MATCHES_PER_LOOK = 20;

/** Counts the agents looked at. Routes times agents can be tens of millions. */
export class Effort {
  #looks = 0;

  get spent(): boolean {
    return this.#looks >= MOST_LOOKS;
  }

  add(looks: number): void {
    this.#looks += looks;
  }
}

/** Where the work would stand if this were the only agent. */
export function routabilityOn(agent: Agent, inquiry: Inquiry, effort: Effort): Routability {
  const { pin, requirements } = inquiry.route;
  effort.add(requirements.length);
  if (pin !== undefined && !agent.goesBy(pin)) return Routability.UNROUTABLE;
  const obstacles = obstaclesOf(agent, inquiry).filter((obstacle) => !isBusy(obstacle));
  if (obstacles.length === 0) return Routability.ROUTABLE;
  return obstacles.every(isTemporary) ? Routability.UNAVAILABLE : Routability.UNROUTABLE;
}

/** The agents that may fit. Of many, only the first ones and then one of each cohort. Undefined is a pause. */
function* samplesFor(inquiry: Inquiry, effort: Effort): Generator<Agent | undefined> {
  const pools = poolsFor(inquiry);
  let looks = pools.reduce((sum, { size }) => sum + size, 0) > inquiry.fleet.agents.few ? FIRST_LOOKS : Infinity;
  for (const pool of pools)
    for (const agent of pool.agents) {
      if (looks-- > 0) {
        yield agent;
        continue;
      }
      const sorting = alikeInSlices(inquiry);
      let step = sorting.next();
      for (; !step.done; step = sorting.next()) {
        effort.add(LOOKS_A_PAUSE);
        yield;
      }
      for (const { sample } of step.value) yield sample;
      return;
    }
}

/** Unlike a decision, it stops at the first agent that fits, even in a fleet that is full. A lower value is better. */
export function* routabilityOf(fleet: Fleet, route: Route, effort: Effort): Sliced<Routability> {
  yield;
  const inquiry = inquire(fleet, route);
  let best = Routability.UNROUTABLE;
  for (const agent of samplesFor(inquiry, effort)) {
    const routability: Routability = agent ? routabilityOn(agent, inquiry, effort) : best;
    if (routability === Routability.ROUTABLE) return routability;
    if (routability < best) best = routability;
    yield;
  }
  return best;
}

/** Counts a look at every agent that could take the work. */
export function addSurvey(inquiry: Inquiry, effort: Effort): void {
  for (const { size } of poolsFor(inquiry)) effort.add(size * inquiry.route.requirements.length);
}
