import { Command } from "commander";
import { TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import {
  DeliveryOutcomeSchema,
  ListDeliveriesResponseSchema,
  TriggerService,
} from "../../gen/caproute/v1/trigger_pb.js";
import { parseName } from "../arguments.js";
import { connect } from "../connection.js";
import { enumWord } from "../enums.js";
import { printJson, printList, shortened, timeText } from "../output.js";
import { limitOption, readPages, warnIfCut } from "../paging.js";

async function list({ trigger, limit }: { trigger?: string; limit: number }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TriggerService).listDeliveries({ namespace, triggerId: trigger, ...paging }),
    (page) => page.deliveries,
    limit,
  );
  warnIfCut(response, limit);
  if (json) return printJson(ListDeliveriesResponseSchema, response);
  const rows = response.deliveries.map((delivery) => [
    timeText(delivery.createTime),
    delivery.triggerId,
    delivery.eventId ? `${delivery.eventType} ${delivery.eventId}` : timeText(delivery.scheduleTime),
    enumWord(DeliveryOutcomeSchema, delivery.outcome),
    delivery.taskId,
    delivery.taskState ? enumWord(TaskStateSchema, delivery.taskState) : "",
    shortened(delivery.error || (delivery.output ? JSON.stringify(delivery.output) : "")),
  ]);
  printList(["TIME", "TRIGGER", "FOR", "OUTCOME", "TASK", "STATE", "RESULT"], rows, "No deliveries.");
}

export function deliveriesCommand(): Command {
  return new Command("deliveries")
    .description("list the firings of schedules and subscriptions, newest first")
    .option("--trigger <id>", "only those of this schedule or subscription", parseName)
    .addOption(limitOption())
    .action(list);
}
