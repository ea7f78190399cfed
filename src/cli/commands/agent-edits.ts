import { type Command, Option } from "commander";
import { canonical } from "../../core/capability/normalise.js";
import { type Agent, AgentService } from "../../gen/caproute/v1/agent_pb.js";
import { printAgents } from "../shared/agent-view.js";
import { collect, examples, parseCount, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { callPolicy } from "../shared/policy-command.js";
import { etagOption, type Preconditions } from "../shared/preconditions.js";

interface Fields extends Partial<Pick<Agent, "capacity" | "acceptsTasks" | "endpoint" | "description">> {
  readonly agentVersion?: string;
  readonly credential?: string[];
}

interface UpdateOptions extends Fields, Pick<Preconditions, "etag"> {
  readonly addCapability?: string[];
  readonly removeCapability?: string[];
}

const { putAgent } = AgentService.method;

function print({ agent }: { agent?: Agent }): void {
  printAgents(agent ? [agent] : []);
}

/** Only those that were given. `--version` is the program's own. */
function fieldsOf({ capacity, acceptsTasks, endpoint, description, agentVersion, credential }: Fields): Partial<Agent> {
  const fields = { capacity, acceptsTasks, endpoint, description, version: agentVersion, credentials: credential };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function create(name: string, capabilities: string[], options: Fields & { group?: string }, command: Command) {
  const agent = { ...fieldsOf(options), name, group: options.group, capabilities } as Agent;
  return callPolicy(command, putAgent, { agent, createOnly: true }, print);
}

async function update(agentName: string, options: UpdateOptions, command: Command): Promise<void> {
  const { addCapability: added = [], removeCapability = [] } = options;
  const [fields, removed] = [fieldsOf(options), removeCapability.map(canonical)];
  if (Object.keys(fields).length + added.length + removed.length === 0)
    throw new Error('nothing to change; see "caproute agents update --help"');
  const { client, namespace } = connect(command);
  const { agent: stored } = await client(AgentService).getAgent({ namespace, agentName });
  if (!stored) throw new Error("the server answered without an agent");
  const unknown = removed.find((pattern) => !stored.capabilities.includes(pattern));
  if (unknown) throw new Error(`${stored.name} has no pattern "${unknown}"; see "caproute agents get ${stored.name}"`);
  const capabilities = [...added, ...stored.capabilities.filter((pattern) => !removed.includes(pattern))];
  // With the etag that was read, a change made meanwhile is refused and not lost. No details keeps the stored ones.
  const agent = { ...stored, ...fields, capabilities, capabilityDetails: [], etag: options.etag ?? stored.etag };
  await callPolicy(command, putAgent, { agent }, print);
}

function addFieldOptions(command: Command): Command {
  const capacity = `how many leases it can hold at once, up to 10,000${command.name() === "create" ? " (default: 1)" : ""}`;
  return command
    .option("--capacity <count>", capacity, parseCount)
    .option("--accepts-tasks", "it picks up tasks itself")
    .option("--endpoint <url>", "where a lease's holder reaches it")
    .option("--credential <name>", "a credential that it needs, by name; repeatable, for the whole list", collect)
    .option("--agent-version <text>", "its version, which a preference can match")
    .option("--description <text>", "what it is for");
}

/** For one agent at a time. A fleet file has the same fields. */
export function addAgentEdits(agents: Command): void {
  addFieldOptions(agents.command("create"))
    .description("add an agent")
    .argument("<name>", "its name")
    .argument("[pattern...]", "what it can do, such as 'tool:github/*'")
    .option("--group <group>", "the group that it is an instance of (default: its name)", parseName)
    .addHelpText("after", examples("agents create coder 'tool:github/*' action:review --capacity 4"))
    .action(create);
  addFieldOptions(agents.command("update"))
    .description("change the fields that are given, of an agent that does not register from code")
    .argument("<name>", "the agent")
    .addOption(new Option("--no-accepts-tasks", "it is only leased"))
    .option("--add-capability <pattern>", "one more thing that it can do; repeatable", collect)
    .option("--remove-capability <pattern>", "a pattern to take away; repeatable", collect)
    .addOption(etagOption())
    .addHelpText("after", examples("agents update coder --add-capability action:triage --capacity 8"))
    .action(update);
}
