import type { Agent } from "../fleet/agent.js";
import { Heap } from "../heap.js";
import type { Sliced } from "../slices.js";
import { everyAgent, type Fit } from "./every-agent.js";
import { GATE_NAMES, type GateName, gateOf, isBusy, isTemporary, type Obstacle } from "./gates.js";
import type { Inquiry } from "./inquiry.js";
import { compareRanked, keyHashOf, type Ranked, rankAlike } from "./rank.js";

export interface Candidate extends Ranked {
  /** How far it is from taking the work. Zero if it could. */
  readonly distance: number;
  readonly avoided: number;
  readonly preferred: number;
}

interface Field {
  /** Nearest first. */
  readonly candidates: readonly Candidate[];
  /** How many there are, with those that were left off. */
  readonly count: number;
  readonly hidden: number;
  /** How many are left after each gate. */
  readonly funnel: readonly { readonly gate: GateName; readonly passed: number }[];
}

// Any number of lighter obstacles weighs less than one of the next kind up.
function weightOf(obstacle: Obstacle): number {
  if (isBusy(obstacle)) return 1;
  if (isTemporary(obstacle)) return 1e2;
  // Of the lasting ones, this is the one that undoes nobody's decision when it is mended.
  if (obstacle.kind === "MISSING_CREDENTIALS") return 1e4;
  return obstacle.kind === "NOT_DECLARED" ? 1e8 : 1.5e4;
}

export function nearestFirst(a: Candidate, b: Candidate): number {
  return a.distance - b.distance || a.avoided - b.avoided || a.preferred - b.preferred || compareRanked(a, b);
}

/** Measures how near agents are to the work. */
export function measureFor(inquiry: Inquiry): (agent: Agent, fit: Fit) => Candidate {
  const { preferred = [], avoided } = inquiry.route;
  const places = new Map(preferred.map((name, at) => [name, at]));
  const placeOf = (name: string): number => places.get(name) ?? preferred.length;
  const key = keyHashOf(inquiry);
  return (agent, { obstacles, ranked }) => ({
    distance: obstacles.reduce((sum, obstacle) => sum + weightOf(obstacle), 0),
    avoided: Number(avoided?.includes(agent.name) === true),
    preferred: Math.min(placeOf(agent.name), placeOf(agent.group)),
    ...rankAlike(ranked, agent, key),
  });
}

/** The `most` nearest of the agents in the running, and where all of them stop. */
export function* surveyField(inquiry: Inquiry, most = Infinity): Sliced<Field> {
  const measure = measureFor(inquiry);
  const nearest = new Heap<Candidate>((a, b) => nearestFirst(b, a));
  const stopped = new Map<GateName | undefined, number>();
  let count = 0;
  const hidden = yield* everyAgent(inquiry, (agent, fit) => {
    const gate = fit.obstacles[0] && gateOf(fit.obstacles[0]);
    stopped.set(gate, (stopped.get(gate) ?? 0) + 1);
    const candidate = measure(agent, fit);
    if (++count > most && nearestFirst(candidate, nearest.first as Candidate) > 0) return;
    nearest.add(candidate);
    if (count > most) nearest.takeFirst();
  });
  const candidates: Candidate[] = [];
  for (let last = nearest.takeFirst(); last; last = nearest.takeFirst()) if (candidates.push(last) % 256 === 0) yield;
  let left = count;
  const funnel = GATE_NAMES.map((gate) => {
    left -= stopped.get(gate) ?? 0;
    return { gate, passed: left };
  });
  return { candidates: candidates.reverse(), count, hidden, funnel };
}
