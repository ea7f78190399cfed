import { Command } from "commander";
import { canonical } from "../../core/capability/normalise.js";
import {
  CatalogService,
  CreateWorkloadResponseSchema,
  DeleteWorkloadResponseSchema,
  type Flow,
  FlowSchema,
  GetWorkloadResponseSchema,
  ListWorkloadsResponseSchema,
  UpdateWorkloadResponseSchema,
  type Workload,
} from "../../gen/caproute/v1/catalog_pb.js";
import { addDispatchOptions, type DispatchOptions, startTask } from "../input/task-start.js";
import { examples, parseEnum, parseName } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { readWorkloads } from "../shared/lists.js";
import { printFields, printJson, printLines, printList, printWarnings } from "../shared/output.js";
import { etagOption, type Preconditions } from "../shared/preconditions.js";

const GROUPS_SHOWN = 5;
const REFERENCE = ["<workload>", "its id, or its requirement such as report:daily-sales"] as const;

type Fields = Partial<Pick<Workload, "name" | "slug" | "description">>;

const parseFlow = parseEnum(FlowSchema, ["action", "report", "job"]);

function takersText({ groups, groupCount }: Workload): string {
  const rest = groupCount - GROUPS_SHOWN;
  return (groups.slice(0, GROUPS_SHOWN).join(", ") || "nobody") + (rest > 0 ? ` and ${rest} more` : "");
}

function printWorkloads(workloads: readonly Workload[], whenEmpty = ""): void {
  const rows = workloads.map((entry) => [entry.requirement, entry.name, takersText(entry), entry.workloadId]);
  printList(["REQUIREMENT", "NAME", "TAKEN BY", "ID"], rows, whenEmpty);
}

async function idOf(connection: Connection, reference: string): Promise<string> {
  if (!reference.includes(":")) return reference;
  const query = canonical(reference);
  const { workloads } = await readWorkloads(connection, { query });
  const found = workloads.find(({ requirement }) => requirement === query);
  if (!found) throw new Error(`no workload has the requirement "${reference}"; see "caproute workloads"`);
  return found.workloadId;
}

async function list({ flow, search }: { flow?: Flow; search?: string }, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readWorkloads(connection, { flow, query: search });
  if (connection.json) printJson(ListWorkloadsResponseSchema, response);
  else printWorkloads(response.workloads, flow || search ? "No workload matches." : "No workloads.");
}

async function get(reference: string, _options: object, command: Command): Promise<void> {
  const connection = connect(command);
  const { client, json, namespace } = connection;
  const workloadId = await idOf(connection, reference);
  const response = await client(CatalogService).getWorkload({ namespace, workloadId });
  const { workload } = response;
  if (json || !workload) return printJson(GetWorkloadResponseSchema, response);
  printFields({
    Workload: workload.workloadId,
    Name: workload.name,
    Requirement: workload.requirement,
    Description: workload.description ?? "",
    "Taken by": takersText(workload),
    Etag: workload.etag,
  });
}

async function add(flow: Flow, name: string, fields: Fields, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).createWorkload({ namespace, workload: { ...fields, flow, name } });
  printWarnings(response.warnings);
  if (json || !response.workload) printJson(CreateWorkloadResponseSchema, response);
  else printWorkloads([response.workload]);
}

async function update(reference: string, { etag, ...fields }: Fields & Preconditions, command: Command): Promise<void> {
  if (Object.keys(fields).length === 0) throw new Error("nothing to change; give --name, --slug or --description");
  const connection = connect(command);
  const { client, json, namespace } = connection;
  const workload = { ...fields, etag, workloadId: await idOf(connection, reference) };
  const response = await client(CatalogService).updateWorkload({ namespace, workload });
  printWarnings(response.warnings);
  if (json || !response.workload) printJson(UpdateWorkloadResponseSchema, response);
  else printWorkloads([response.workload]);
}

async function remove(reference: string, { etag }: Preconditions, command: Command): Promise<void> {
  const connection = connect(command);
  const { client, json, namespace } = connection;
  const workloadId = await idOf(connection, reference);
  const response = await client(CatalogService).deleteWorkload({ namespace, workloadId, etag });
  if (json) printJson(DeleteWorkloadResponseSchema, response);
  else printLines(`Deleted the workload ${reference}.`);
}

async function run(reference: string, options: DispatchOptions, command: Command): Promise<void> {
  const connection = connect(command);
  const workloadId = await idOf(connection, reference);
  await startTask(connection, options, (fields) =>
    connection.client(CatalogService).runWorkload({ ...fields, workloadId }),
  );
}

export function workloadsCommand(): Command {
  const workloads = new Command("workloads")
    .description("list, change and run action types, reports and jobs")
    .addHelpText("after", examples('workloads create report "Daily Sales"', "workloads run report:daily-sales --wait"));
  addListCommand(workloads, "list the workloads, and the groups that can take each")
    .option("--flow <flow>", "only action, report or job", parseFlow)
    .option("--search <text>", "only workloads whose name or requirement contains this")
    .action(list);
  workloads
    .command("get")
    .description("show a workload, with its etag")
    .argument(...REFERENCE)
    .action(get);
  workloads
    .command("create")
    .description("add a workload")
    .argument("<flow>", "action, report or job", parseFlow)
    .argument("<name>", "its name", parseName)
    .option("--slug <slug>", "of a report or job (default: made from the name)", parseName)
    .option("--description <text>", "what it is for")
    .action(add);
  workloads
    .command("update")
    .description("change the fields that are given")
    .argument(...REFERENCE)
    .option("--name <name>", "a report or job keeps its slug; an action's requirement changes", parseName)
    .option("--slug <slug>", "changes the requirement", parseName)
    .option("--description <text>", "what it is for")
    .addOption(etagOption())
    .action(update);
  workloads
    .command("delete")
    .description("remove a workload")
    .argument(...REFERENCE)
    .addOption(etagOption())
    .action(remove);
  addDispatchOptions(workloads.command("run"))
    .summary("make a task with the workload's requirement")
    .argument(...REFERENCE)
    .action(run);
  return workloads;
}
