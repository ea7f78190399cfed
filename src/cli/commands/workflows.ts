import { Command } from "commander";
import {
  CatalogService,
  DeleteWorkflowResponseSchema,
  ListWorkflowsResponseSchema,
  PutWorkflowResponseSchema,
  type Workflow,
} from "../../gen/caproute/v1/catalog_pb.js";
import { examples, parseName } from "../arguments.js";
import { connect } from "../connection.js";
import { addListCommand } from "../list-command.js";
import { readWorkflows } from "../lists.js";
import { printJson, printLines, printList, printWarnings } from "../output.js";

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
  addListCommand(workflows, "list the workflows").action(list);
  workflows
    .command("put")
    .description("create or replace a workflow")
    .argument("<name>", "the workflow's name")
    .option("--lock <group>", "pin its new tasks to this group (default: no lock)", parseName)
    .action(put);
  workflows.command("delete").description("remove a workflow").argument("<name>", "the workflow's name").action(remove);
  return workflows;
}
