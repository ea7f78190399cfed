import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Command } from "commander";
import {
  AuditService,
  type PreviewChangeRequestSchema,
  type PreviewChangeResponse,
  PreviewChangeResponseSchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { printChanges } from "./changes.js";
import type { Connection } from "./connection.js";
import { printPlannedEffects } from "./effects.js";
import { EXIT } from "./failure.js";
import { counted, printJson, printLines, printWarnings } from "./output.js";
import { readLists } from "./paging.js";
import { withProgress } from "./progress.js";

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

function listsOf(plan: PreviewChangeResponse): unknown[][] {
  const { lostRoutes, gainedRoutes, coveredWork, movedWork, gainedAuthority, revokedLeases, endedTasks } = plan;
  return [lostRoutes, gainedRoutes, coveredWork, movedWork, gainedAuthority, revokedLeases, endedTasks];
}

type Change = Pick<MessageInitShape<typeof PreviewChangeRequestSchema>, "fleet" | "writes">;

/** Reads a change's plan, with every page of its lists. */
export function readPlan({ client }: Connection, namespace: string, change: Change): Promise<PreviewChangeResponse> {
  return withProgress("Working out what would change", () =>
    readLists((paging) => client(AuditService).previewChange({ namespace, ...change, ...paging }), listsOf),
  );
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
  const { lostRoutes, gainedRoutes, revokedLeases, endedTasks, totals } = plan;
  const summary = printChanges(plan, true);
  printPlannedEffects(plan);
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
