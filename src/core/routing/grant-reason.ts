import { listOf } from "../words.js";
import { ejectionsFrom } from "./ejected.js";
import { type Inquiry, knowsOf, principalOfGroup } from "./inquiry.js";
import { type Choice, explainRanked, type Ranked } from "./ranking.js";

function edgeOver(winner: Ranked, runnerUp: Ranked, { fleet }: Inquiry): string {
  const [a, b] = [winner.agent, runnerUp.agent];
  // The winner reads the reason too, as the lease's assignee.
  const other = knowsOf(fleet, principalOfGroup(a.group), b.group) ? b.name : "the next best agent";
  return explainRanked(winner, runnerUp, other);
}

function whatDecided({ winner, runnerUp, preference }: Choice, inquiry: Inquiry): string {
  const { route } = inquiry;
  const causes: string[] = [];
  if (route.pin !== undefined) causes.push(`the work is pinned to ${route.pin}`);
  if (preference !== undefined) causes.push(`${preference} is the first preference that can take it`);
  if (runnerUp) causes.push(edgeOver(winner, runnerUp, inquiry));
  if (causes.length === 0) causes.push("no other agent can take it now");
  const missed = route.preferred && preference === undefined ? "; no preferred agent can take it now" : "";
  return `${causes.join(", and ")}${missed}`;
}

function despiteEjection({ winner }: Choice, inquiry: Inquiry): string {
  const ejections = ejectionsFrom(winner.agent, inquiry);
  if (ejections.length === 0) return "";
  return ejections.every(({ ejection }) => ejection.trialOpen)
    ? "; it is ejected, and this is its trial"
    : "; it is ejected, but no healthy agent could take the work";
}

/** Names the patterns and what decided the choice. Call it before the grant changes the winner's load. */
export function grantReason(choice: Choice, matched: readonly string[], inquiry: Inquiry): string {
  const matches = inquiry.route.requirements.map((requirement, at) =>
    matched[at] === requirement ? requirement : `${matched[at]} (for ${requirement})`,
  );
  const aside = choice.avoids ? "leaving aside the agents of earlier attempts, " : "";
  const cause = whatDecided(choice, inquiry) + despiteEjection(choice, inquiry);
  return `${aside}${choice.winner.agent.name} declares ${listOf(matches)} and was chosen because ${cause}`;
}
