import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import { Command } from "commander";
import {
  AdminService,
  DeleteNamespaceResponseSchema,
  GetNamespaceResponseSchema,
  ListNamespacesResponseSchema,
  PutNamespaceResponseSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { counted, printFields, printJson, printLines, printList, printProgress } from "../shared/output.js";
import { readPages } from "../shared/paging.js";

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
  if (!json) printProgress("Waiting until its rows are removed");
  // Only a dry run is repeated, since someone may create the name again meanwhile.
  const isDeleting = (): Promise<boolean> =>
    admin.deleteNamespace({ namespace: name, force: true, validateOnly: true }).then(
      ({ deleting }) => deleting,
      (error: unknown) => (ConnectError.from(error).code === Code.NotFound ? false : Promise.reject(error)),
    );
  while (await isDeleting()) await sleep(POLL_MS);
}

export function namespacesCommand(): Command {
  const namespaces = new Command("namespaces")
    .summary("list, create and delete namespaces")
    .description("Lists, inspects, creates and deletes namespaces. To change one, apply a fleet file that names it.")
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
    .command("delete")
    .description("delete a namespace with its agents, tokens, triggers and history; it needs the admin token")
    .argument("<name>", "the namespace")
    .option("--force", "delete it even while it has live leases, waiters or tasks")
    .option("--dry-run", "say what would go, and delete nothing")
    .option("--no-wait", "return before its rows are removed and its name is free")
    .action(remove);
  return namespaces;
}
