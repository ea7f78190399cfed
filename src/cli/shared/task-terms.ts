import type { Command } from "commander";
import { optionalDuration } from "../../sdk/duration.js";
import { parseCount, parseDuration, parseName } from "./arguments.js";
import { addTermOptions, type TermOptions, termFields } from "./routing.js";

export interface TaskTermOptions extends TermOptions {
  readonly timeout?: number;
  readonly maxAttempts?: number;
  readonly initialBackoff?: number;
  readonly maxBackoff?: number;
  readonly workflow?: string;
}

/** The terms of a task, for a command that makes one or makes a trigger. */
export function addTaskTermOptions(command: Command, made: "task" | "trigger"): Command {
  command
    .option("--timeout <duration>", "how long one attempt may run, from 1s to 168h (default: no limit)", parseDuration)
    .option(
      "--max-attempts <count>",
      "how often to try the task if attempts fail or are lost, from 1 to 100 (default: 1)",
      parseCount,
    )
    .option(
      "--initial-backoff <duration>",
      "the pause after the first error, which then doubles; up to 24h (default: 1s)",
      parseDuration,
    )
    .option("--max-backoff <duration>", "the longest pause after an error, up to 24h (default: 5m)", parseDuration)
    .option(
      "--max-wait <duration>",
      "how long the task may be queued before each attempt, up to 24h (default: 1h)",
      parseDuration,
    )
    .option("--workflow <name>", "start the task under this workflow, whose locked agent it is pinned to", parseName)
    .option("--wait-for-agent", "queue the task after any refusal, also one that only an operator can mend");
  return addTermOptions(command, "task", made);
}

export function taskTermFields(options: TaskTermOptions) {
  return {
    ...termFields(options),
    timeout: optionalDuration(options.timeout),
    maxAttempts: options.maxAttempts,
    initialBackoff: optionalDuration(options.initialBackoff),
    maxBackoff: optionalDuration(options.maxBackoff),
    workflow: options.workflow,
  };
}
