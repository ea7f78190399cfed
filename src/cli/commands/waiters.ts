import { Command } from "commander";
import { ListWaitersResponseSchema, RoutingService } from "../../gen/caproute/v1/routing_pb.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { abridged, earliestTimeText, printJson, printList, timeText } from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";
import { addWorkOptions, type WorkOptions, workFields } from "../shared/work-filter.js";

async function listWaiters(
  { limit, quota, ...options }: WorkOptions & { limit: number; quota?: string },
  command: Command,
): Promise<void> {
  const { client, namespace, json } = connect(command);
  const filter = { ...workFields(options), quotaName: quota };
  const response = await readPages(
    (paging) => client(RoutingService).listWaiters({ namespace, ...filter, ...paging }),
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
    Object.values(filter).some(Boolean) ? "Nothing that matches is waiting." : "Nothing is waiting.",
  );
}

export function waitersCommand(): Command {
  return addWorkOptions(new Command("waiters"))
    .summary("list what waits for a slot, and why")
    .description("list what waits for a slot or for its time, oldest first, and why")
    .option("--quota <name>", "only what this quota keeps waiting")
    .addOption(limitOption())
    .addHelpText("after", examples("waiters --namespace staging"))
    .action(listWaiters);
}
