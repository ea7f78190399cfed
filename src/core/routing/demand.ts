import type { Agent } from "../fleet/agent.js";
import { compareAtRest } from "../fleet/cohort.js";
import { missingAuthority } from "./gate-authorized.js";
import { isTemporary, type Obstacle } from "./gates.js";
import { type Inquiry, specificity } from "./inquiry.js";

interface Wanted {
  readonly agent: Agent;
  /** Lower comes first, step by step. */
  readonly steps: readonly number[];
}

function compareSteps(a: readonly number[], b: readonly number[]): number {
  return a.map((step, at) => step - (b[at] ?? 0)).find(Boolean) ?? 0;
}

/** Finds whose demand refused work is: the group that the ranking would choose if it had an instance with room. */
export class Demand {
  #best: Wanted | undefined;

  constructor(private readonly inquiry: Inquiry) {}

  consider(agent: Agent, obstacles: readonly Obstacle[]): void {
    // More instances are no help against an ejection, whose work is a healthy agent's, nor against a quota that they would share.
    const isMendable = (obstacle: Obstacle): boolean =>
      isTemporary(obstacle) && obstacle.kind !== "EJECTED" && (!obstacle.quota || obstacle.quota.row.per === "AGENT");
    if (!obstacles.every(isMendable)) return;
    const { preference, route } = this.inquiry;
    const post = preference?.postOf(agent.row);
    const preferred = route.preferred?.findIndex((name) => agent.goesBy(name)) ?? -1;
    const steps = [
      preferred < 0 ? Number.MAX_SAFE_INTEGER : preferred,
      post?.tier ?? Number.MAX_SAFE_INTEGER,
      -(post?.target.weight ?? 0),
      -specificity(agent, this.inquiry),
    ];
    const best = this.#best;
    if (!best || (compareSteps(steps, best.steps) || compareAtRest(agent, best.agent)) < 0)
      this.#best = { agent, steps };
  }

  get group(): string | undefined {
    const { fleet, preference, route } = this.inquiry;
    const [preferred = Number.MAX_SAFE_INTEGER, tier = Number.MAX_SAFE_INTEGER] = this.#best?.steps ?? [];
    if (route.pin !== undefined || preferred < Number.MAX_SAFE_INTEGER) return this.#best?.agent.group;
    // A target can name a group that is scaled to nothing, and has never said what it can do.
    const unborn = preference?.posts.find(
      ({ tier: own, target: { group } }) =>
        own < tier &&
        group !== "" &&
        !group.includes("*") &&
        !fleet.agents.byGroup.has(group) &&
        !fleet.agents.switches.has(group) &&
        !route.excluded?.includes(group) &&
        missingAuthority(group, this.inquiry).length === 0,
    );
    return unborn?.target.group ?? this.#best?.agent.group;
  }
}
