import { compareLoad } from "../fleet/agent.js";
import { listOf } from "../words.js";
import type { Inquiry } from "./inquiry.js";
import type { Choice, Ranked } from "./ranking.js";

function edgeOver(winner: Ranked, runnerUp: Ranked): string {
  const [a, b] = [winner.agent, runnerUp.agent];
  if (winner.specificity !== runnerUp.specificity) return `its match is more specific than that of ${b.name}`;
  if (compareLoad(a, b) !== 0)
    return `it has ${a.activeLeases} of ${a.capacity} slots in use, and ${b.name} has ${b.activeLeases} of ${b.capacity}`;
  if (a.patternCount !== b.patternCount) return `it declares fewer patterns than ${b.name}, which stays free`;
  if (a.lastLease !== b.lastLease) return `it has gone longer without a lease than ${b.name}`;
  return `it ties with ${b.name} and comes first by name`;
}

function whatDecided({ winner, runnerUp, preference }: Choice, { route }: Inquiry): string {
  const causes: string[] = [];
  if (route.pin !== undefined) causes.push(`the work is pinned to ${route.pin}`);
  if (preference !== undefined) causes.push(`${preference} is the first preference that can take it`);
  if (runnerUp) causes.push(edgeOver(winner, runnerUp));
  if (causes.length === 0) causes.push("no other agent can take it now");
  const missed = route.preferred && preference === undefined ? "; no preferred agent can take it now" : "";
  return `${causes.join(", and ")}${missed}`;
}

/** Names the patterns and what decided the choice. Call it before the grant changes the winner's load. */
export function grantReason(choice: Choice, matched: readonly string[], inquiry: Inquiry): string {
  const matches = inquiry.route.requirements.map((requirement, at) =>
    matched[at] === requirement ? requirement : `${matched[at]} (for ${requirement})`,
  );
  return `${choice.winner.agent.name} declares ${listOf(matches)} and was chosen because ${whatDecided(choice, inquiry)}`;
}
