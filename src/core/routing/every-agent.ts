import type { Agent } from "../fleet/agent.js";
import type { Sliced } from "../slices.js";
import { alikeInSlices } from "./alike.js";
import { type Obstacle, obstaclesOf } from "./gates.js";
import { bestPattern, type Inquiry, isVisible } from "./inquiry.js";
import { type Ranked, rank } from "./rank.js";

const LOOKS_PER_SLICE = 64;

/** How an agent fits some work. Agents that are alike share one, so its obstacles' particulars may be another's. */
export interface Fit {
  readonly obstacles: readonly Obstacle[];
  readonly ranked: Ranked;
}

/** Visits every agent in the running that whoever asks may know of, whatever it declares. Returns how many others there are. */
export function* everyAgent(inquiry: Inquiry, visit: (agent: Agent, fit: Fit) => void): Sliced<number> {
  const isShared = !inquiry.quotas.some(({ isLocal }) => isLocal);
  let [hidden, looks] = [0, 0];
  for (const { sample, size, agents } of yield* alikeInSlices({ ...inquiry, needs: [] })) {
    if (++looks % LOOKS_PER_SLICE === 0) yield;
    if (!isVisible(sample.group, inquiry)) {
      hidden += size;
      continue;
    }
    const fits = new Map<string, Fit>();
    for (const agent of agents()) {
      let key = agent.hasFreeSlot ? "free" : "full";
      for (const need of inquiry.needs) key += ` ${bestPattern(agent, need)?.id}`;
      const fit = fits.get(key) ?? { obstacles: obstaclesOf(agent, inquiry), ranked: rank(agent, inquiry) };
      if (isShared) fits.set(key, fit);
      visit(agent, fit);
      if (++looks % LOOKS_PER_SLICE === 0) yield;
    }
  }
  return hidden;
}
