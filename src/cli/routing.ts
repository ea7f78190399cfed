import type { Command } from "commander";
import { type LeaseRequest, type LeaseResponse, Outcome, OutcomeSchema } from "../gen/caproute/v1/routing_pb.js";
import { collect, parseName } from "./arguments.js";
import { enumWord } from "./enums.js";
import { EXIT } from "./failure.js";

export interface RoutingOptions {
  readonly agent?: string;
  readonly prefer?: string[];
  readonly exclude?: string[];
  readonly executor?: string;
  readonly principal?: string;
  readonly parent?: string;
}

type RoutingFields = Pick<
  LeaseRequest,
  "requiredCapabilities" | "agent" | "preferredAgents" | "excludedAgents" | "executor" | "principal" | "parentLeaseId"
>;
type Decision = Pick<
  LeaseResponse,
  "outcome" | "retryable" | "selectedAgent" | "matchedCapabilities" | "routingReason"
>;

/** The routing fields, for every command that asks for a decision. */
export function addRoutingOptions(command: Command): Command {
  return command
    .option("--agent <name>", "consider only this agent or group", parseName)
    .option("--prefer <name>", "try this agent or group first (repeatable, in order)", collect)
    .option("--exclude <name>", "leave this agent or group out (repeatable)", collect)
    .option("--executor <name>", "where the agent will run", parseName)
    .option("--principal <name>", "whose authority the work uses", parseName)
    .option("--parent <lease-id>", "delegate from this lease", parseName);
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
  };
}

export function decisionFields(decision: Decision): Record<string, string> {
  return {
    Outcome: enumWord(OutcomeSchema, decision.outcome) + (decision.retryable ? " (retryable)" : ""),
    Agent: decision.selectedAgent,
    Matched: decision.matchedCapabilities.join(", "),
    Reason: decision.routingReason,
  };
}

export function exitByOutcome({ outcome }: Decision): void {
  if (outcome !== Outcome.GRANTED) process.exitCode = EXIT.refused;
}
