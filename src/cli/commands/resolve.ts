import { Command } from "commander";
import { CatalogService, ResolveAgentResponseSchema, SelectionStateSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { EXIT } from "../shared/failure.js";
import { abridged, printFields, printJson } from "../shared/output.js";
import { readPages } from "../shared/paging.js";

interface ResolveOptions {
  readonly current?: string;
  readonly executor?: string;
  readonly workflow?: string;
  readonly principal?: string;
  readonly forTask?: boolean;
  readonly query?: string;
}

async function resolve(requiredCapabilities: string[], options: ResolveOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const { current: currentAgent, ...rest } = options;
  const response = await readPages(
    (paging) =>
      client(CatalogService).resolveAgent({ namespace, requiredCapabilities, currentAgent, ...rest, ...paging }),
    (page) => page.compatibleAgents,
  );
  if (!response.canStart) process.exitCode = EXIT.refused;
  if (json) return printJson(ResolveAgentResponseSchema, response);
  printFields({
    State: enumWord(SelectionStateSchema, response.state),
    Agent: response.selectedAgent,
    Compatible: abridged(response.compatibleAgents, 20),
    Message: response.message,
    Settings: response.settingsUrl,
  });
}

export function resolveCommand(): Command {
  return new Command("resolve")
    .summary("show which agent a task form should offer")
    .description(`Shows which agent a task form should offer. It exits with ${EXIT.refused} if no task can start.`)
    .argument("[requirement...]", "what the agent must declare and be authorized for")
    .option("--current <group>", "the agent that the form shows now", parseName)
    .option("--executor <name>", "where the agent will run", parseName)
    .option("--workflow <name>", "the workflow that the task starts under", parseName)
    .option("--principal <name>", "whose authority and last used agent count", parseName)
    .option("--for-task", "count only agents that accept tasks")
    .option("--query <text>", "list only the compatible agents whose names hold this")
    .addHelpText("after", examples("resolve --executor cloud --current coder", "resolve action:review --for-task"))
    .action(resolve);
}
