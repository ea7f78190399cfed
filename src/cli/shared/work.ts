import { countOf } from "../../core/words.js";
import { ChangeAction, ChangeActionSchema, type FleetChange } from "../../gen/caproute/v1/admin_pb.js";
import type { Work } from "../../gen/caproute/v1/audit_pb.js";
import type { Route } from "../../gen/caproute/v1/routing_pb.js";
import { enumWord } from "./enums.js";

/** All that tells one request from another, in one line. */
export function routeText(route: Route | undefined): string {
  if (!route) return "";
  const costs = Object.entries(route.costs).map(([unit, amount]) => `${unit}=${amount}`);
  const parts = [
    route.requiredCapabilities.join(", "),
    route.principal && `for ${route.principal}`,
    route.chain.length > 0 && `through ${route.chain.map(({ group }) => group).join(" > ")}`,
    route.agent && `pinned to ${route.agent}`,
    route.excludedAgents.length > 0 && `without ${route.excludedAgents.join(", ")}`,
    route.executor && `on ${route.executor}`,
    costs.length > 0 && `costing ${costs.join(", ")}`,
    route.affinityKey && `with key ${route.affinityKey}`,
  ];
  return parts.filter(Boolean).join(" ");
}

function waitersText({ waiterCount, taskIds }: Work): string {
  const [first] = taskIds;
  if (first === undefined) return countOf(waiterCount, "waiting Lease call");
  return waiterCount === 1 ? `queued task ${first}` : `${waiterCount} queued tasks, such as ${first}`;
}

export function workText(work: Work | undefined): string {
  if (work?.waiterCount) return `${routeText(work.route)} (${waitersText(work)})`;
  if (work?.triggerId) return `trigger ${work.triggerName || work.triggerId} (${routeText(work.route)})`;
  if (!work?.workloadName) return routeText(work?.route);
  return `workload ${work.workloadName} (${work.route?.requiredCapabilities.join(", ")})`;
}

export function changeText({ action, kind, name }: FleetChange): string {
  if (kind === "ejection") return `${action === ChangeAction.CREATED ? "ejected" : "readmitted"} ${name}`;
  return `${enumWord(ChangeActionSchema, action)} ${kind} ${name}`;
}
