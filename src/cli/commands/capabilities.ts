import { Command } from "commander";
import { AgentService, type CapabilityDetail, ListCapabilitiesResponseSchema } from "../../gen/caproute/v1/agent_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { abridged, printJson, printList, shortened } from "../shared/output.js";
import { readPages } from "../shared/paging.js";

function rowOf({ capability, description, inputSchema }: CapabilityDetail): string[] {
  const [summary = ""] = description.trim().split("\n", 1);
  return [capability, abridged(Object.keys(inputSchema?.properties ?? {})), shortened(summary)];
}

async function list(
  pattern: string | undefined,
  { principal }: { principal?: string },
  command: Command,
): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(AgentService).listCapabilities({ namespace, principal, pattern, ...paging }),
    (page) => page.capabilities,
  );
  if (json) return printJson(ListCapabilitiesResponseSchema, response);
  printList(
    ["CAPABILITY", "INPUT", "DESCRIPTION"],
    response.capabilities.map(rowOf),
    "No agent that accepts tasks describes such a capability that this principal may use.",
  );
}

export function capabilitiesCommand(): Command {
  return new Command("capabilities")
    .summary("list the capabilities that you may use for a task")
    .description("list the described capabilities that you may use for a task")
    .argument("[pattern]", "only those that it matches, such as 'tool:wiki/*'")
    .option("--principal <name>", "whose view to take", parseName)
    .addHelpText("after", examples("capabilities", "capabilities 'skill:*' --json"))
    .action(list);
}
