import { ChangeActionSchema } from "../../gen/caproute/v1/admin_pb.js";
import { ApprovalStateSchema } from "../../gen/caproute/v1/approval_pb.js";
import type { Change } from "../../gen/caproute/v1/audit_pb.js";
import { EffectSchema } from "../../gen/caproute/v1/policy_pb.js";
import { LeaseStateSchema, type Route } from "../../gen/caproute/v1/routing_pb.js";
import { DeliveryOutcomeSchema } from "../../gen/caproute/v1/trigger_pb.js";
import { stateOf } from "./agent-view.js";
import { MARKS } from "./changes.js";
import { enumWord } from "./enums.js";
import { abridged, printTable, shortened, timeText } from "./output.js";
import { stateText } from "./task-progress.js";

function workOf(route: Route | undefined, agent = ""): string {
  return abridged(route?.requiredCapabilities ?? []) + (agent && ` on ${agent}`);
}

/** What a person most wants to know of a resource, beyond its name. */
function factsOf({ case: kind, value }: Change["resource"]): (string | false | undefined)[] {
  switch (kind) {
    case "agent":
      return [stateOf(value), abridged(value.capabilities)];
    case "state":
      return [value.disabled && "disabled", value.draining && "draining"];
    case "ejection":
      return [value.evidence];
    case "rule":
      return [enumWord(EffectSchema, value.effect), abridged(value.principals), abridged(value.capabilities)];
    case "quota":
      return [`limit ${value.limit} ${value.unit}`.trim()];
    case "workload":
      return [value.name];
    case "schedule":
    case "subscription":
      return [value.name, value.paused && "paused"];
    case "token":
      return [value.principal, value.revokeTime && "revoked"];
    case "approval":
      return [enumWord(ApprovalStateSchema, value.state), value.tool];
    case "lease":
      return [enumWord(LeaseStateSchema, value.state), workOf(value.route, value.selectedAgent), value.endReason];
    case "waiter":
      return [workOf(value.route), value.routingReason];
    case "task":
      return [stateText(value), workOf(value.route, value.selectedAgent), value.error];
    case "delivery":
      return [enumWord(DeliveryOutcomeSchema, value.outcome), value.taskId && `task ${value.taskId}`, value.error];
    default:
      return [];
  }
}

/** The widths are fixed, since later lines are not known yet. */
export function printChangeLine({ changeTime, action, kind, name, actor, resource }: Change): void {
  const facts = shortened(factsOf(resource).filter(Boolean).join("; "));
  const what = [timeText(changeTime), enumWord(ChangeActionSchema, action), kind.padEnd(12), name];
  printTable([[...what, facts, actor && `by ${actor}`].filter(Boolean)], [MARKS[action]?.colour]);
}
