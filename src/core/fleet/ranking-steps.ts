import { compareText } from "../words.js";
import type { Agent } from "./agent.js";

interface RankingStep {
  /** Below zero if `a` comes first. What it reads must be stored or follow from stored rows, or replicas disagree. */
  compare(a: Agent, b: Agent): number;
  /** Why the winner came first, where this step decided. `other` is what the reason may call the runner-up. */
  explain(winner: Agent, runnerUp: Agent, other: string): string;
}

/** The steps of the ranking that do not depend on the request, in order. Pools keep their agents in this order. */
const STEPS = [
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
    compare: (a, b) => a.lastLeaseHigh - b.lastLeaseHigh || a.lastLeaseLow - b.lastLeaseLow,
    explain: (_a, _b, other) => `it has gone longer without a lease than ${other}`,
  },
  {
    compare: (a, b) => compareText(a.name, b.name),
    explain: (_a, _b, other) => `it ties with ${other} and comes first by name`,
  },
] as const satisfies readonly RankingStep[];

// A loop over the steps makes a grant up to a fifth slower. The type of `leftOut` keeps this list complete.
const [byLoad, byPatterns, byLastLease, byName, ...leftOut] = STEPS;
leftOut satisfies [];

export function compareAgents(a: Agent, b: Agent): number {
  return byLoad.compare(a, b) || byPatterns.compare(a, b) || byLastLease.compare(a, b) || byName.compare(a, b);
}

export function explainOrder(winner: Agent, runnerUp: Agent, other: string): string {
  return (STEPS.find((step) => step.compare(winner, runnerUp) !== 0) ?? byName).explain(winner, runnerUp, other);
}
