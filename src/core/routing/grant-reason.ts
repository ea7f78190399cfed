import { listOf } from "../words.js";
import { ejectionsFrom } from "./ejected.js";
import { quotasText } from "./gate-quota.js";
import { type Inquiry, knowsOf, principalOfGroup } from "./inquiry.js";
import { explainRanked, isSplit, type Ranked } from "./rank.js";
import type { Choice } from "./ranking.js";

function edgeOver(winner: Ranked, runnerUp: Ranked, { fleet }: Inquiry): string | undefined {
  const [a, b] = [winner.agent, runnerUp.agent];
  // The winner reads the reason too, as the lease's assignee.
  const other = knowsOf(fleet, principalOfGroup(a.group), b.group) ? b.name : "the next best agent";
  return explainRanked(winner, runnerUp, other);
}

function placeIn({ agent, tier }: Ranked, { preference, route }: Inquiry): string | undefined {
  if (!preference) return undefined;
  const post = preference.postOf(agent.row);
  if (!post) return `no tier of preference ${preference.name} can take it now`;
  const first = tier > 0 ? ", the first that can take it now" : "";
  const chooser = route.affinityKey === undefined ? "the split" : "the affinity key";
  const weight = isSplit(preference, post)
    ? `, where ${chooser} gives it to a target with weight ${post.target.weight} of ${post.tierWeight}`
    : "";
  return `it is in tier ${tier + 1} of preference ${preference.name}${first}${weight}`;
}

function whatDecided({ winner, runnerUp, preferred }: Choice, inquiry: Inquiry): string {
  const { route, shortfalls } = inquiry;
  const causes = [
    route.pin !== undefined && `the work is pinned to ${route.pin}`,
    preferred !== undefined && `${preferred} is the first preference that can take it`,
    (preferred === undefined || runnerUp) && placeIn(winner, inquiry),
    runnerUp && edgeOver(winner, runnerUp, inquiry),
  ].filter(Boolean);
  const missed = route.preferred && preferred === undefined ? "; no preferred agent can take it now" : "";
  const full = shortfalls && new Set(Array.from(shortfalls.values(), ({ quota }) => quota));
  const over = full ? `; others are over ${quotasText(full, ({ name }) => `quota ${name}`)}` : "";
  return `${causes.join(", and ") || "no other agent can take it now"}${missed}${over}`;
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
