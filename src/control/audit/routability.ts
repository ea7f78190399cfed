import type { Agent } from "../../core/fleet/agent.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows.js";
import { decide } from "../../core/routing/decide.js";
import { isBusy, isTemporary, obstaclesOf } from "../../core/routing/gates.js";
import { type Inquiry, inquire, poolsFor } from "../../core/routing/inquiry.js";
import type { Sliced } from "../../core/slices.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";

const MOST_LOOKS = 200_000;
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

/** Unlike a decision, it stops at the first agent that fits, even in a fleet that is full. A lower value is better. */
export function* routabilityOf(fleet: Fleet, route: Route, effort: Effort): Sliced<Routability> {
  yield;
  const inquiry = inquire(fleet, route);
  let best = Routability.UNROUTABLE;
  for (const pool of poolsFor(inquiry)) {
    for (const agent of pool.agents) {
      const routability = routabilityOn(agent, inquiry, effort);
      if (routability === Routability.ROUTABLE) return routability;
      if (routability < best) best = routability;
      yield;
    }
  }
  return best;
}

/** Counts a look at every agent that could take the work. */
export function addSurvey(inquiry: Inquiry, effort: Effort): void {
  for (const { size } of poolsFor(inquiry)) effort.add(size * inquiry.route.requirements.length);
}

/** What a request for the work would be told. */
export function reasonFor(fleet: Fleet, route: Route, effort: Effort): string {
  const inquiry = inquire(fleet, route);
  const { outcome, reason } = decide(inquiry);
  if (outcome !== "GRANTED") addSurvey(inquiry, effort);
  return reason;
}
