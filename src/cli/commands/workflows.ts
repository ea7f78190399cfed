import { Command } from "commander";
import {
  CatalogService,
  DeleteWorkflowResponseSchema,
  type ListWorkflowsResponse,
  ListWorkflowsResponseSchema,
  PutWorkflowResponseSchema,
  type Workflow,
} from "../../gen/caproute/v1/catalog_pb.js";
import { examples, parseName } from "../arguments.js";
import { type Connection, connect } from "../connection.js";
import { printJson, printLines, printList, printWarnings } from "../output.js";
import { readPages } from "../paging.js";

function printWorkflows(workflows: readonly Workflow[]): void {
  const rows = workflows.map(({ name, lockedAgent }) => [name, lockedAgent]);
  printList(["WORKFLOW", "LOCKED AGENT"], rows, "No workflows.");
}

export function readWorkflows({ client, namespace }: Connection): Promise<ListWorkflowsResponse> {
  return readPages(
    (paging) => client(CatalogService).listWorkflows({ namespace, ...paging }),
    (page) => page.workflows,
  );
}

async function list(_options: object, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readWorkflows(connection);
  if (connection.json) printJson(ListWorkflowsResponseSchema, response);
  else printWorkflows(response.workflows);
}

async function put(name: string, { lock }: { lock?: string }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).putWorkflow({ namespace, workflow: { name, lockedAgent: lock } });
  printWarnings(response.warnings);
  if (json || !response.workflow) printJson(PutWorkflowResponseSchema, response);
  else printWorkflows([response.workflow]);
}

async function remove(workflowName: string, _options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).deleteWorkflow({ namespace, workflowName });
  if (json) printJson(DeleteWorkflowResponseSchema, response);
  else printLines(`Deleted the workflow ${workflowName}.`);
}

export function workflowsCommand(): Command {
  const workflows = new Command("workflows")
    .description("list, put and delete named ways of starting tasks")
    .addHelpText("after", examples("workflows put code-review --lock coder"));
  workflows.command("list", { isDefault: true }).description("list the workflows (the default)").action(list);
  workflows
    .command("put")
    .description("create or replace a workflow")
    .argument("<name>", "the workflow's name")
    .option("--lock <group>", "pin its new tasks to this group (default: no lock)", parseName)
    .action(put);
  workflows.command("delete").description("remove a workflow").argument("<name>", "the workflow's name").action(remove);
  return workflows;
}
