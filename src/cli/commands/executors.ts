import { Command } from "commander";
import {
  CatalogService,
  DeleteExecutorResponseSchema,
  type Executor,
  ListExecutorsResponseSchema,
  PutExecutorResponseSchema,
} from "../../gen/caproute/v1/catalog_pb.js";
import { collect, examples } from "../arguments.js";
import { connect } from "../connection.js";
import { addListCommand } from "../list-command.js";
import { readExecutors } from "../lists.js";
import { printJson, printLines, printList, printWarnings } from "../output.js";

interface PutOptions {
  readonly remote?: boolean;
  readonly credential?: string[];
  readonly settingsUrl?: string;
}

function printExecutors(executors: readonly Executor[]): void {
  const rows = executors.map(({ name, remote, credentials, settingsUrl }) => [
    name,
    remote ? "remote" : "local",
    credentials.join(", "),
    settingsUrl,
  ]);
  printList(["EXECUTOR", "KIND", "CREDENTIALS", "SETTINGS"], rows, "No executors.");
}

async function list(_options: object, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readExecutors(connection);
  if (connection.json) printJson(ListExecutorsResponseSchema, response);
  else printExecutors(response.executors);
}

async function put(name: string, { remote, credential, settingsUrl }: PutOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const executor = { name, remote, credentials: credential, settingsUrl };
  const response = await client(CatalogService).putExecutor({ namespace, executor });
  printWarnings(response.warnings);
  if (json || !response.executor) printJson(PutExecutorResponseSchema, response);
  else printExecutors([response.executor]);
}

async function remove(executorName: string, _options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).deleteExecutor({ namespace, executorName });
  if (json) printJson(DeleteExecutorResponseSchema, response);
  else printLines(`Deleted the executor ${executorName}.`);
}

export function executorsCommand(): Command {
  const executors = new Command("executors")
    .description("list, put and delete the places where agents run")
    .addHelpText("after", examples("executors put cloud --remote --credential github"));
  addListCommand(executors, "list the executors").action(list);
  executors
    .command("put")
    .description("create or replace an executor")
    .argument("<name>", "the executor's name")
    .option("--remote", "it suits only agents that list no credentials, or one that it has")
    .option("--credential <name>", "the name of a credential that it has, never a secret (repeatable)", collect)
    .option("--settings-url <url>", "where a person adds credentials")
    .action(put);
  executors
    .command("delete")
    .description("remove an executor")
    .argument("<name>", "the executor's name")
    .action(remove);
  return executors;
}
