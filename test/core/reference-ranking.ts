// Preferences and affinity for the reference model. Only the hashes are the product's.
import type { Agent } from "../../src/core/fleet/agent.js";
import type { Fleet } from "../../src/core/fleet/fleet.js";
import { distanceFromHome } from "../../src/core/fleet/homes.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { PreferenceRow, Target } from "../../src/core/fleet/rows/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import { fractionOf, hashOf, mix } from "../../src/core/hash.js";
import { anyMatches, matching, specificity } from "./patterns.js";
import { covers, sum } from "./reference-quotas.js";

export function preferenceFor(fleet: Fleet, route: Route): PreferenceRow | undefined {
  const best = (patterns: readonly string[], subjects: readonly string[]) =>
    Math.max(0, ...subjects.flatMap((subject) => matching(patterns, subject)).map(specificity));
  const score = (row: PreferenceRow) =>
    best(row.principals, [route.principal]) + best(row.capabilities, route.requirements);
  return [...fleet.rows("preference")]
    .filter((row) => covers(row, route))
    .sort((a, b) => score(b) - score(a) || (a.name < b.name ? -1 : 1))[0];
}

function isTarget({ group, version }: Target, agent: AgentRow): boolean {
  return anyMatches([group || "*"], agent.group) && anyMatches([version || "*"], agent.version);
}

export function tierOf({ tiers }: PreferenceRow, agent: AgentRow): number {
  const at = tiers.findIndex(({ targets }) => targets.some((target) => isTarget(target, agent)));
  return at < 0 ? tiers.length : at;
}

/** Where the agent's target stands in its tier for this work. Lower is better. */
export function drawOf(fleet: Fleet, preference: PreferenceRow, agent: AgentRow, { affinityKey }: Route): number {
  const targets = preference.tiers[tierOf(preference, agent)]?.targets ?? [];
  const closeness = ({ group, version }: Target) => specificity(group || "*") + specificity(version || "*");
  const [target] = targets.filter((each) => isTarget(each, agent)).sort((a, b) => closeness(b) - closeness(a));
  if (!target || targets.length === 1) return 0;
  if (target.weight === 0) return Number.MAX_VALUE;
  const count = fleet.get("split", preference.name)?.count ?? 0;
  const tickets = targets.flatMap((each) => Array<Target>(each.weight).fill(each));
  const turn = ((count * ((Math.sqrt(5) - 1) / 2)) % 1) * sum(targets.map(({ weight }) => weight));
  if (affinityKey === undefined && tickets[Math.floor(turn)] === target) return 0;
  const luck = mix(
    affinityKey === undefined ? count : hashOf(affinityKey),
    hashOf(`${target.group}\n${target.version}`),
  );
  return -Math.log(fractionOf(luck)) / target.weight;
}

export function homeOf({ name }: AgentRow, { affinityKey }: Route): number {
  return affinityKey === undefined ? 0 : distanceFromHome(hashOf(affinityKey), { hash: hashOf(name) } as Agent);
}
