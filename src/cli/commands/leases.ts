import { Command, Option } from "commander";
import {
  LeaseState,
  LeaseStateSchema,
  ListLeasesResponseSchema,
  ResultSchema,
  RoutingService,
} from "../../gen/caproute/v1/routing_pb.js";
import { examples, parseEnum, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord, enumWords } from "../shared/enums.js";
import { abridged, printJson, printList, timeText } from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";
import { addWorkOptions, type WorkOptions, workFields } from "../shared/work-filter.js";

interface LeasesOptions extends WorkOptions {
  readonly state: LeaseState;
  readonly all?: boolean;
  readonly agent?: string;
  readonly owner?: string;
  readonly id?: string;
  readonly delegatedFrom?: string;
  readonly limit: number;
}

async function listLeases(options: LeasesOptions, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const { agent, owner, id, delegatedFrom, limit } = options;
  const filter = { agent, owner, leaseId: id, delegatedFrom, ...workFields(options) };
  const state = options.all ? undefined : options.state;
  const response = await readPages(
    (paging) => client(RoutingService).listLeases({ namespace, state, ...filter, ...paging }),
    (page) => page.leases,
    limit,
  );
  warnIfCut(response, limit);
  if (json) return printJson(ListLeasesResponseSchema, response);
  const rows = response.leases.map((lease) => [
    lease.leaseId,
    enumWord(LeaseStateSchema, lease.state) + (lease.result ? `, ${enumWord(ResultSchema, lease.result)}` : ""),
    lease.selectedAgent,
    lease.route?.principal ?? "",
    timeText(lease.endTime ?? lease.expireTime),
    abridged(lease.route?.requiredCapabilities ?? []),
  ]);
  const none = state === undefined ? "No leases." : `No ${enumWord(LeaseStateSchema, state)} leases.`;
  printList(["LEASE", "STATE", "AGENT", "PRINCIPAL", "UNTIL", "REQUIREMENTS"], rows, none);
}

export function leasesCommand(): Command {
  const command = new Command("leases")
    .description("list leases, newest first")
    .addOption(
      new Option("--state <state>", `only in this state: ${enumWords(LeaseStateSchema).join(", ")}`)
        .argParser(parseEnum(LeaseStateSchema))
        .default(LeaseState.ACTIVE, "active"),
    )
    .addOption(new Option("--all", "leases in every state").conflicts("state"))
    .option("--agent <name>", "only on this agent or group", parseName)
    .option(
      "--owner <name>",
      "only those that this principal made; with --principal, it makes --request-id quick in a long history",
      parseName,
    )
    .option("--id <id>", "only the lease with this id", parseName)
    .option("--delegated-from <id>", "only those delegated from this lease, directly or not", parseName);
  return addWorkOptions(command)
    .addOption(limitOption())
    .addHelpText("after", examples("leases --agent coder", "leases --state expired --limit 20"))
    .action(listLeases);
}
