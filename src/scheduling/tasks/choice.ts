import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows/request.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import type { Turn } from "../../engine/command.js";

/** The group that a name stands for. A name that is unknown, or hidden, stands for itself. */
export function groupFor(fleet: Fleet, name: string, route: Route): string {
  const group = fleet.agents.byName.get(name)?.group;
  return group !== undefined && isVisible(group, inquire(fleet, route)) ? group : name;
}

/** Makes a route's pin its principal's last used agent. */
export function rememberChoice({ draft, history }: Turn, route: Route): void {
  if (route.pin === undefined) return;
  const row = { principal: route.principal, group: groupFor(draft.fleet, route.pin, route) };
  history.upsert("agentChoice", row);
}
