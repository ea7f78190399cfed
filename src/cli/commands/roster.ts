import { Command } from "commander";
import { AgentService, GetRosterResponseSchema } from "../../gen/caproute/v1/agent_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { counted, printJson, printList, printWarnings } from "../shared/output.js";
import { readPages } from "../shared/paging.js";

async function roster({ principal }: { principal?: string }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(AgentService).getRoster({ namespace, principal, ...paging }),
    (page) => page.agents,
  );
  if (json) return printJson(GetRosterResponseSchema, response);
  const { agents, hiddenCount } = response;
  printList(
    ["AGENT", "DESCRIPTION"],
    agents.map(({ name, description }) => [name, description]),
    "No enabled agents.",
  );
  if (hiddenCount > 0) printWarnings([`no rule lets this caller use ${counted(hiddenCount, "other group")}`]);
}

export function rosterCommand(): Command {
  return new Command("roster")
    .summary("list the groups, for a planning model's prompt")
    .description("list the enabled groups and what they are for, for a planning model's prompt")
    .option("--principal <name>", "with a caller's token: whose view to take", parseName)
    .addHelpText("after", examples("roster", "roster --json"))
    .action(roster);
}
