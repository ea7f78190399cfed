import { GATE_NAMES, type GateName, gateOf, isTemporary, type Obstacle, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible, pinned, specificity } from "./inquiry.js";
import { compareRanked, type Ranked } from "./ranking.js";

export interface Candidate extends Ranked {
  readonly obstacles: readonly Obstacle[];
  /** How far it is from taking the work. Zero if it could. */
  readonly distance: number;
  readonly preference: number;
}

export interface Field {
  /** Nearest first. */
  readonly candidates: readonly Candidate[];
  readonly hidden: number;
}

// Any number of lighter obstacles weighs less than one of the next kind up.
function weightOf(obstacle: Obstacle): number {
  if (obstacle.kind === "AT_CAPACITY") return 1;
  if (isTemporary(obstacle)) return 2;
  return obstacle.kind === "NOT_DECLARED" ? 1e6 : 1e2;
}

/** Every agent in the running, with all of its obstacles. */
export function surveyField(inquiry: Inquiry): Field {
  const agents = [...(pinned(inquiry)?.agents ?? inquiry.fleet.agents.byName.values())];
  const { preferred = [], avoided = [] } = inquiry.route;
  const isAvoided = ({ agent }: Candidate): number => Number(avoided.includes(agent.name));
  const candidates = agents
    .filter((agent) => isVisible(agent.group, inquiry))
    .map((agent): Candidate => {
      const obstacles = obstaclesOf(agent, inquiry);
      const at = preferred.findIndex((name) => agent.goesBy(name));
      return {
        agent,
        obstacles,
        specificity: specificity(agent, inquiry),
        distance: obstacles.reduce((sum, obstacle) => sum + weightOf(obstacle), 0),
        preference: at < 0 ? preferred.length : at,
      };
    })
    .sort(
      (a, b) =>
        a.distance - b.distance || isAvoided(a) - isAvoided(b) || a.preference - b.preference || compareRanked(a, b),
    );
  return { candidates, hidden: agents.length - candidates.length };
}

/** How many candidates are left after each gate. */
export function funnel(candidates: readonly Candidate[]): { gate: GateName; passed: number }[] {
  let left = candidates;
  return GATE_NAMES.map((gate) => {
    left = left.filter(({ obstacles: [first] }) => !first || gateOf(first) !== gate);
    return { gate, passed: left.length };
  });
}
