import { randomUUID } from "node:crypto";
import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Command } from "commander";
import { countOf } from "../../core/words.js";
import type { Schedule } from "../../gen/caproute/v1/trigger_pb.js";
import { durationText } from "../../sdk/duration.js";
import { parseName } from "./arguments.js";
import { withRetryAdvice } from "./failure.js";
import { printWarnings } from "./output.js";
import { createOnlyOption, etagOption, type Preconditions } from "./preconditions.js";
import { addPlacementOptions, routingFields } from "./routing.js";
import { addTaskTermOptions, type TaskTermOptions, taskTermFields } from "./task-terms.js";

type Work = Pick<Schedule, "requiredCapabilities" | "workloadId" | "agent">;

export interface TriggerOptions extends TaskTermOptions, Preconditions {
  readonly name?: string;
  readonly workload?: string;
  readonly description?: string;
  readonly paused?: boolean;
  readonly quiet?: boolean;
}

/** What schedules and subscriptions share, for the command `create` or `put`. */
export function addTriggerOptions(command: Command): Command {
  const isPut = command.name() === "put";
  command
    .argument("[requirement...]", "what its task needs, unless --workload is given")
    .option("--workload <workload>", "the workload that its task runs, by its requirement, name or id", parseName)
    .option("--agent <group>", "pin its tasks to this group", parseName)
    .option(
      "--principal <name>",
      `whose authority its tasks use (default: ${isPut ? "token:fleet" : "yours"})`,
      parseName,
    )
    .option("--description <text>", "what it is for")
    .option("--paused", `${command.name()} it paused`)
    .option("-q, --quiet", "print only its id");
  addTaskTermOptions(addPlacementOptions(command), "trigger");
  if (!isPut) return command.option("--name <name>", "what to call it, in place of its id", parseName);
  // A put is safe to repeat as it is.
  command.options.find(({ long }) => long === "--request-id")?.hideHelp();
  return command.addOption(etagOption()).addOption(createOnlyOption());
}

export function triggerFields(requiredCapabilities: string[], options: TriggerOptions) {
  const { name, etag, workload, description, paused } = options;
  return {
    ...routingFields(requiredCapabilities, options),
    ...taskTermFields(options),
    name,
    etag,
    workload,
    description,
    paused,
  };
}

/** Sends a creation with a request id, so that one whose fate is unknown can be retried. */
export function withRequestId<Reply>(
  { requestId = randomUUID() }: TriggerOptions,
  send: (requestId: string) => Promise<Reply>,
): Promise<Reply> {
  return send(requestId).catch((error: unknown) => Promise.reject(withRetryAdvice(error, "trigger", requestId)));
}

export function warnIfBlocked(id: string, blockedReason: string): void {
  if (blockedReason) printWarnings([`${id} cannot fire: ${blockedReason}`]);
}

export function taskText({ requiredCapabilities, workloadId, agent }: Work): string {
  return (workloadId ? `workload ${workloadId}` : requiredCapabilities.join(", ")) + (agent && ` on ${agent}`);
}

/** The two terms that decide what a run that hangs or fails costs. `--json` has the rest. */
export function attemptsText({ maxAttempts, timeout }: Pick<Schedule, "maxAttempts" | "timeout">): string {
  return `${countOf(maxAttempts || 1, "attempt")}, ${timeout ? `timeout ${durationText(durationMs(timeout))}` : "no timeout"}`;
}

/** The trigger that a command names, with the etag that it must still have. */
export interface Target extends Pick<Preconditions, "etag"> {
  readonly id: string;
}

interface TriggerActions {
  get(id: string, command: Command): Promise<void>;
  setPaused(target: Target, paused: boolean, command: Command): Promise<void>;
  remove(target: Target, command: Command): Promise<void>;
}

export function addTriggerActions(parent: Command, { get, setPaused, remove }: TriggerActions): void {
  const named = (name: string, description: string): Command =>
    parent.command(name).description(description).argument("<name>", "its name or id");
  function add(name: string, description: string, act: (target: Target, command: Command) => Promise<void>): void {
    named(name, description)
      .addOption(etagOption())
      .action((id: string, { etag }: Preconditions, command: Command) => act({ id, etag }, command));
  }
  named("get", "show one, with its etag").action((id: string, _options: object, command: Command) => get(id, command));
  add("pause", "stop one from firing", (target, command) => setPaused(target, true, command));
  add("resume", "let one fire again; what it missed is not made up", (target, command) =>
    setPaused(target, false, command),
  );
  add("delete", "remove one, and leave its tasks alone", remove);
}
