import type { Agent } from "../fleet/agent.js";
import { compareAtRest } from "../fleet/cohort.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Post } from "../fleet/preference.js";
import type { Quota } from "../fleet/quota.js";
import { compareText } from "../words.js";
import type { Alike } from "./alike.js";
import { missingAuthority } from "./gate-authorized.js";
import { isTemporary, type Obstacle, obstaclesOf } from "./gates.js";
import { type Inquiry, specificity } from "./inquiry.js";
import { shortfallOf } from "./shortfall.js";

/** More than a preference has. */
const TIERS = 1_000;
/** Of agents that are alike but for their groups' allowances, how many are asked for one that has room. */
const MOST_LOOKS = 64;

function placeAt(preferred: number, post: Post | undefined, { route }: Inquiry): number {
  return (preferred < 0 ? (route.preferred?.length ?? 0) : preferred) * (TIERS + 1) + (post?.tier ?? TIERS);
}

/** Where `preferred_agents` and the tiers put an agent. Lower comes first. */
export function placeOf(agent: Agent, inquiry: Inquiry): { place: number; post: Post | undefined } {
  const post = inquiry.preference?.postOf(agent.row);
  const preferred = inquiry.route.preferred?.findIndex((name) => agent.goesBy(name)) ?? -1;
  return { place: placeAt(preferred, post, inquiry), post };
}

/** The part of the work that each of one tier's targets gets. Those that get none are left out. */
export function splitAmong(posts: readonly (Post | undefined)[]): [Post | undefined, number][] {
  const weightOf = (post: Post | undefined): number => post?.target.weight ?? 0;
  const total = posts.reduce((sum, post) => sum + weightOf(post), 0);
  if (total === 0) return posts.map((post) => [post, 1 / posts.length]);
  return posts.filter(weightOf).map((post) => [post, weightOf(post) / total]);
}

/** Whether the target names a group that is scaled to nothing, and has never said what it can do. */
export function isUnborn({ target: { group } }: Post, { agents }: Fleet): boolean {
  return group !== "" && !group.includes("*") && !agents.byGroup.has(group) && !agents.byName.has(group);
}

/** More instances are no help against an ejection, whose work is a healthy agent's, nor against a quota that they would share. */
function isMendable(obstacle: Obstacle): boolean {
  const isShared = obstacle.quota !== undefined && obstacle.quota.row.per !== "AGENT";
  return isTemporary(obstacle) && obstacle.kind !== "EJECTED" && !isShared;
}

/** Finds whose demand refused work is: the groups that the ranking would choose if they had instances with room. */
export class Demand {
  /** The quotas that keep it from an agent that could otherwise take it. */
  readonly quotas = new Set<Quota>();
  #place = Infinity;
  /** The best agent of each target in that place. */
  readonly #best = new Map<Post | undefined, Agent>();

  constructor(private readonly inquiry: Inquiry) {}

  /** `obstacles` are those of its sample. */
  consider({ sample, agents }: Alike, obstacles: readonly Obstacle[]): void {
    if (!obstacles.every(isTemporary)) return;
    for (const { quota } of obstacles) if (quota) this.quotas.add(quota);
    if (obstacles.every(isMendable)) this.#admit(sample);
    else if (obstacles.every((each) => isMendable(each) || each.shortfall?.isOwn)) this.#admitOneOf(agents());
  }

  /** By group, and adding up to 1. Empty if no more instances would help. */
  get shares(): Map<string, number> {
    const { inquiry } = this;
    const unborn = inquiry.preference?.posts.filter((post) => this.#wouldTake(post)) ?? [];
    const place = Math.min(this.#place, ...unborn.map((post) => placeAt(-1, post, inquiry)));
    const posts = [
      ...(place === this.#place ? this.#best.keys() : []),
      ...unborn.filter((post) => placeAt(-1, post, inquiry) === place),
    ];
    const shares = new Map<string, number>();
    for (const [post, share] of splitAmong(posts)) {
      const group = this.#best.get(post)?.group ?? post?.target.group ?? "";
      shares.set(group, (shares.get(group) ?? 0) + share);
    }
    return shares;
  }

  /** The one with the largest share. */
  get group(): string | undefined {
    return [...this.shares].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b))[0]?.[0];
  }

  #admitOneOf(agents: Iterable<Agent>): void {
    let looks = 0;
    for (const agent of agents) {
      if (looks++ === MOST_LOOKS) return;
      if (obstaclesOf(agent, this.inquiry).every(isMendable)) return void this.#admit(agent);
    }
  }

  #admit(agent: Agent): void {
    const { place, post } = placeOf(agent, this.inquiry);
    if (place > this.#place) return;
    if (place < this.#place) this.#best.clear();
    this.#place = place;
    const best = this.#best.get(post);
    const closer = best ? specificity(agent, this.inquiry) - specificity(best, this.inquiry) : 1;
    if (!best || (closer || compareAtRest(best, agent)) > 0) this.#best.set(post, agent);
  }

  #wouldTake(post: Post): boolean {
    const { inquiry } = this;
    const { fleet, route, quotas } = inquiry;
    const { group } = post.target;
    const bars = (quota: Quota): boolean =>
      quota.covers(group) &&
      (quota.costOf(route) > quota.limit || shortfallOf(quota, { name: group, group }, inquiry) !== undefined);
    return (
      route.pin === undefined &&
      isUnborn(post, fleet) &&
      !fleet.agents.switches.has(group) &&
      !route.excluded?.includes(group) &&
      !route.chain?.some((hop) => hop.group === group) &&
      missingAuthority(group, inquiry).length === 0 &&
      !quotas.some(bars)
    );
  }
}
