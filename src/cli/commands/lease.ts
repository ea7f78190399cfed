import { randomUUID } from "node:crypto";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { Command } from "commander";
import {
  LeaseResponseSchema,
  LeaseStateSchema,
  Outcome,
  ReleaseResponseSchema,
  type RenewResponse,
  RenewResponseSchema,
  type Result,
  ResultSchema,
  RoutingService,
} from "../../gen/caproute/v1/routing_pb.js";
import { durationText, optionalDuration } from "../../sdk/duration.js";
import { collectCost, examples, parseDuration, parseEnum } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord, enumWords } from "../shared/enums.js";
import { EXIT } from "../shared/failure.js";
import { suggest, suggestExplain, typed } from "../shared/next-steps.js";
import { printError, printFields, printJson, printLines, timeText } from "../shared/output.js";
import { withProgress } from "../shared/progress.js";
import {
  addRoutingOptions,
  addTermOptions,
  decisionFields,
  exitByOutcome,
  routingFields,
  type TermOptions,
  termFields,
} from "../shared/routing.js";

interface LeaseOptions extends TermOptions {
  readonly quiet?: boolean;
}

interface ReleaseOptions {
  readonly result?: Result;
  readonly used?: Record<string, number>;
}

function expiryOf({ expireTime, ttl }: Pick<RenewResponse, "expireTime" | "ttl">): string {
  return timeText(expireTime) + (ttl ? ` (TTL ${durationText(durationMs(ttl))})` : "");
}

async function lease(requirements: string[], options: LeaseOptions, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  if (options.waitForAgent && !options.maxWait)
    throw new Error("--wait-for-agent needs --max-wait, such as --max-wait 5m");
  const request = {
    namespace,
    ...routingFields(requirements, options),
    ...termFields(options),
    // With an id, a wait that outlasts its token keeps its place.
    requestId: options.requestId || (options.maxWait ? randomUUID() : undefined),
  };
  const waiting = options.maxWait
    ? `Waiting up to ${durationText(options.maxWait)} for an agent`
    : "Asking for a lease";
  const response = await withProgress(waiting, () => client(RoutingService, options.maxWait).lease(request));
  exitByOutcome(response);
  const granted = response.outcome === Outcome.GRANTED;
  if (json) return printJson(LeaseResponseSchema, response);
  if (options.quiet) return granted ? printLines(response.leaseId) : printError(response.routingReason);
  if (!granted) {
    printFields(decisionFields(response));
    if (response.outcome === Outcome.UNROUTABLE) suggestExplain("the same requirements");
    else if (!options.maxWait)
      suggest(`To wait your turn, add --max-wait 1m. To see what holds the slots, run "${typed("leases")}".`);
    return;
  }
  printFields({
    ...decisionFields(response),
    Lease: response.leaseId,
    Endpoint: response.agentEndpoint,
    Slot: String(response.slot),
    "Fencing token": String(response.fencingToken),
    Expires: expiryOf(response),
  });
}

export function leaseCommand(): Command {
  const command = new Command("lease")
    .summary("reserve an agent for a piece of work")
    .description(
      `Reserves the best agent that holds every requirement. A refusal exits with status ${EXIT.refused}. A call that lost its connection may have been granted, so a script that retries should give the same --request-id each time.`,
    )
    .argument("<requirement...>", "what the work needs, such as tool:github/create_issue; up to 32, with no *");
  return addTermOptions(addRoutingOptions(command), "lease")
    .option(
      "--max-wait <duration>",
      "wait this long for a slot if the refusal is retryable, up to 24h (default: no wait)",
      parseDuration,
    )
    .option("--wait-for-agent", "with --max-wait, wait on any refusal, also one that only an operator can mend")
    .option("-q, --quiet", "print only the lease's id")
    .addHelpText(
      "after",
      examples(
        "lease tool:github/create_issue --ttl 5m",
        "lease report:daily-sales --max-wait 30s --prefer reporter",
        "lease action:auto-tag --principal tenant:acme --json",
      ),
    )
    .action(lease);
}

export function renewCommand(): Command {
  return new Command("renew")
    .description("extend a live lease")
    .argument("<lease-id>", "as printed by lease")
    .option("--ttl <duration>", "how long it lives from now, from 1s to 24h (default: the lease's own)", parseDuration)
    .addHelpText("after", examples('renew "$LEASE" --ttl 10m'))
    .action(async (leaseId: string, options: { ttl?: number }, command: Command) => {
      const { client, namespace, json } = connect(command);
      const response = await client(RoutingService).renew({ namespace, leaseId, ttl: optionalDuration(options.ttl) });
      if (json) printJson(RenewResponseSchema, response);
      else printFields({ Expires: expiryOf(response) });
    });
}

export function releaseCommand(): Command {
  return new Command("release")
    .description("end a lease; repeating it is harmless")
    .argument("<lease-id>", "as printed by lease")
    .option(
      "--result <result>",
      `how the work went: ${enumWords(ResultSchema).join(" or ")}; an agent that keeps failing is ejected`,
      parseEnum(ResultSchema),
    )
    .option("--used <unit=amount>", "what the work really cost, in place of its --cost (repeatable)", collectCost)
    .addHelpText("after", examples('release "$LEASE"', 'release "$LEASE" --result failed --used tokens=1200'))
    .action(async (leaseId: string, { result, used }: ReleaseOptions, command: Command) => {
      const { client, namespace, json } = connect(command);
      const response = await client(RoutingService).release({ namespace, leaseId, result, used });
      if (json) printJson(ReleaseResponseSchema, response);
      else printFields({ State: enumWord(LeaseStateSchema, response.state), Agent: response.selectedAgent });
    });
}
