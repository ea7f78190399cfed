import type { Agent } from "../fleet/agent.js";
import { holderCount, type Pool } from "../fleet/pool.js";
import { type Alike, alikeIn } from "./alike.js";
import { lacksAtMostSlot, passes } from "./gates.js";
import { type Inquiry, type Need, pinned } from "./inquiry.js";
import { compareRanked, compareSuitability, keyHashOf, type Ranked, rank, rankAlike } from "./rank.js";

export interface Choice {
  readonly winner: Ranked;
  /** The next best, under the same preferred name if there is one. Only the reason needs it. */
  readonly runnerUp: Ranked | undefined;
  /** The entry of `preferred_agents` that the winner goes by. */
  readonly preferred: string | undefined;
  /** An agent that would have come first was left aside, because an earlier attempt failed on it. */
  readonly avoids?: true;
}

/** The two best agents seen so far that pass every gate. */
class Podium {
  first: Ranked | undefined;
  second: Ranked | undefined;
  /** How many more agents and pools it looks at before a search by cohort would be quicker. */
  looksLeft: number;

  constructor(
    private readonly inquiry: Inquiry,
    private readonly leftAside: readonly string[] | undefined,
  ) {
    // Pools are in the order of neither tiers nor keys.
    const followsPools = inquiry.preference === undefined && inquiry.route.affinityKey === undefined;
    this.looksLeft = followsPools ? 4 * inquiry.fleet.agents.few : -1;
  }

  /** Looks through a pool, in which no agent that is still unseen has a specificity above `bound`. */
  search(pool: Pool, bound: number): void {
    if (this.looksLeft-- <= 0) return;
    pool.walkOpen((agent) => {
      if (this.#hasNoPlaceFor(agent)) return true;
      const best = { agent, tier: 0, draw: 0, specificity: bound, affinity: 0 };
      if (this.#isBelowSecond(best) || this.looksLeft-- <= 0) return false;
      if (passes(agent, this.inquiry)) this.#admit(rank(agent, this.inquiry));
      // A quota that stops one agent mostly stops all that are alike.
      else if (this.inquiry.shortfalls) this.looksLeft = -1;
      return true;
    });
  }

  /** The best suited go first, so that most of the rest are never put to the gates. */
  searchAlikes(alikes: readonly Alike[]): void {
    const ranked = alikes
      .filter(({ open }) => open > 0)
      .map((alike) => ({ alike, shared: rank(alike.sample, this.inquiry) }));
    for (const { alike, shared } of ranked.sort((a, b) => compareSuitability(a.shared, b.shared))) {
      if (this.second && compareSuitability(shared, this.second) > 0) return;
      this.#searchAlike(alike, shared);
    }
  }

  #searchAlike({ sample, size, walkOpen, walkHomes }: Alike, shared: Ranked): void {
    const { inquiry } = this;
    if (size > 1 && !lacksAtMostSlot(sample, inquiry)) return;
    const key = keyHashOf(inquiry);
    const visit = (agent: Agent): boolean => {
      if (this.#hasNoPlaceFor(agent)) return true;
      const ranked = rankAlike(shared, agent, key);
      if (this.#isBelowSecond(ranked)) return false;
      if (passes(agent, inquiry)) this.#admit(ranked);
      return true;
    };
    if (key === undefined) walkOpen(visit);
    else walkHomes(key, (place) => !this.#isBelowSecond({ ...shared, affinity: place }), visit);
  }

  #hasNoPlaceFor(agent: Agent): boolean {
    return agent === this.first?.agent || agent === this.second?.agent || this.leftAside?.includes(agent.name) === true;
  }

  #isBelowSecond(ranked: Ranked): boolean {
    return this.second !== undefined && compareRanked(ranked, this.second) > 0;
  }

  isSettledAt(bound: number): boolean {
    return this.second !== undefined && this.second.specificity >= bound;
  }

  #admit(ranked: Ranked): void {
    if (!this.first || compareRanked(ranked, this.first) < 0) [this.first, this.second] = [ranked, this.first];
    else if (!this.second || compareRanked(ranked, this.second) < 0) this.second = ranked;
  }
}

/** The patterns of a requirement that share the highest specificity still to be searched. */
function topTier(patterns: Need["patterns"]): Need["patterns"] {
  const lower = patterns.findIndex((pattern) => pattern.specificity !== patterns[0]?.specificity);
  return lower < 0 ? patterns : patterns.slice(0, lower);
}

function highestSpecificity(unsearched: readonly Need["patterns"][]): number {
  return unsearched.reduce((sum, patterns) => sum + (patterns[0]?.specificity ?? 0), 0);
}

/**
 * The threshold algorithm: search the most specific patterns first, always for the requirement where fewest agents hold
 * them, until no unseen agent could reach the podium. So a grant looks at a handful of agents in a fleet of any size,
 * unless many that are free fail a gate.
 */
function searchFleet(podium: Podium, needs: readonly Need[]): void {
  const unsearched = needs.map((need) => need.patterns);
  while (podium.looksLeft >= 0 && unsearched.every((patterns) => patterns.length > 0)) {
    const bound = highestSpecificity(unsearched);
    const tiers = unsearched.map(topTier);
    const tier = tiers.reduce((best, next) => (holderCount(next) < holderCount(best) ? next : best));
    for (const pattern of tier) podium.search(pattern.value, bound);
    if (podium.isSettledAt(bound)) return;
    const at = tiers.indexOf(tier);
    unsearched[at] = unsearched[at]?.slice(tier.length) ?? [];
  }
}

function chooseWithout(inquiry: Inquiry, leftAside?: readonly string[]): Choice | undefined {
  function among(pool: Pool | undefined, preferred?: string): Choice | undefined {
    const podium = new Podium(inquiry, leftAside);
    if (pool) podium.search(pool, highestSpecificity(inquiry.needs.map((need) => need.patterns)));
    else searchFleet(podium, inquiry.needs);
    if (podium.looksLeft < 0) podium.searchAlikes(alikeIn(inquiry, preferred));
    return podium.first && { winner: podium.first, runnerUp: podium.second, preferred };
  }

  for (const name of inquiry.route.preferred ?? []) {
    const pool = inquiry.fleet.agents.named(name);
    const choice = pool && among(pool, name);
    if (choice) return choice;
  }
  return among(pinned(inquiry));
}

/** The best agent that passes every gate, if there is one. */
export function choose(inquiry: Inquiry): Choice | undefined {
  const { avoided } = inquiry.route;
  const best = chooseWithout(inquiry);
  if (!best || !avoided?.includes(best.winner.agent.name)) return best;
  // An agent that failed or lost an attempt is often broken and not yet known to be.
  const other = chooseWithout(inquiry, avoided);
  return other ? { ...other, avoids: true } : best;
}
