import { Command } from "commander";
import {
  CatalogService,
  DeleteWorkflowResponseSchema,
  GetWorkflowResponseSchema,
  ListWorkflowsResponseSchema,
  PutWorkflowResponseSchema,
  type Workflow,
} from "../../gen/caproute/v1/catalog_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { readWorkflows } from "../shared/lists.js";
import { printFields, printJson, printLines, printList, printWarnings } from "../shared/output.js";
import { createOnlyOption, etagOption, type Preconditions } from "../shared/preconditions.js";

interface PutOptions extends Preconditions {
  readonly lock?: string;
}

function printWorkflows(workflows: readonly Workflow[]): void {
  const rows = workflows.map(({ name, lockedAgent }) => [name, lockedAgent]);
  printList(["WORKFLOW", "LOCKED AGENT"], rows, "No workflows.");
}

async function list(_options: object, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readWorkflows(connection);
  if (connection.json) printJson(ListWorkflowsResponseSchema, response);
  else printWorkflows(response.workflows);
}

async function get(workflowName: string, _options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).getWorkflow({ namespace, workflowName });
  const { workflow } = response;
  if (json || !workflow) return printJson(GetWorkflowResponseSchema, response);
  printFields({ Workflow: workflow.name, "Locked agent": workflow.lockedAgent, Etag: workflow.etag });
}

async function put(name: string, { lock, etag, createOnly }: PutOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const workflow = { name, lockedAgent: lock, etag };
  const response = await client(CatalogService).putWorkflow({ namespace, workflow, createOnly });
  printWarnings(response.warnings);
  if (json || !response.workflow) printJson(PutWorkflowResponseSchema, response);
  else printWorkflows([response.workflow]);
}

async function remove(workflowName: string, { etag }: Preconditions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).deleteWorkflow({ namespace, workflowName, etag });
  if (json) printJson(DeleteWorkflowResponseSchema, response);
  else printLines(`Deleted the workflow ${workflowName}.`);
}

export function workflowsCommand(): Command {
  const workflows = new Command("workflows")
    .summary("keep named ways of starting tasks")
    .description("list, get, put and delete named ways of starting tasks")
    .addHelpText("after", examples("workflows put code-review --lock coder"));
  addListCommand(workflows, "list the workflows").action(list);
  workflows
    .command("get")
    .description("show a workflow, with its etag")
    .argument("<name>", "the workflow's name")
    .action(get);
  workflows
    .command("put")
    .description("create or replace a workflow")
    .argument("<name>", "the workflow's name")
    .option("--lock <group>", "pin its new tasks to this group (default: no lock)", parseName)
    .addOption(etagOption())
    .addOption(createOnlyOption())
    .action(put);
  workflows
    .command("delete")
    .description("remove a workflow")
    .argument("<name>", "the workflow's name")
    .addOption(etagOption())
    .action(remove);
  return workflows;
}
