import { Command } from "commander";
import { canonical } from "../../core/capability/normalise.js";
import {
  AgentService,
  type AgentSource,
  AgentSourceSchema,
  DeleteAgentResponseSchema,
  GetAgentResponseSchema,
  ListAgentsResponseSchema,
  ReadmitAgentResponseSchema,
  SetAgentStateResponseSchema,
  TransferAgentResponseSchema,
} from "../../gen/caproute/v1/agent_pb.js";
import { printAgent, printAgents, vacantGroups } from "../shared/agent-view.js";
import { examples, parseEnum, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { readAgentStates, readAgents } from "../shared/lists.js";
import { abridged, counted, printJson, printLines, printWarnings } from "../shared/output.js";
import type { PlanOptions } from "../shared/plan.js";
import { etagOption, type Preconditions } from "../shared/preconditions.js";
import { addAgentEdits } from "./agent-edits.js";

const SWITCHES = [
  { name: "disable", state: { disabled: true }, description: "give an agent or group no work; live leases stay" },
  { name: "enable", state: { disabled: false }, description: "undo disable" },
  { name: "drain", state: { draining: true }, description: "give it no new work for now; callers may wait for it" },
  { name: "undrain", state: { draining: false }, description: "undo drain" },
];

async function list(options: { search?: string; group?: string }, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readAgents(connection, { query: options.search, group: options.group });
  if (connection.json) printJson(ListAgentsResponseSchema, response);
  else printAgents(response.agents);
  if (connection.json || options.search) return;
  const { agentStates } = await readAgentStates(connection);
  const vacant = vacantGroups({ agents: response.agents, agentStates })
    .filter(({ agentName }) => options.group === undefined || agentName === canonical(options.group))
    .map(({ agentName, disabled }) => `${agentName} (${disabled ? "disabled" : "draining"})`);
  if (vacant.length > 0) printWarnings([`groups with no instance keep their switches: ${abridged(vacant, 20)}`]);
}

async function get(agentName: string, _options: object, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const response = await client(AgentService).getAgent({ namespace, agentName });
  const { agent } = response;
  if (json || !agent) printJson(GetAgentResponseSchema, response);
  else printAgent(agent);
}

function switchCommand({ name, state, description }: (typeof SWITCHES)[number]): Command {
  return new Command(name)
    .description(description)
    .argument("<name>", "an agent or a group")
    .action(async (agentName: string, _options: object, command: Command) => {
      const { client, namespace, json } = connect(command);
      const response = await client(AgentService).setAgentState({ namespace, agentName, ...state });
      const unlisted = response.agentCount - response.agents.length;
      printWarnings([...response.warnings, ...(unlisted > 0 ? [`it also covers ${unlisted} more, not listed`] : [])]);
      if (json) printJson(SetAgentStateResponseSchema, response);
      else if (response.agentCount === 0)
        printLines(`Group ${agentName} has no instance now; this holds for those that come.`);
      else printAgents(response.agents);
    });
}

async function remove(
  agentName: string,
  options: PlanOptions & Preconditions & { force?: boolean },
  command: Command,
): Promise<void> {
  const { client, namespace, json } = connect(command);
  // The plan says whether the deletion needs force.
  const { etag, dryRun, force = dryRun } = options;
  const response = await client(AgentService).deleteAgent({ namespace, agentName, force, etag });
  if (json) return printJson(DeleteAgentResponseSchema, response);
  const revoked = response.revokedLeaseCount > 0 ? ` and revoked ${counted(response.revokedLeaseCount, "lease")}` : "";
  printLines(`Deleted ${agentName}${revoked}.`);
}

async function readmit(agentName: string, _options: object, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const response = await client(AgentService).readmitAgent({ namespace, agentName });
  if (json) printJson(ReadmitAgentResponseSchema, response);
  else if (response.ejectionCount === 0) printLines(`${agentName} was not ejected; its failures are forgotten.`);
  else printLines(`Ended ${counted(response.ejectionCount, "ejection")} of ${agentName}.`);
}

async function transfer(agentName: string, { to }: { to: AgentSource }, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const response = await client(AgentService).transferAgent({ namespace, agentName, source: to });
  if (json) printJson(TransferAgentResponseSchema, response);
  else printAgents(response.agent ? [response.agent] : []);
}

export function agentsCommand(): Command {
  const agents = new Command("agents")
    .summary("list, add, change, drain and delete agents")
    .description("An agent declares what it can do. A fleet file keeps many at once; see apply.")
    .addHelpText(
      "after",
      examples("agents", "agents --search github", "agents drain coder", "agents delete coder-2 --force"),
    );
  addListCommand(agents, "list every agent, by name")
    .option("--search <text>", "only agents with this text in a name, group, description or pattern")
    .option("--group <group>", "only this group's instances", parseName)
    .action(list);
  agents.command("get").description("show one agent with all its patterns").argument("<name>", "the agent").action(get);
  addAgentEdits(agents);
  for (const entry of SWITCHES) agents.addCommand(switchCommand(entry));
  agents
    .command("readmit")
    .description("end the ejections of an agent or group, and forget its failures")
    .argument("<name>", "an agent or a group")
    .action(readmit);
  agents
    .command("delete")
    .description("remove an agent")
    .argument("<name>", "the agent")
    .option("--force", "revoke its live leases instead of refusing")
    .addOption(etagOption())
    .action(remove);
  agents
    .command("transfer")
    .description("hand an agent's capabilities over to its code, or to operators")
    .argument("<name>", "the agent")
    .requiredOption("--to <owner>", "operator or code", parseEnum(AgentSourceSchema))
    .action(transfer);
  return agents;
}
