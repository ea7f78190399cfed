import { resolve } from "node:path";
import { Command, Option } from "commander";
import { readText, type TextFile } from "../../files/text.js";
import {
  addCredentialOptions,
  type CredentialFlags,
  httpUrlOf,
  isUrl,
  type Target,
  targetOf,
} from "../bridge/credentials.js";
import { readA2aCards } from "../imports/a2a.js";
import { type Import, importAgents } from "../imports/agents.js";
import { importLegacy, type LegacyOptions } from "../imports/legacy.js";
import { readMcpTools } from "../imports/mcp.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { messageOf } from "../shared/failure.js";
import { addPlanOptions, type PlanOptions } from "../shared/plan.js";
import { withProgress } from "../shared/progress.js";

/** What an address holds, in the form of a file. The protocols' packages are loaded only here. */
const FETCHERS = {
  mcp: async (target: Target) => (await import("../bridge/mcp.js")).fetchTools(target),
  a2a: async (target: Target) => (await import("../bridge/a2a-card.js")).fetchCard(target),
};

async function fetchText(protocol: keyof typeof FETCHERS, target: Target): Promise<TextFile> {
  const file = target.url.origin + target.url.pathname;
  try {
    return {
      file,
      text: JSON.stringify(await withProgress(`Fetching ${file}`, () => FETCHERS[protocol](target))),
      warnings: [],
    };
  } catch (error) {
    throw new Error(`${file}: ${target.redact(messageOf(error)).slice(0, 1_000)}`);
  }
}

async function readSources(files: readonly string[], read = readText): Promise<TextFile[]> {
  const sources: TextFile[] = [];
  // Overlapping globs name a file twice.
  for (const file of new Map(files.map((path) => [resolve(path), path])).values()) sources.push(await read(file));
  return sources;
}

function legacyCommand(): Command {
  return addPlanOptions(new Command("legacy"))
    .summary("CSV files of agents with comma-separated capabilities, or of workloads")
    .description(
      "Makes an agent from each row of name, capabilities and optionally enabled and description; auto-tag becomes " +
        "action:auto-tag. With --flow, makes a workload from each name. Lists the workloads that no agent can take.",
    )
    .argument("<file...>", "CSV files, or - for standard input")
    .addOption(new Option("--flow <flow>", "the rows are workloads of this flow").choices(["report", "job", "action"]))
    .option("--accepts-tasks", "every agent picks up tasks (default: new ones do, stored ones stay as they are)")
    .option("--no-accepts-tasks", "the agents are only leased, and so take no workloads")
    .addHelpText("after", examples("import legacy agents.csv --dry-run", "import legacy reports.csv --flow report"))
    .action(async (files: string[], options: LegacyOptions, command: Command) =>
      importLegacy(connect(command), await readSources(files), options),
    );
}

function importKind<Options>(
  protocol: keyof typeof FETCHERS,
  read: (sources: TextFile[], options: Options) => Import,
): Command {
  return addCredentialOptions(addPlanOptions(new Command(protocol)), protocol)
    .argument("<source...>", "JSON files, - for standard input, or the URL of a running server")
    .action(async (given: string[], options: Options & PlanOptions & CredentialFlags, command: Command) => {
      const origins = new Set(given.filter(isUrl).map((address) => httpUrlOf(address).origin));
      if ((options.bearerEnv || options.headerEnv) && origins.size !== 1)
        throw new Error(`headers are for the URLs of one origin, but ${origins.size} origins were given`);
      const sources = await readSources(given, (source) =>
        isUrl(source) ? fetchText(protocol, targetOf(source, options)) : readText(source),
      );
      await importAgents(connect(command), read(sources, options), options);
    });
}

export function importCommand(): Command {
  return new Command("import")
    .summary("make agents from MCP tool lists, A2A cards or CSV")
    .description("Makes agents from other formats. An import is all or nothing, and safe to repeat.")
    .addCommand(legacyCommand())
    .addCommand(
      importKind("mcp", readMcpTools)
        .summary("an MCP tools/list result, as one agent")
        .description(
          "Gives one agent the pattern tool:PREFIX/NAME for each tool of an MCP tools/list result. " +
            "Its other patterns under that prefix are removed, and the rest of the agent is kept.",
        )
        .requiredOption("--agent <name>", "the agent that has these tools", parseName)
        .requiredOption("--prefix <prefix>", "the tool server's name in patterns, such as github")
        .addHelpText("after", examples("import mcp page-1.json page-2.json --agent coder --prefix github")),
    )
    .addCommand(
      importKind("a2a", readA2aCards)
        .summary("A2A agent cards, an agent each")
        .description(
          "Makes an agent from each A2A card (0.x or 1.0), named by the slug of the card's name, " +
            "with its endpoint, binding and tenant, and the pattern skill:ID for each skill.",
        )
        .option("--agent <name>", "another name for the agent of a single card", parseName)
        .addHelpText("after", examples("import a2a cards/*.json --dry-run", "import a2a card.json --agent planner-eu")),
    );
}
