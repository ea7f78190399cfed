import { create } from "@bufbuild/protobuf";
import type { ApplyFleetResponse, GainedAuthority } from "../../gen/caproute/v1/admin_pb.js";
import {
  type PreviewChangeResponse,
  QuotaFitSchema,
  RoutabilitySchema,
  type RouteChange,
  WorkSchema,
  type WorkShare,
} from "../../gen/caproute/v1/audit_pb.js";
import { TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import { enumWord } from "./enums.js";
import { counted, printHeading, printLines } from "./output.js";
import { routeText, workText } from "./work.js";

/** Prints the lists that have entries, each under its heading. */
function printLists(lists: Readonly<Record<string, readonly string[]>>): void {
  const filled = Object.entries(lists).filter(([, lines]) => lines.length > 0);
  for (const [heading, lines] of filled) {
    printHeading(`${heading}:`);
    for (const line of lines) printLines(`  ${line}`);
  }
  if (filled.length > 0) printLines("");
}

function moveLines({ work, before, after, routingReason }: RouteChange): string[] {
  const move = [before, after].map((routability) => enumWord(RoutabilitySchema, routability)).join(" -> ");
  return [`${workText(work)}: ${move}`, `  ${routingReason}`];
}

function shareText({ groups, groupCount, version, share }: WorkShare): string {
  const more = groupCount > groups.length ? ` or ${groupCount - groups.length} more` : "";
  const part = share < 1 ? ` ${Number((100 * share).toPrecision(3))}%` : "";
  return `${groups.join(" or ")}${more}${version && ` version ${version}`}${part}`;
}

/** Never abridged: a pattern left out could be the one that matters. */
function gainText({ kind, name, change, principals, capabilities, groups }: GainedAuthority): string {
  const [who, what, where] = [principals, capabilities, groups].map((patterns) => patterns.join(", ") || "*");
  if (kind === "binding") return `${kind} ${name} ${change}: as ${who}`;
  return `${kind} ${name} ${change}: ${who} for ${what} through ${where}`;
}

/** What a change would do to work and to authority. */
export function printPlannedEffects(plan: PreviewChangeResponse): void {
  printLists({
    "Would lose a route": plan.lostRoutes.flatMap(moveLines),
    "Would gain a route": plan.gainedRoutes.flatMap(moveLines),
    "Would be under a quota": plan.coveredWork.map(
      ({ work, quotaName, fit }) => `${workText(work)}: ${enumWord(QuotaFitSchema, fit)} (${quotaName})`,
    ),
    "Would move": plan.movedWork.map(
      ({ work, before, after }) =>
        `${workText(work)}: ${[before, after].map((shares) => shares.map(shareText).join(", ")).join(" -> ")}`,
    ),
    "Would gain authority": plan.gainedAuthority.map(gainText),
    "Would revoke a lease": plan.revokedLeases.flatMap(({ leaseId, agent, route, reason, atRenewal }) => [
      `${leaseId} on ${agent}${atRenewal ? ", at its next renewal" : ""}: ${routeText(route)}`,
      `  ${reason}`,
    ]),
    "Would end a task": plan.endedTasks.flatMap(({ taskId, state, error }) => [
      `${taskId}: ${enumWord(TaskStateSchema, state)}`,
      `  ${error}`,
    ]),
  });
}

/** What a prune did to work and to authority. */
export function printAppliedEffects({ lostRoutes, gainedAuthority }: ApplyFleetResponse): void {
  printLists({
    "Lost a route": lostRoutes.flatMap(
      ({ route, workloadName, triggerId, triggerName, waiterCount, routingReason }) => {
        const work = workText(create(WorkSchema, { route, workloadName, triggerId, triggerName }));
        return [waiterCount > 0 ? `${work} (${counted(waiterCount, "waiter")})` : work, `  ${routingReason}`];
      },
    ),
    "Gained authority": gainedAuthority.map(gainText),
  });
}
