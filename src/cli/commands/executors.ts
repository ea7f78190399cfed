import { Command } from "commander";
import {
  CatalogService,
  DeleteExecutorResponseSchema,
  type Executor,
  GetExecutorResponseSchema,
  ListExecutorsResponseSchema,
  PutExecutorResponseSchema,
} from "../../gen/caproute/v1/catalog_pb.js";
import { collect, examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { readExecutors } from "../shared/lists.js";
import { printFields, printJson, printLines, printList, printWarnings } from "../shared/output.js";
import { createOnlyOption, etagOption, type Preconditions } from "../shared/preconditions.js";

interface PutOptions extends Preconditions {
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

async function get(executorName: string, _options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).getExecutor({ namespace, executorName });
  const { executor } = response;
  if (json || !executor) return printJson(GetExecutorResponseSchema, response);
  printFields({
    Executor: executor.name,
    Kind: executor.remote ? "remote" : "local",
    Credentials: executor.credentials,
    Settings: executor.settingsUrl,
    Etag: executor.etag,
  });
}

async function put(name: string, options: PutOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const { remote, credential, settingsUrl, etag, createOnly } = options;
  const executor = { name, remote, credentials: credential, settingsUrl, etag };
  const response = await client(CatalogService).putExecutor({ namespace, executor, createOnly });
  printWarnings(response.warnings);
  if (json || !response.executor) printJson(PutExecutorResponseSchema, response);
  else printExecutors([response.executor]);
}

async function remove(executorName: string, { etag }: Preconditions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(CatalogService).deleteExecutor({ namespace, executorName, etag });
  if (json) printJson(DeleteExecutorResponseSchema, response);
  else printLines(`Deleted the executor ${executorName}.`);
}

export function executorsCommand(): Command {
  const executors = new Command("executors")
    .summary("keep the places where agents run")
    .description("list, get, put and delete the places where agents run")
    .addHelpText("after", examples("executors put cloud --remote --credential github"));
  addListCommand(executors, "list the executors").action(list);
  executors
    .command("get")
    .description("show an executor, with its etag")
    .argument("<name>", "the executor's name")
    .action(get);
  executors
    .command("put")
    .description("create or replace an executor")
    .argument("<name>", "the executor's name")
    .option("--remote", "it suits only agents that list no credentials, or one that it has")
    .option("--credential <name>", "the name of a credential that it has, never a secret (repeatable)", collect)
    .option("--settings-url <url>", "where a person adds credentials")
    .addOption(etagOption())
    .addOption(createOnlyOption())
    .action(put);
  executors
    .command("delete")
    .description("remove an executor")
    .argument("<name>", "the executor's name")
    .addOption(etagOption())
    .action(remove);
  return executors;
}
