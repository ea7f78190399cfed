import { Code, ConnectError } from "@connectrpc/connect";
import { Command } from "commander";
import { TaskState, TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import {
  type Delivery,
  DeliveryOutcome,
  DeliveryOutcomeSchema,
  DeliverySchema,
  type ListDeliveriesResponse,
  ListDeliveriesResponseSchema,
  TriggerService,
} from "../../gen/caproute/v1/trigger_pb.js";
import { examples, parseEnum, parseName } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { EXIT } from "../shared/failure.js";
import { addListCommand } from "../shared/list-command.js";
import {
  jsonOf,
  printError,
  printJson,
  printList,
  printValue,
  printWarnings,
  shortened,
  timeText,
} from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";
import { withProgress } from "../shared/progress.js";
import { addPeriodOptions, type PeriodOptions, periodFields } from "../shared/time.js";

interface Selection extends PeriodOptions {
  readonly event?: string;
  readonly trigger?: string;
  readonly outcome?: DeliveryOutcome;
  readonly limit: number;
}

function readDeliveries(
  { client, namespace }: Connection,
  { trigger, outcome, event, limit, since, until }: Selection,
): Promise<ListDeliveriesResponse> {
  const filter = { triggerId: trigger, outcome, eventId: event, ...periodFields({ since, until }) };
  return readPages(
    (paging) => client(TriggerService).listDeliveries({ namespace, ...filter, ...paging }),
    (page) => page.deliveries,
    limit,
  );
}

function printDeliveries(deliveries: readonly Delivery[], none: string): void {
  const rows = deliveries.map((delivery) => [
    delivery.deliveryId,
    timeText(delivery.createTime),
    delivery.triggerId,
    delivery.eventId ? `${delivery.eventType} ${delivery.eventId}` : timeText(delivery.scheduleTime),
    enumWord(DeliveryOutcomeSchema, delivery.outcome) + (delivery.rerunTime ? " (rerun)" : ""),
    delivery.taskId,
    delivery.taskState ? enumWord(TaskStateSchema, delivery.taskState) : "",
    shortened(delivery.error || (delivery.output ? JSON.stringify(delivery.output) : "")),
  ]);
  printList(["ID", "TIME", "TRIGGER", "FOR", "OUTCOME", "TASK", "STATE", "RESULT"], rows, none);
}

async function list(selection: Selection, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readDeliveries(connection, selection);
  warnIfCut(response, selection.limit);
  if (connection.json) printJson(ListDeliveriesResponseSchema, response);
  else printDeliveries(response.deliveries, "No deliveries.");
}

/** The failed deliveries of subscriptions, oldest first, so that their tasks queue in the order of the events. */
async function failedIds(connection: Connection, selection: Selection): Promise<string[]> {
  const response = await readDeliveries(connection, { ...selection, outcome: DeliveryOutcome.FAILED });
  if (response.nextPageToken) printWarnings([`only the newest ${selection.limit} are taken; raise --limit for more`]);
  return response.deliveries.flatMap(({ deliveryId, eventId }) => (eventId ? [deliveryId] : [])).reverse();
}

async function rerun(ids: string[], options: Selection & { all?: boolean }, command: Command): Promise<void> {
  if ([ids.length > 0, options.trigger, options.all].filter(Boolean).length !== 1)
    throw new Error("give deliveries' ids, or --trigger with a subscription's name or id, or --all");
  const connection = connect(command);
  const { client, namespace } = connection;
  const deliveries: Delivery[] = [];
  try {
    const chosen = ids.length > 0 ? ids : await failedIds(connection, options);
    await withProgress("Rerunning", async (update) => {
      for (const [done, deliveryId] of chosen.entries()) {
        update(`Rerunning: ${done} of ${chosen.length}`);
        const response = await client(TriggerService).rerunDelivery({ namespace, deliveryId }).catch(passOver);
        if (response?.delivery) deliveries.push(response.delivery);
      }
    });
  } finally {
    if (connection.json) printValue({ deliveries: deliveries.map((delivery) => jsonOf(DeliverySchema, delivery)) });
    else printDeliveries(deliveries, "No delivery was rerun.");
  }
  if (deliveries.some(({ outcome }) => outcome === DeliveryOutcome.FAILED)) process.exitCode = EXIT.error;
  if (deliveries.some(({ taskState }) => taskState === TaskState.UNROUTABLE)) process.exitCode ??= EXIT.refused;
}

/** One delivery that cannot be rerun does not stop the others. */
function passOver(error: unknown): undefined {
  const { code, rawMessage } = ConnectError.from(error);
  if (code !== Code.FailedPrecondition) throw error;
  printError(rawMessage);
  process.exitCode = EXIT.error;
}

export function deliveriesCommand(): Command {
  const deliveries = new Command("deliveries")
    .summary("list what fired, and rerun what failed")
    .description("list the firings of schedules and subscriptions, and rerun those that failed")
    .addHelpText("after", examples("deliveries --outcome failed", "deliveries rerun --all"));
  addPeriodOptions(addListCommand(deliveries, "list them, newest first"), "only those made")
    .option("--event <id>", "only those of the event with this id at its source", parseName)
    .option("--trigger <name>", "only those of this schedule or subscription", parseName)
    .option(
      "--outcome <outcome>",
      "only those that are dispatched, skipped or failed",
      parseEnum(DeliveryOutcomeSchema),
    )
    .addOption(limitOption())
    .action(list);
  deliveries
    .command("rerun")
    .summary("make the tasks that subscriptions failed to make")
    .description(
      "Runs failed deliveries of subscriptions again, with the input that they had. None makes more than one task, " +
        "so the command is safe to interrupt and run again.",
    )
    .argument("[delivery-id...]", "the deliveries, unless --trigger or --all is given")
    .option("--trigger <name>", "every failed delivery of this subscription", parseName)
    .option("--all", "every failed delivery of a subscription")
    .addOption(limitOption(10_000))
    .action(rerun);
  return deliveries;
}
