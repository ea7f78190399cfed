import { ANYONE } from "../fleet/policy.js";
import type { Route } from "../fleet/rows.js";
import { isTemporary, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible } from "./inquiry.js";

/** A workload belongs to no principal, so it has a route if anyone may run it. */
export function workloadRoute(requirement: string): Route {
  return { requirements: [requirement], principal: ANYONE, forTask: true };
}

/** Up to `most` groups that can take the work with no operator's help, whatever their load and liveness. */
export function groupsTaking(inquiry: Inquiry, most = Infinity): string[] {
  const groups = new Set<string>();
  for (const { value } of inquiry.needs[0]?.patterns ?? []) {
    for (const agent of value.agents) {
      if (groups.size >= most) break;
      if (!groups.has(agent.group) && obstaclesOf(agent, inquiry).every(isTemporary) && isVisible(agent.group, inquiry))
        groups.add(agent.group);
    }
  }
  return [...groups].sort();
}
