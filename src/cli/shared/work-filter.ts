import type { Command } from "commander";
import { collectLabel, parseName } from "./arguments.js";
import { addPeriodOptions, type PeriodOptions, periodFields } from "./time.js";

/** What narrows a list of leases or of waiters. */
export interface WorkOptions extends PeriodOptions {
  readonly principal?: string;
  readonly capability?: string;
  readonly label?: Record<string, string>;
  readonly requestId?: string;
}

export function addWorkOptions(command: Command): Command {
  command
    .option("--principal <name>", "only for this principal", parseName)
    .option("--capability <requirement>", "only with this requirement", parseName)
    .option("--label <key=value>", "only with this label (repeatable)", collectLabel)
    .option("--request-id <id>", "only those asked for with this request id", parseName);
  return addPeriodOptions(command, "only those made");
}

export function workFields({ principal, capability, label: labels, requestId, since, until }: WorkOptions) {
  return { principal, capability, labels, requestId, ...periodFields({ since, until }) };
}
