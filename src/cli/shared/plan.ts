import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Command } from "commander";
import type { GainedAuthority } from "../../gen/caproute/v1/admin_pb.js";
import {
  AuditService,
  type PreviewChangeRequestSchema,
  type PreviewChangeResponse,
  PreviewChangeResponseSchema,
  QuotaFitSchema,
  RoutabilitySchema,
  type RouteChange,
  type WorkShare,
} from "../../gen/caproute/v1/audit_pb.js";
import { TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import { printChanges } from "./changes.js";
import type { Connection } from "./connection.js";
import { enumWord } from "./enums.js";
import { EXIT } from "./failure.js";
import { counted, printHeading, printJson, printLines, printWarnings } from "./output.js";
import { readLists } from "./paging.js";
import { routeText, workText } from "./work.js";

export interface PlanOptions {
  readonly dryRun?: boolean;
  readonly failOnLostRoutes?: boolean;
}

export function addPlanOptions(command: Command): Command {
  return command
    .option("--dry-run", "show what would change and which work would lose or gain a route, and change nothing")
    .option(
      "--fail-on-lost-routes",
      `with --dry-run: exit with ${EXIT.lostRoutes} if work would, or might, lose a route`,
    )
    .hook("preAction", () => {
      const { dryRun, failOnLostRoutes } = command.opts<PlanOptions>();
      if (failOnLostRoutes && !dryRun) throw new Error("--fail-on-lost-routes checks a dry run; add --dry-run");
    });
}

function printMoves(heading: string, moves: readonly RouteChange[]): void {
  if (moves.length === 0) return;
  printHeading(heading);
  for (const { work, before, after, routingReason } of moves) {
    const move = [before, after].map((routability) => enumWord(RoutabilitySchema, routability)).join(" -> ");
    printLines(`  ${workText(work)}: ${move}`, `    ${routingReason}`);
  }
}

function shareText({ groups, groupCount, version, share }: WorkShare): string {
  const more = groupCount > groups.length ? ` or ${groupCount - groups.length} more` : "";
  const part = share < 1 ? ` ${Number((100 * share).toPrecision(3))}%` : "";
  return `${groups.join(" or ")}${more}${version && ` version ${version}`}${part}`;
}

function printEffects({ coveredWork, movedWork }: PreviewChangeResponse): void {
  if (coveredWork.length > 0) printLines("", "Would be under a quota:");
  for (const { work, quotaName, fit } of coveredWork)
    printLines(`  ${workText(work)}: ${enumWord(QuotaFitSchema, fit)} (${quotaName})`);
  if (movedWork.length > 0) printLines("", "Would move:");
  for (const { work, before, after } of movedWork)
    printLines(
      `  ${workText(work)}: ${[before, after].map((shares) => shares.map(shareText).join(", ")).join(" -> ")}`,
    );
}

export function printAuthority(heading: string, gains: readonly GainedAuthority[]): void {
  if (gains.length > 0) printHeading(heading);
  for (const { kind, name, change, principals, capabilities, groups } of gains) {
    const [who, what, where] = [principals, capabilities, groups].map((patterns) => patterns.join(", ") || "*");
    printLines(`  ${kind} ${name} ${change}: ${who} for ${what} through ${where}`);
  }
}

function printEndings({ revokedLeases, endedTasks }: PreviewChangeResponse): void {
  if (revokedLeases.length > 0) printHeading("Would revoke a lease:");
  for (const { leaseId, agent, route, reason, atRenewal } of revokedLeases)
    printLines(
      `  ${leaseId} on ${agent}${atRenewal ? ", at its next renewal" : ""}: ${routeText(route)}`,
      `    ${reason}`,
    );
  if (endedTasks.length > 0) printHeading("Would end a task:");
  for (const { taskId, state, error } of endedTasks)
    printLines(`  ${taskId}: ${enumWord(TaskStateSchema, state)}`, `    ${error}`);
}

function listsOf(plan: PreviewChangeResponse): unknown[][] {
  const { lostRoutes, gainedRoutes, coveredWork, movedWork, gainedAuthority, revokedLeases, endedTasks } = plan;
  return [lostRoutes, gainedRoutes, coveredWork, movedWork, gainedAuthority, revokedLeases, endedTasks];
}

type Change = Pick<MessageInitShape<typeof PreviewChangeRequestSchema>, "fleet" | "writes">;

/** Reads a change's plan, with every page of its lists. */
export function readPlan({ client }: Connection, namespace: string, change: Change): Promise<PreviewChangeResponse> {
  return readLists((paging) => client(AuditService).previewChange({ namespace, ...change, ...paging }), listsOf);
}

export function printPlan({ json }: Connection, plan: PreviewChangeResponse, options: PlanOptions): void {
  const { lostRoutes, truncated } = plan;
  printWarnings(plan.warnings);
  if (truncated) printWarnings(["there was more work than could be checked, so more may lose or gain a route"]);
  if (options.failOnLostRoutes && (lostRoutes.length > 0 || truncated)) process.exitCode = EXIT.lostRoutes;
  if (json) printJson(PreviewChangeResponseSchema, plan);
  else printForPeople(plan);
}

function printForPeople(plan: PreviewChangeResponse): void {
  const { lostRoutes, gainedRoutes, gainedAuthority, revokedLeases, endedTasks, totals } = plan;
  const summary = printChanges(plan, true);
  printMoves("Would lose a route:", lostRoutes);
  printMoves("Would gain a route:", gainedRoutes);
  printEffects(plan);
  printAuthority("Would gain authority:", gainedAuthority);
  printEndings(plan);
  if (listsOf(plan).some(({ length }) => length > 0)) printLines("");
  const some = (count: number, noun: string, what: string) => (count > 0 ? [`${counted(count, noun)} ${what}`] : []);
  const work = [
    ...some(totals?.strandedWaiterCount ?? 0, "waiter", "stranded"),
    ...some(revokedLeases.length, "lease", "revoked"),
    ...some(endedTasks.length, "task", "ended"),
  ];
  const parts = [
    summary,
    `${counted(lostRoutes.length, "route")} lost, ${gainedRoutes.length} gained`,
    work.join(", "),
  ];
  printLines(`Dry run, nothing was written: ${parts.filter(Boolean).join("; ")}.`);
}

/** Prints the plan of a change that came from no file. */
export async function preview(connection: Connection, change: Change, options: PlanOptions): Promise<void> {
  printPlan(connection, await readPlan(connection, connection.namespace, change), options);
}
