import { compareText } from "../words.js";
import type { Agent } from "./agent.js";

interface RankingStep {
  /** Below zero if `a` comes first. What it reads must be stored or follow from stored rows, or replicas disagree. */
  compare(a: Agent, b: Agent): number;
  /** Why the winner came first, where this step decided. `other` is what the reason may call the runner-up. */
  explain(winner: Agent, runnerUp: Agent, other: string): string;
}

const BY_NAME: RankingStep = {
  compare: (a, b) => compareText(a.name, b.name),
  explain: (_a, _b, other) => `it ties with ${other} and comes first by name`,
};

/** The steps of the ranking that do not depend on the request, in order. Pools keep their agents in this order. */
const STEPS: readonly RankingStep[] = [
  {
    compare: (a, b) => a.activeLeases * b.capacity - b.activeLeases * a.capacity,
    explain: (a, b, other) =>
      `it has ${a.activeLeases} of ${a.capacity} slots in use, and ${other} has ${b.activeLeases} of ${b.capacity}`,
  },
  {
    compare: (a, b) => a.patternCount - b.patternCount,
    explain: (_a, _b, other) => `it declares fewer patterns than ${other}, which stays free`,
  },
  {
    compare: (a, b) => a.lastLease - b.lastLease,
    explain: (_a, _b, other) => `it has gone longer without a lease than ${other}`,
  },
  BY_NAME,
];

export function compareAgents(a: Agent, b: Agent): number {
  for (const step of STEPS) {
    const order = step.compare(a, b);
    if (order !== 0) return order;
  }
  return 0;
}

export function explainOrder(winner: Agent, runnerUp: Agent, other: string): string {
  return (STEPS.find((step) => step.compare(winner, runnerUp) !== 0) ?? BY_NAME).explain(winner, runnerUp, other);
}
