import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import { Command } from "commander";
import {
  AdminService,
  DeleteNamespaceResponseSchema,
  GetNamespaceResponseSchema,
  ListNamespacesResponseSchema,
  type Namespace,
  PutNamespaceResponseSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { counted, printFields, printJson, printLines, printList, printWarnings } from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import { withProgress } from "../shared/progress.js";

async function list(_options: object, command: Command): Promise<void> {
  const { client, json } = connect(command);
  const response = await readPages(
    (paging) => client(AdminService).listNamespaces(paging),
    (page) => page.namespaces,
  );
  if (json) printJson(ListNamespacesResponseSchema, response);
  else
    printList(
      ["NAMESPACE", "AGENTS", "LEASES", "WAITERS"],
      response.namespaces.map(({ name, agentCount, activeLeases, waiterCount }) => [
        name,
        ...[agentCount, activeLeases, waiterCount].map(String),
      ]),
      "No namespaces.",
    );
}

async function get(name: string | undefined, _options: object, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await connection.client(AdminService).getNamespace({ namespace: name ?? connection.namespace });
  const { namespace } = response;
  if (connection.json || !namespace) return printJson(GetNamespaceResponseSchema, response);
  printNamespace(namespace);
}

function printNamespace(namespace: Namespace): void {
  printFields({
    Namespace: namespace.name,
    "Allow all": namespace.allowAll ? "yes" : "no",
    Ejection: namespace.ejection ? "on" : "off",
    "Default agent": namespace.defaultAgent,
    Agents: String(namespace.agentCount),
    "Active leases": String(namespace.activeLeases),
    Waiters: String(namespace.waiterCount),
  });
}

const POLL_MS = 250;

async function create(namespace: string, { allowAll }: { allowAll?: boolean }, command: Command): Promise<void> {
  const { client, json } = connect(command);
  const response = await client(AdminService).putNamespace({ namespace, allowAll, createOnly: true });
  if (json) return printJson(PutNamespaceResponseSchema, response);
  const rules = allowAll ? "It allows everything." : "It allows nothing until it has a rule.";
  printLines(`Created namespace ${response.namespace?.name}. ${rules}`);
}

type Settings = Partial<Pick<Namespace, "allowAll" | "ejection" | "defaultAgent">>;

async function update(name: string | undefined, given: Settings, command: Command): Promise<void> {
  if ((given.allowAll ?? given.ejection ?? given.defaultAgent) === undefined)
    throw new Error('nothing to change; see "caproute namespaces update --help"');
  const connection = connect(command);
  const admin = connection.client(AdminService);
  const namespace = name ?? connection.namespace;
  const { namespace: stored } = await admin.getNamespace({ namespace });
  // A put replaces the settings. With the etag that was read, a change made meanwhile is refused and not lost.
  const { allowAll = stored?.allowAll, defaultAgent = stored?.defaultAgent, ejection } = given;
  const response = await admin.putNamespace({ namespace, allowAll, defaultAgent, ejection, etag: stored?.etag });
  printWarnings(response.warnings);
  if (connection.json || !response.namespace) printJson(PutNamespaceResponseSchema, response);
  else printNamespace(response.namespace);
}

interface DeleteOptions {
  readonly force?: boolean;
  readonly dryRun?: boolean;
  readonly wait: boolean;
}

async function remove(name: string, { force, dryRun, wait }: DeleteOptions, command: Command): Promise<void> {
  const { client, json } = connect(command);
  const admin = client(AdminService);
  const response = await admin.deleteNamespace({ namespace: name, force, validateOnly: dryRun });
  const held = [
    counted(response.agentCount, "agent"),
    counted(response.activeLeases, "live lease"),
    counted(response.waiterCount, "waiter"),
    counted(response.liveTasks, "unfinished task"),
  ];
  if (json) printJson(DeleteNamespaceResponseSchema, response);
  else printLines(`${dryRun ? "Would delete" : "Deleted"} namespace ${name}, with ${held.join(", ")}.`);
  if (dryRun || !wait) return;
  // Only a dry run is repeated, since someone may create the name again meanwhile.
  const isDeleting = (): Promise<boolean> =>
    admin.deleteNamespace({ namespace: name, force: true, validateOnly: true }).then(
      ({ deleting }) => deleting,
      (error: unknown) => (ConnectError.from(error).code === Code.NotFound ? false : Promise.reject(error)),
    );
  await withProgress("Removing its rows; the server goes on if you stop waiting", async () => {
    while (await isDeleting()) await sleep(POLL_MS);
  });
}

export function namespacesCommand(): Command {
  const namespaces = new Command("namespaces")
    .summary("list, create, change and delete namespaces")
    .description("A namespace is a separate fleet, with its own rules, queue and history.")
    .addHelpText("after", examples("namespaces", "namespaces create staging", "namespaces delete staging --force"));
  addListCommand(namespaces, "list the namespaces").action(list);
  namespaces
    .command("get")
    .description("show a namespace's settings and size")
    .argument("[name]", "the namespace (default: as --namespace)")
    .action(get);
  namespaces
    .command("create")
    .description("create a namespace; it needs the admin token")
    .argument("<name>", "the namespace")
    .option("--allow-all", "add the rule that allows everything")
    .action(create);
  namespaces
    .command("update")
    .description("change the settings that are given")
    .argument("[name]", "the namespace (default: as --namespace)", parseName)
    .option("--allow-all", "add the rule that allows everything")
    .option("--no-allow-all", "remove that rule")
    .option("--ejection", "pass over agents that keep failing")
    .option("--no-ejection", "eject no agent, and end every ejection")
    .option("--default-agent <group>", "the group that a task form falls back on; empty for none")
    .action(update);
  namespaces
    .command("delete")
    .description("delete a namespace with its agents, tokens, triggers and history; it needs the admin token")
    .argument("<name>", "the namespace")
    .option("--force", "delete it even while it has live leases, waiters or tasks")
    .option("--dry-run", "say what would go, and delete nothing")
    .option("--no-wait", "return before its rows are removed and its name is free")
    .action(remove);
  return namespaces;
}
