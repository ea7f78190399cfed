import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Command, Option } from "commander";
import {
  type LeaseRequest,
  type LeaseRequestSchema,
  type LeaseResponse,
  Outcome,
  OutcomeSchema,
} from "../../gen/caproute/v1/routing_pb.js";
import { durationText, optionalDuration } from "../../sdk/duration.js";
import { collect, collectCost, collectLabel, parseDuration, parseInteger, parseName } from "./arguments.js";
import { enumWord } from "./enums.js";
import { EXIT } from "./failure.js";

export interface RoutingOptions {
  readonly agent?: string;
  readonly prefer?: string[];
  readonly exclude?: string[];
  readonly executor?: string;
  readonly principal?: string;
  readonly parent?: string;
  readonly cost?: Record<string, number>;
  readonly affinityKey?: string;
}

export interface TermOptions extends RoutingOptions {
  readonly ttl?: number;
  readonly maxWait?: number;
  readonly waitForAgent?: boolean;
  readonly priority?: number;
  readonly requestId?: string;
  readonly scope?: string[];
  readonly delegation: boolean;
  readonly label?: Record<string, string>;
}

type TermFields = Pick<
  MessageInitShape<typeof LeaseRequestSchema>,
  "ttl" | "maxWait" | "waitForAgent" | "priority" | "requestId" | "delegationScope" | "labels"
>;
type RoutingFields = Pick<
  LeaseRequest,
  | "requiredCapabilities"
  | "agent"
  | "preferredAgents"
  | "excludedAgents"
  | "executor"
  | "principal"
  | "parentLeaseId"
  | "costs"
  | "affinityKey"
>;
type Decision = Pick<
  LeaseResponse,
  "outcome" | "retryable" | "selectedAgent" | "matchedCapabilities" | "routingReason" | "retryAfter"
>;

export function addPlacementOptions(command: Command): Command {
  return command
    .option("--prefer <name>", "try this agent or group first; repeatable, in order, up to 256", collect)
    .option("--exclude <name>", "leave this agent or group out; repeatable, up to 256", collect)
    .option("--executor <name>", "where the agent will run (default: anywhere, or the parent's)", parseName)
    .option(
      "--cost <unit=amount>",
      "what the work is expected to cost, for quotas; repeatable, up to 16 units (default: each quota's default cost)",
      collectCost,
    )
    .option(
      "--affinity-key <key>",
      "work with the same key goes to the same agent while it can; up to 255 characters",
      parseName,
    );
}

/** The routing fields, for every command that asks for a decision. */
export function addRoutingOptions(command: Command): Command {
  return addPlacementOptions(command.option("--agent <name>", "consider only this agent or group", parseName))
    .option(
      "--principal <name>",
      "whose authority the work uses (default: the parent's, else the token's, else anonymous)",
      parseName,
    )
    .option("--parent <lease-id>", "delegate from this lease, with its principal, priority and executor", parseName);
}

export function routingFields(requirements: string[], options: RoutingOptions): Partial<RoutingFields> {
  return {
    requiredCapabilities: requirements,
    agent: options.agent,
    preferredAgents: options.prefer,
    excludedAgents: options.exclude,
    executor: options.executor,
    principal: options.principal,
    parentLeaseId: options.parent,
    costs: options.cost,
    affinityKey: options.affinityKey,
  };
}

/** What leases and tasks share, but for the two options of waiting, whose meanings differ. */
export function addTermOptions(command: Command, noun: "lease" | "task", made: string = noun): Command {
  return command
    .option(
      "--ttl <duration>",
      `how long ${noun === "task" ? "an attempt" : "the lease"} lives without a renewal, from 1s to 24h (default: 60s)`,
      parseDuration,
    )
    .option("--priority <number>", "higher leaves the queue first (default: 0)", parseInteger)
    .option(
      "--request-id <id>",
      `makes a retry return the same ${made}${made === "trigger" ? "" : ", for 24 hours"}`,
      parseName,
    )
    .option(
      "--scope <pattern>",
      `allow only this to be delegated from the ${noun}; repeatable (default: anything)`,
      collect,
    )
    .addOption(new Option("--no-delegation", `allow nothing to be delegated from the ${noun}`).conflicts("scope"))
    .option(
      "--label <key=value>",
      `kept with the ${noun}; repeatable, up to ${made === "trigger" ? 31 : 32}`,
      collectLabel,
    );
}

export function termFields(options: TermOptions): TermFields {
  const scope = options.delegation ? options.scope : [];
  return {
    ttl: optionalDuration(options.ttl),
    maxWait: optionalDuration(options.maxWait),
    waitForAgent: options.waitForAgent,
    priority: options.priority,
    requestId: options.requestId,
    delegationScope: scope && { capabilities: scope },
    labels: options.label,
  };
}

export function decisionFields(decision: Decision): Record<string, string> {
  return {
    Outcome: enumWord(OutcomeSchema, decision.outcome) + (decision.retryable ? " (retryable)" : ""),
    Agent: decision.selectedAgent,
    Matched: decision.matchedCapabilities.join(", "),
    Reason: decision.routingReason,
    "Retry after": decision.retryAfter ? durationText(durationMs(decision.retryAfter)) : "",
  };
}

export function exitByOutcome({ outcome }: Decision): void {
  if (outcome !== Outcome.GRANTED) process.exitCode = EXIT.refused;
}
