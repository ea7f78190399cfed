import { Command } from "commander";
import {
  type Candidate,
  type ExplainResponse,
  ExplainResponseSchema,
  GateSchema,
  ObstacleKindSchema,
  RoutingService,
} from "../../gen/caproute/v1/routing_pb.js";
import { optionalDuration } from "../../sdk/duration.js";
import { collectLabel, examples, parseCount, parseDuration, parseInteger, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { EXIT } from "../shared/failure.js";
import { counted, printFields, printJson, printLines, printTable } from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import {
  addRoutingOptions,
  decisionFields,
  exitByOutcome,
  type RoutingOptions,
  routingFields,
  type TermOptions,
} from "../shared/routing.js";

interface ExplainOptions extends RoutingOptions, Pick<TermOptions, "label" | "priority" | "maxWait"> {
  readonly lease?: string;
  readonly task?: string;
  readonly forTask?: boolean;
  readonly limit: number;
}

const BAR_WIDTH = 20;

function printFunnel({ consideredCount, hiddenCount, gates }: ExplainResponse): void {
  const visible = consideredCount - hiddenCount;
  const scale = Math.min(1, BAR_WIDTH / Math.max(1, visible));
  const row = (name: string, count: number): string[] => [name, String(count), "#".repeat(Math.ceil(count * scale))];
  printLines("");
  printTable([
    ["GATE", "AGENTS LEFT"],
    row("considered", visible),
    ...gates.map(({ gate, passedCount }) => row(enumWord(GateSchema, gate), passedCount)),
  ]);
}

function candidateRows(candidate: Candidate, tiered: boolean): string[][] {
  const tier = tiered ? [String(candidate.tier || "none")] : [];
  const agent = [candidate.agent, ...tier, `${candidate.activeLeases}/${candidate.capacity}`];
  if (candidate.obstacles.length === 0) {
    return [[...agent, "", "none", `matches ${candidate.matchedCapabilities.join(", ")}`]];
  }
  return candidate.obstacles.map(({ gate, kind, capability, detail }, index) => [
    ...(index === 0 ? agent : agent.map(() => "")),
    enumWord(GateSchema, gate),
    enumWord(ObstacleKindSchema, kind),
    detail.includes(capability) ? detail : [capability, detail].filter(Boolean).join(": "),
  ]);
}

function printCandidates(response: ExplainResponse): void {
  const { candidates, consideredCount, hiddenCount, nextPageToken, preference } = response;
  if (candidates.length > 0) {
    printLines("");
    printTable([
      ["AGENT", ...(preference ? ["TIER"] : []), "IN USE", "GATE", "OBSTACLE", "DETAIL"],
      ...candidates.flatMap((candidate) => candidateRows(candidate, preference !== "")),
    ]);
  }
  if (nextPageToken) {
    printLines(`… and ${consideredCount - hiddenCount - candidates.length} more; raise --limit to see them.`);
  }
  if (hiddenCount > 0) printLines(`Not shown: ${counted(hiddenCount, "agent")} that no rule lets you use.`);
}

async function explain(requirements: string[], options: ExplainOptions, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  if (requirements.length === 0 && !options.lease && !options.task) {
    throw new Error("give the requirements to explain, such as tool:github/create_issue, or --lease ID, or --task ID");
  }
  const request = {
    namespace,
    ...routingFields(requirements, options),
    leaseId: options.lease,
    taskId: options.task,
    forTask: options.forTask,
    labels: options.label,
    priority: options.priority,
    maxWait: optionalDuration(options.maxWait),
  };
  const response = await readPages(
    (paging) => client(RoutingService).explain({ ...request, ...paging }),
    (page) => page.candidates,
    options.limit,
  );
  exitByOutcome(response);
  if (json) return printJson(ExplainResponseSchema, response);
  printFields({
    Requires: response.route?.requiredCapabilities.join(", ") ?? "",
    Principal: response.route?.principal ?? "",
    Preference: response.preference,
    ...decisionFields(response),
  });
  if (options.lease || options.task)
    printLines("", "That is the decision as it was made. The agents below are as they stand now.");
  printFunnel(response);
  printCandidates(response);
  if (response.suggestions.length > 0) {
    printLines("", "Suggestions:", ...response.suggestions.map(({ message }) => `- ${message}`));
  }
}

export function explainCommand(): Command {
  const command = new Command("explain")
    .summary("show who would get the work, and what stops the others")
    .description(`Answers as lease would, and changes nothing. A refusal exits with status ${EXIT.refused}.`)
    .argument("[requirement...]", "what the work needs, such as tool:github/create_issue");
  return addRoutingOptions(command)
    .option("--for-task", "consider only agents that pick up tasks")
    .option("--label <key=value>", "a label of the work, for quotas per label (repeatable)", collectLabel)
    .option("--priority <number>", "the work's priority (default: 0)", parseInteger)
    .option("--max-wait <duration>", "how long the work could wait (default: 0, or 1h for a task)", parseDuration)
    .option("--lease <lease-id>", "explain this lease instead", parseName)
    .option("--task <task-id>", "explain this task's latest decision instead", parseName)
    .option("--limit <count>", "how many agents to show, nearest first", parseCount, 50)
    .addHelpText(
      "after",
      examples("explain tool:github/create_issue --principal tenant:acme", 'explain --lease "$LEASE"'),
    )
    .action(explain);
}
