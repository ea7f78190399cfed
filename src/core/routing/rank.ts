// The steps of the ranking that depend on the work. Those that do not are in `fleet/ranking-steps.ts`.
import type { Agent } from "../fleet/agent.js";
import { distanceFromHome } from "../fleet/homes.js";
import type { Post, Preference } from "../fleet/preference.js";
import { compareAgents, explainOrder } from "../fleet/ranking-steps.js";
import { fractionOf, hashOf, mix } from "../hash.js";
import { type Inquiry, specificity } from "./inquiry.js";

/** Its multiples spread evenly between 0 and 1, and so does every nth of them, so no pattern of requests can skew a split. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;
/** The draw of a target with no weight. */
const LAST = Number.MAX_VALUE;

/** How well an agent suits some work. Lower is better, but for `specificity`. */
export interface Ranked {
  readonly agent: Agent;
  readonly tier: number;
  /** Orders the targets of a tier for this piece of work. */
  readonly draw: number;
  readonly specificity: number;
  readonly affinity: number;
}

/** Whether the weights have a say in the post's tier. */
export function isSplit({ row }: Preference, post: Post | undefined): post is Post {
  return post !== undefined && (row.tiers[post.tier]?.targets.length ?? 0) > 1;
}

/**
 * Work with no key takes the targets in turn. Behind that pick, and for a key, the targets race: each draws an
 * exponential time with its weight as the rate, so among any that can take the work, each wins in proportion.
 */
function drawOf(
  { target, hash, weightBefore, tierWeight }: Post,
  { name }: Preference,
  { fleet, route }: Inquiry,
): number {
  if (target.weight === 0) return LAST;
  const { affinityKey } = route;
  const count = fleet.preferences.splits.get(name)?.count ?? 0;
  const pick = ((count * GOLDEN) % 1) * tierWeight - weightBefore;
  if (affinityKey === undefined && pick >= 0 && pick < target.weight) return 0;
  const seed = affinityKey === undefined ? count : hashOf(affinityKey);
  return -Math.log(fractionOf(mix(seed, hash))) / target.weight;
}

export function rank(agent: Agent, inquiry: Inquiry): Ranked {
  const { preference, route } = inquiry;
  const post = preference?.postOf(agent.row);
  return {
    agent,
    tier: post?.tier ?? preference?.row.tiers.length ?? 0,
    draw: preference && isSplit(preference, post) ? drawOf(post, preference, inquiry) : 0,
    specificity: specificity(agent, inquiry),
    affinity: route.affinityKey === undefined ? 0 : distanceFromHome(hashOf(route.affinityKey), agent),
  };
}

/** The rank of an agent that is alike. `key` is the hash of the affinity key, if there is one. */
export function rankAlike({ tier, draw, specificity }: Ranked, agent: Agent, key: number | undefined): Ranked {
  return { agent, tier, draw, specificity, affinity: key === undefined ? 0 : distanceFromHome(key, agent) };
}

export function keyHashOf({ route: { affinityKey } }: Inquiry): number | undefined {
  return affinityKey === undefined ? undefined : hashOf(affinityKey);
}

/** The steps on which agents that are alike tie. */
export function compareSuitability(a: Ranked, b: Ranked): number {
  return a.tier - b.tier || a.draw - b.draw || b.specificity - a.specificity;
}

export function compareRanked(a: Ranked, b: Ranked): number {
  return compareSuitability(a, b) || a.affinity - b.affinity || compareAgents(a.agent, b.agent);
}

/** Why the winner came first within its target. `other` is what the reason may call the runner-up. */
export function explainRanked(winner: Ranked, runnerUp: Ranked, other: string): string | undefined {
  if (winner.tier !== runnerUp.tier || winner.draw !== runnerUp.draw) return undefined;
  if (winner.specificity !== runnerUp.specificity) return `its match is more specific than that of ${other}`;
  if (winner.affinity !== runnerUp.affinity)
    return "of those that can take it now, it is the first for the affinity key";
  return explainOrder(winner.agent, runnerUp.agent, other);
}
