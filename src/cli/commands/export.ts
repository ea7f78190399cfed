import { create, merge } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { Command } from "commander";
import { Document, Scalar, visit } from "yaml";
import {
  AdminService,
  type ApplyFleetRequest,
  type ExportFleetResponse,
  ExportFleetResponseSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import { fleetFileOf } from "../input/fleet-export.js";
import { examples, parseName } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { describeTransportError, errorInfoOf } from "../shared/failure.js";
import { abridged, printable, printValue, printWarnings } from "../shared/output.js";
import { withProgress } from "../shared/progress.js";

const PRINTABLE_ASCII = /^[ -~]*$/;

/** Every part, before anything is printed: half an export would read as a smaller fleet. */
async function readExport({ client, namespace, baseUrl }: Connection): Promise<ExportFleetResponse> {
  const whole = create(ExportFleetResponseSchema);
  try {
    for await (const part of client(AdminService).exportFleet({ namespace }))
      merge(ExportFleetResponseSchema, whole, part);
  } catch (error) {
    throw errorInfoOf(error) ? error : new Error(describeTransportError(ConnectError.from(error), baseUrl));
  }
  return whole;
}

/** No other namespace can make a connection without its secret, so a copy has no section for them at all. */
function copyOf(fleet: ApplyFleetRequest, namespace: string): ApplyFleetRequest {
  const names = fleet.connections.map(({ name }) => name);
  if (names.length === 0 || namespace.toLowerCase() === fleet.namespace) return { ...fleet, namespace };
  printWarnings([
    `a copy cannot have secrets, so connections and their subscriptions are left out: ${abridged(names, 20)}`,
  ]);
  const prune = fleet.prune.filter((name) => name !== "connections" && name !== "subscriptions");
  return { ...fleet, namespace, prune, connections: [], subscriptions: [] };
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
  const { fleet, warnings } = await withProgress("Exporting", () => readExport(connection));
  if (!fleet) throw new Error("the server answered without a fleet");
  printWarnings(warnings);
  const file = fleetFileOf(as ? copyOf(fleet, as) : fleet);
  if (connection.json) printValue(file);
  else process.stdout.write(await withProgress("Writing the file", async () => yamlOf(file), 0));
}

export function exportCommand(): Command {
  return new Command("export")
    .summary("write the namespace as a fleet file")
    .description(
      "Writes the namespace as it is at one moment, as a fleet file for apply and diff: YAML, or JSON with --json. " +
        "Secrets, agents that register from code and triggers that agents made are left out.",
    )
    .option("--as <namespace>", "name this namespace in the file, to make a copy", parseName)
    .addHelpText("after", examples("export > fleet.yaml", "export --as staging | caproute apply -"))
    .action(exportFleet);
}
