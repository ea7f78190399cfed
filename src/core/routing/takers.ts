import { ANYONE } from "../fleet/policy.js";
import type { Route } from "../fleet/rows/request.js";
import { alikeIn } from "./alike.js";
import { isTemporary, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible } from "./inquiry.js";

/** A workload belongs to no principal, so it has a route if anyone may run it. */
export function workloadRoute(requirement: string): Route {
  return { requirements: [requirement], principal: ANYONE, forTask: true };
}

/** Up to `most` groups that can take the work with no operator's help, whatever their load and liveness. */
export function takersOf(inquiry: Inquiry, most = Infinity): Set<string> {
  const groups = new Set<string>();
  for (const { sample, agents } of alikeIn(inquiry)) {
    if (!isVisible(sample.group, inquiry) || !obstaclesOf(sample, inquiry).every(isTemporary)) continue;
    for (const { group } of inquiry.fleet.agents.isLarge(sample.group) ? [sample] : agents())
      if (groups.size >= most || groups.add(group).size >= most) break;
  }
  return groups;
}

export function groupsTaking(inquiry: Inquiry, most?: number): string[] {
  return [...takersOf(inquiry, most)].sort();
}
