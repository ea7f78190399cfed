import { create } from "@bufbuild/protobuf";
import type { ApplyFleetResponse } from "../../gen/caproute/v1/admin_pb.js";
import {
  type PreviewChangeResponse,
  QuotaFitSchema,
  RoutabilitySchema,
  type RouteChange,
  WorkSchema,
  type WorkShare,
} from "../../gen/caproute/v1/audit_pb.js";
import { Effect, type Rule } from "../../gen/caproute/v1/policy_pb.js";
import { TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import { enumWord } from "./enums.js";
import { counted, printHeading, printLines } from "./output.js";
import { routeText, workText } from "./work.js";

/** Thousands of leases would bury the rest of a plan. */
const MOST_ALIKE = 20;

/** Prints the lists that have entries, each under its heading. */
function printLists(lists: Readonly<Record<string, readonly string[]>>): void {
  const filled = Object.entries(lists).filter(([, lines]) => lines.length > 0);
  for (const [heading, lines] of filled) {
    printHeading(`${heading}:`);
    for (const line of lines) printLines(`  ${line}`);
  }
  if (filled.length > 0) printLines("");
}

function firstFew(lines: readonly string[]): readonly string[] {
  const rest = lines.length - MOST_ALIKE;
  return rest > 0 ? [...lines.slice(0, MOST_ALIKE), `and ${rest} more (--json has them)`] : lines;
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
function gainText(cause: string, { principals, capabilities, groups }: Pick<Rule, "principals" | "capabilities" | "groups">): string {
  const [who, what, where] = [principals, capabilities, groups].map((patterns) => patterns.join(", ") || "*");
  return `${who} for ${what} through ${where} (${cause})`;
}

/** What a change would do to work and to authority. */
export function printPlannedEffects(plan: PreviewChangeResponse): void {
  printLists({
    "Would lose a route": plan.lostRoutes.flatMap(moveLines),
    "Would gain a route": plan.gainedRoutes.flatMap(moveLines),
    "Would gain authority": plan.gainedAuthority.map((gain) =>
      gainText(`rule ${gain.ruleName} ${gain.effect === Effect.DENY ? "no longer denies" : "allows"}`, gain),
    ),
    "Would be revoked": firstFew(
      plan.revokedLeases.map(
        ({ leaseId, agent, route, reason, atRenewal }) =>
          `lease ${leaseId} on ${agent} (${routeText(route)})${atRenewal ? ", at its next renewal" : ""}: ${reason}`,
      ),
    ),
    "Would end": firstFew(
      plan.endedTasks.map(({ taskId, state, error }) => `task ${taskId} as ${enumWord(TaskStateSchema, state)}: ${error}`),
    ),
    "Would be under a quota": plan.coveredWork.map(
      ({ work, quotaName, fit }) => `${workText(work)}: ${enumWord(QuotaFitSchema, fit)} (${quotaName})`,
    ),
    "Would move": plan.movedWork.map(
      ({ work, before, after }) =>
        `${workText(work)}: ${[before, after].map((shares) => shares.map(shareText).join(", ")).join(" -> ")}`,
    ),
  });
}

/** What a prune did to work and to authority. */
export function printAppliedEffects({ lostRoutes, gainedAuthority }: ApplyFleetResponse): void {
  printLists({
    "Lost a route": lostRoutes.flatMap(({ route, workloadName, triggerId, triggerName, waiterCount, routingReason }) => {
      const work = workText(create(WorkSchema, { route, workloadName, triggerId, triggerName }));
      return [waiterCount > 0 ? `${work} (${counted(waiterCount, "waiter")})` : work, `  ${routingReason}`];
    }),
    "Gained authority": gainedAuthority.map((gain) => gainText(`${gain.kind} ${gain.name} ${gain.change}`, gain)),
  });
}
