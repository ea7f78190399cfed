import { Command } from "commander";
import { ListWaitersResponseSchema, RoutingService } from "../../gen/caproute/v1/routing_pb.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { abridged, earliestTimeText, printJson, printList, timeText } from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";

async function listWaiters({ limit }: { limit: number }, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const response = await readPages(
    (paging) => client(RoutingService).listWaiters({ namespace, ...paging }),
    (page) => page.waiters,
    limit,
  );
  warnIfCut(response, limit);
  if (json) return printJson(ListWaitersResponseSchema, response);
  const rows = response.waiters.map((waiter) => [
    timeText(waiter.createTime),
    earliestTimeText(waiter.readyTime) || "now",
    timeText(waiter.expireTime),
    String(waiter.priority),
    waiter.route?.principal ?? "",
    abridged(waiter.route?.requiredCapabilities ?? []),
    waiter.routingReason,
  ]);
  printList(
    ["SINCE", "READY", "UNTIL", "PRIORITY", "PRINCIPAL", "REQUIREMENTS", "REASON"],
    rows,
    "Nothing is waiting.",
  );
}

export function waitersCommand(): Command {
  return new Command("waiters")
    .description("list what waits for a slot or for its time, oldest first, and why")
    .addOption(limitOption())
    .addHelpText("after", examples("waiters --namespace staging"))
    .action(listWaiters);
}
