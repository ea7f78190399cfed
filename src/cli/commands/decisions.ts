import { Command } from "commander";
import {
  AuditService,
  type Decision,
  type DecisionKind,
  DecisionKindSchema,
  ListDecisionsResponseSchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { type Outcome, OutcomeSchema } from "../../gen/caproute/v1/routing_pb.js";
import { collectLabel, examples, parseEnum, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord, enumWords } from "../shared/enums.js";
import { printJson, printList, shortened, timeText } from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";
import { addPeriodOptions, type PeriodOptions, periodFields } from "../shared/time.js";
import { changeText, routeText } from "../shared/work.js";

interface DecisionsOptions extends PeriodOptions {
  readonly kind?: DecisionKind;
  readonly outcome?: Outcome;
  readonly principal?: string;
  readonly agent?: string;
  readonly capability?: string;
  readonly changeKind?: string;
  readonly changeName?: string;
  readonly label?: Record<string, string>;
  readonly trace?: string;
  readonly limit: number;
}

function rowOf({ createTime, actor, change, outcome, count, route, routingReason }: Decision): string[] {
  const time = timeText(createTime);
  if (change) {
    // An ejection's evidence comes last, and is what a reader looks for.
    const details =
      change.kind === "ejection" ? change.details.map(shortened).join("; ") : shortened(change.details.join("; "));
    return [time, "change", actor, changeText(change), details];
  }
  const times = count > 1 ? ` x${count}` : "";
  return [time, enumWord(OutcomeSchema, outcome) + times, actor, routeText(route), routingReason];
}

async function listDecisions(
  { since, until, limit, trace, label, ...filters }: DecisionsOptions,
  command: Command,
): Promise<void> {
  const { client, namespace, json } = connect(command);
  const request = { namespace, traceId: trace, labels: label, ...filters, ...periodFields({ since, until }) };
  const response = await readPages(
    (paging) => client(AuditService).listDecisions({ ...request, ...paging }),
    (page) => page.decisions,
    limit,
  );
  warnIfCut(response, limit);
  if (json) printJson(ListDecisionsResponseSchema, response);
  else printList(["TIME", "WHAT", "BY", "SUBJECT", "DETAIL"], response.decisions.map(rowOf), "No decisions.");
}

export function decisionsCommand(): Command {
  const command = new Command("decisions")
    .description("list grants, refusals and changes, newest first")
    .option(
      "--kind <kind>",
      `only this kind: ${enumWords(DecisionKindSchema).join(", ")}`,
      parseEnum(DecisionKindSchema),
    )
    .option(
      "--outcome <outcome>",
      `only this outcome: ${enumWords(OutcomeSchema).join(", ")}`,
      parseEnum(OutcomeSchema),
    )
    .option("--principal <name>", "only work for this principal, and changes made by it", parseName)
    .option("--agent <name>", "only grants of, and changes to, this agent or group", parseName)
    .option("--capability <requirement>", "only work with this requirement", parseName)
    .option("--label <key=value>", "only grants and refusals with this label (repeatable)", collectLabel)
    .option("--trace <id>", "only grants and refusals in this trace; a traceparent will do", parseName)
    .option("--change-kind <kind>", "only changes to this kind of thing, such as quota or preference", parseName)
    .option("--change-name <name>", "only changes to the thing of this name", parseName);
  return addPeriodOptions(command, "only")
    .addOption(limitOption(50))
    .addHelpText(
      "after",
      examples("decisions --outcome unroutable --since 2h", "decisions --kind change --agent coder"),
    )
    .action(listDecisions);
}
