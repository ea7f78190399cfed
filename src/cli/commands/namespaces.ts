import { Command } from "commander";
import {
  AdminService,
  GetNamespaceResponseSchema,
  ListNamespacesResponseSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printList } from "../shared/output.js";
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

export function namespacesCommand(): Command {
  const namespaces = new Command("namespaces")
    .summary("list and inspect namespaces")
    .description("Lists and inspects namespaces. To create or change one, apply a fleet file that names it.")
    .addHelpText("after", examples("namespaces", "namespaces get staging"));
  addListCommand(namespaces, "list the namespaces").action(list);
  namespaces
    .command("get")
    .description("show a namespace's settings and size")
    .argument("[name]", "the namespace (default: as --namespace)")
    .action(get);
  return namespaces;
}
