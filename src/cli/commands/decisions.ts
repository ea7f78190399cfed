import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Command, InvalidArgumentError } from "commander";
import {
  AuditService,
  type Decision,
  type DecisionKind,
  DecisionKindSchema,
  ListDecisionsResponseSchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { type Outcome, OutcomeSchema } from "../../gen/caproute/v1/routing_pb.js";
import { examples, parseCount, parseEnum, parseName } from "../arguments.js";
import { connect } from "../connection.js";
import { readDuration } from "../duration.js";
import { enumWord, enumWords } from "../enums.js";
import { printJson, printList, printWarnings, timeText } from "../output.js";
import { readPages } from "../paging.js";
import { shortened } from "../plan.js";
import { changeText, routeText } from "../work.js";

interface DecisionsOptions {
  readonly kind?: DecisionKind;
  readonly outcome?: Outcome;
  readonly principal?: string;
  readonly agent?: string;
  readonly capability?: string;
  readonly since?: Timestamp;
  readonly until?: Timestamp;
  readonly limit: number;
}

const ZONED_TIME = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

function parseTime(text: string): Timestamp {
  const ago = readDuration(text);
  if (ago !== undefined) return timestampFromMs(Math.max(0, Date.now() - ago));
  const day = ZONED_TIME.exec(text)?.[1];
  const time = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  if (day && Number.isFinite(time) && new Date(day).toISOString().startsWith(day)) return timestampFromMs(time);
  throw new InvalidArgumentError("Write how long ago, such as 2h, or a time with its zone, such as 2026-03-01T09:00Z.");
}

function rowOf({ createTime, actor, change, outcome, count, route, routingReason }: Decision): string[] {
  const time = timeText(createTime);
  if (change) return [time, "change", actor, changeText(change), shortened(change.details.join("; "))];
  const times = count > 1 ? ` x${count}` : "";
  return [time, enumWord(OutcomeSchema, outcome) + times, actor, routeText(route), routingReason];
}

async function listDecisions({ since, until, limit, ...filters }: DecisionsOptions, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const request = { namespace, ...filters, startTime: since, endTime: until };
  const response = await readPages(
    (paging) => client(AuditService).listDecisions({ ...request, ...paging }),
    (page) => page.decisions,
    limit,
  );
  if (response.nextPageToken) printWarnings([`only the newest ${limit} are listed; raise --limit for more`]);
  if (json) printJson(ListDecisionsResponseSchema, response);
  else printList(["TIME", "WHAT", "BY", "SUBJECT", "DETAIL"], response.decisions.map(rowOf), "No decisions.");
}

export function decisionsCommand(): Command {
  return new Command("decisions")
    .description("list grants, refusals and changes, newest first")
    .option("--kind <kind>", enumWords(DecisionKindSchema).join(", "), parseEnum(DecisionKindSchema))
    .option("--outcome <outcome>", enumWords(OutcomeSchema).join(", "), parseEnum(OutcomeSchema))
    .option("--principal <name>", "only work for this principal, and changes made by it", parseName)
    .option("--agent <name>", "only grants of, and changes to, this agent or group", parseName)
    .option("--capability <requirement>", "only work with this requirement", parseName)
    .option("--since <time>", "only from this time on: 2h (ago), or 2026-03-01T09:00Z", parseTime)
    .option("--until <time>", "only before this time", parseTime)
    .option("--limit <count>", "how many to list at most", parseCount, 50)
    .addHelpText(
      "after",
      examples("decisions --outcome unroutable --since 2h", "decisions --kind change --agent coder"),
    )
    .action(listDecisions);
}
