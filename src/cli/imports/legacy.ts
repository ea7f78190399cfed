import { placeText } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";
import {
  AdminService,
  ApplyFleetResponseSchema,
  ChangeAction,
  ChangeActionSchema,
  type FleetChange,
} from "../../gen/caproute/v1/admin_pb.js";
import type { Workload } from "../../gen/caproute/v1/catalog_pb.js";
import { printChanges } from "../shared/changes.js";
import type { Connection } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { messageOf } from "../shared/failure.js";
import { readAgents, readWorkloads } from "../shared/lists.js";
import { counted, printJson, printLines, printTable, printWarnings } from "../shared/output.js";
import { type PlanOptions, printPlan, readPlan } from "../shared/plan.js";
import { withProgress } from "../shared/progress.js";
import { applied, located, type Submission } from "../shared/submit.js";
import { agentsRequest, type LegacyRequest, workloadsRequest } from "./legacy-request.js";
import { type LegacyFlow, readLegacyAgents, readLegacyWorkloads } from "./legacy-rows.js";

export interface LegacyOptions extends PlanOptions {
  readonly flow?: LegacyFlow;
  readonly acceptsTasks?: boolean;
}

type Job = LegacyRequest & Submission;

const NO_TAKER = /^(?:.*?: )?workloads\[(\d+)\] \((.*)\): no agent can take it now: (.*)$/s;

async function jobOf(connection: Connection, sources: TextFile[], options: LegacyOptions): Promise<Job> {
  const { namespace } = connection;
  const { flow, acceptsTasks } = options;
  const warnings: string[] = [];
  if (flow && acceptsTasks !== undefined) throw new Error("accepting tasks is for agents; leave that out with --flow");
  if (flow) return { ...workloadsRequest(namespace, readLegacyWorkloads(sources, flow, warnings), flow), warnings };
  const rows = readLegacyAgents(sources, warnings);
  const { agents } = await readAgents(connection);
  return { ...agentsRequest(namespace, rows, agents, acceptsTasks), warnings };
}

/** Put again in a call that writes nothing, these make the server say which of them have no route, and why. */
async function storedWorkloads(connection: Connection): Promise<Workload[]> {
  const { workloads } = await readWorkloads(connection);
  return workloads.map((workload) => ({ ...workload, groups: [] }));
}

async function routeWarnings(connection: Connection): Promise<string[]> {
  const workloads = (await storedWorkloads(connection)).filter(({ groupCount }) => groupCount === 0);
  if (workloads.length === 0) return [];
  const request = { namespace: connection.namespace, workloads, validateOnly: true };
  return (await connection.client(AdminService).applyFleet(request)).warnings;
}

function printRows({ rows }: Job, changes: readonly FleetChange[]): void {
  const switched = new Set(
    changes.filter(({ kind, action }) => kind === "state" && action !== ChangeAction.UNCHANGED).map(({ name }) => name),
  );
  const lines = rows.map(({ place, name, becomes }, at) => {
    const { action = ChangeAction.UNCHANGED, name: made = "" } = changes[at] ?? {};
    const result = action === ChangeAction.UNCHANGED && switched.has(name) ? ChangeAction.UPDATED : action;
    return [placeText(place), name, enumWord(ChangeActionSchema, result), becomes ?? made];
  });
  printTable([["ROW", "NAME", "RESULT", "BECOMES"], ...lines, []]);
}

/** For people, workloads with no route are a list of their own. In JSON they stay among the warnings. */
function splitUntaken({ json }: Connection, all: readonly string[]): { warnings: string[]; untaken: string[][] } {
  const matches = all.map((warning) => (json ? null : NO_TAKER.exec(warning)));
  return {
    warnings: all.filter((_warning, at) => !matches[at]),
    untaken: matches.flatMap((match) => (match ? [["", ...match.slice(2)]] : [])),
  };
}

function printUntaken(untaken: readonly string[][]): void {
  if (untaken.length === 0) return;
  printLines("", `No agent can take ${counted(untaken.length, "workload")}:`);
  printTable(untaken);
}

async function dryRun(connection: Connection, job: Job, options: LegacyOptions): Promise<void> {
  const fleet = options.flow ? job.request : { ...job.request, workloads: await storedWorkloads(connection) };
  const plan = await located(readPlan(connection, connection.namespace, { fleet }), job);
  const changes = plan.changes.filter(({ kind }) => options.flow || kind !== "workload");
  const { warnings, untaken } = splitUntaken(connection, plan.warnings);
  if (!connection.json) printRows(job, changes);
  printPlan(connection, { ...plan, changes, warnings }, options);
  printUntaken(untaken);
}

/** Imports CSV files of agents, or of one flow's workloads, all or nothing. */
export async function importLegacy(connection: Connection, sources: TextFile[], options: LegacyOptions): Promise<void> {
  const job = await jobOf(connection, sources, options);
  if (options.dryRun) return dryRun(connection, job, options);
  const response = await withProgress(`Importing ${counted(job.rows.length, "row")}`, () => applied(connection, job));
  // The import is committed, so a failure from here on must not read as if it were not.
  const unchecked = (error: unknown): string[] => [`imported, but the workloads were not checked: ${messageOf(error)}`];
  const routes = options.flow ? [] : await routeWarnings(connection).catch(unchecked);
  const { warnings, untaken } = splitUntaken(connection, [...response.warnings, ...routes]);
  printWarnings(warnings);
  if (connection.json) printJson(ApplyFleetResponseSchema, { ...response, warnings });
  else printLines(`Applied: ${printChanges(response)}.`);
  printUntaken(untaken);
}
