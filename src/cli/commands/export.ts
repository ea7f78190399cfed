import { Command } from "commander";
import { Document, Scalar, visit } from "yaml";
import { AdminService } from "../../gen/caproute/v1/admin_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { type FleetState, fleetFileOf } from "../shared/fleet-export.js";
import {
  readAgentStates,
  readAgents,
  readExecutors,
  readPreferences,
  readQuotas,
  readRules,
  readWorkflows,
  readWorkloads,
} from "../shared/lists.js";
import { printable, printValue, printWarnings } from "../shared/output.js";

const PRINTABLE_ASCII = /^[ -~]*$/;

async function readState(connection: Connection): Promise<FleetState> {
  const { client, namespace } = connection;
  const { namespace: settings } = await client(AdminService).getNamespace({ namespace });
  if (!settings) throw new Error("the server answered without a namespace");
  const [
    { agents },
    { agentStates },
    { rules },
    { executors },
    { quotas },
    { preferences },
    { workloads },
    { workflows },
  ] = await Promise.all([
    readAgents(connection, { includeDetails: true }),
    readAgentStates(connection),
    readRules(connection),
    readExecutors(connection),
    readQuotas(connection),
    readPreferences(connection),
    readWorkloads(connection),
    readWorkflows(connection),
  ]);
  return { settings, agents, agentStates, rules, executors, quotas, preferences, workloads, workflows };
}

function yamlOf(file: object): string {
  // `compat` also quotes what older readers would take for a boolean or a number, such as `yes`.
  const document = new Document(file, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      // Only between double quotes does the escape of a control character mean that character.
      if (typeof node.value === "string" && !PRINTABLE_ASCII.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, blockQuote: false });
  return text.split("\n").map(printable).join("\n");
}

async function exportFleet({ as }: { as?: string }, command: Command): Promise<void> {
  const connection = connect(command);
  const state = await readState(connection);
  const { file, warnings } = fleetFileOf(state, as ?? state.settings.name);
  printWarnings(warnings);
  if (connection.json) printValue(file);
  else process.stdout.write(yamlOf(file));
}

export function exportCommand(): Command {
  return new Command("export")
    .summary("write the namespace as a fleet file")
    .description(
      "Writes a fleet file for apply: YAML, or JSON with --json. Agents that register from code are left out.",
    )
    .option("--as <namespace>", "name this namespace in the file, to make a copy", parseName)
    .addHelpText("after", examples("export > fleet.yaml", "export --as staging | caproute apply -"))
    .action(exportFleet);
}
