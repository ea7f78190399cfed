import { Command } from "commander";
import {
  AuditService,
  type BrokenRoute,
  type GetDriftResponse,
  GetDriftResponseSchema,
  RoutabilitySchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { ejectionRows } from "../shared/agent-view.js";
import { examples, parseCount } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { printJson, printLines, printSection, printWarnings, shortened, timeText } from "../shared/output.js";
import { readLists } from "../shared/paging.js";
import { changeText, workText } from "../shared/work.js";

function brokenRows({ work, routability, routingReason, cause }: BrokenRoute): string[][] {
  const blame = cause?.change
    ? `Broken at ${timeText(cause.createTime)}, when ${cause.actor} ${changeText(cause.change)}`
    : "The change that broke it was not found in the record";
  const details = (cause?.change?.details ?? []).map((detail) => `  ${shortened(detail)}`);
  const headline = `${workText(work)}: ${enumWord(RoutabilitySchema, routability)}`;
  return [[headline], ...[routingReason, blame, ...details].map((line) => [`  ${line}`])];
}

function printDrift(drift: GetDriftResponse): void {
  const sections = Object.entries({
    "Names and patterns that may not match what they seem to:": drift.flawedTexts.map(({ kind, name, message }) => [
      kind,
      name,
      message,
    ]),
    "Work that has lost its route:": drift.brokenRoutes.flatMap(brokenRows),
    "Quotas and preferences that name nobody:": drift.unmatchedTargets.map(({ kind, name, message }) => [
      kind,
      name,
      message,
    ]),
    "Agents that are ejected:": drift.ejections.flatMap(ejectionRows),
    "Schedules that are skipping or failing:": drift.troubledSchedules.map(({ scheduleId, scheduleName, message }) => [
      scheduleName || scheduleId,
      message,
    ]),
    "Workloads that at most one group can take:": drift.thinWorkloads.map(({ work, group }) => [
      workText(work),
      group || "nobody",
    ]),
    "Capabilities that are down:": drift.downCapabilities.map(({ agent, capability, startTime }) => [
      agent,
      capability,
      startTime ? `since ${timeText(startTime)}` : "",
    ]),
    "Patterns that match no recent work or workload:": drift.unusedPatterns.map(({ pattern, groups }) => [
      pattern,
      groups.join(", "),
    ]),
  }).filter(([, rows]) => rows.length > 0);
  if (sections.length === 0) printLines("No drift.");
  for (const [at, [heading, rows]] of sections.entries()) {
    if (at > 0) printLines("");
    printSection(heading, rows);
  }
}

async function showDrift({ limit }: { limit: number }, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const drift = await readLists(
    (paging) => client(AuditService).getDrift({ namespace, ...paging }),
    (page) => [
      page.brokenRoutes,
      page.thinWorkloads,
      page.downCapabilities,
      page.unusedPatterns,
      page.ejections,
      page.troubledSchedules,
      page.flawedTexts,
      page.unmatchedTargets,
    ],
    limit,
  );
  if (drift.nextPageToken) printWarnings([`only the first ${limit} of each kind are listed; raise --limit for more`]);
  if (drift.truncated)
    printWarnings(["there was more work or change than could be checked, so there may be more drift"]);
  if (json) printJson(GetDriftResponseSchema, drift);
  else printDrift(drift);
}

export function driftCommand(): Command {
  return new Command("drift")
    .summary("show work that has lost its route, and other trouble")
    .description(
      "show work that has lost its route and why, ejections, troubled schedules, flawed patterns, targets that match nobody, thin workloads, capabilities that are down, and unused patterns",
    )
    .option("--limit <count>", "how many entries of each kind at most", parseCount, 50)
    .addHelpText("after", examples("drift", "drift --namespace staging --json"))
    .action(showDrift);
}
