import { randomUUID } from "node:crypto";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { type Command, Option } from "commander";
import {
  type DispatchRequestSchema,
  DispatchResponseSchema,
  type Task,
  TaskState,
} from "../../gen/caproute/v1/task_pb.js";
import type { Connection } from "../shared/connection.js";
import { EXIT, withRetryAdvice } from "../shared/failure.js";
import { suggestExplain } from "../shared/next-steps.js";
import { printError, printJson, printLines, printValue } from "../shared/output.js";
import { addRoutingOptions, routingFields } from "../shared/routing.js";
import { exitByState, followTask, taskIn } from "../shared/task-progress.js";
import { addTaskTermOptions, type TaskTermOptions, taskTermFields } from "../shared/task-terms.js";
import { printTask } from "../shared/task-view.js";
import { parseComingTime } from "../shared/time.js";
import { readJsonObject } from "./json-object.js";

type TaskFields = Omit<Exclude<MessageInitShape<typeof DispatchRequestSchema>, { $typeName: string }>, "$typeName">;

interface ReportOptions {
  readonly wait?: boolean;
  readonly quiet?: boolean;
}

export interface DispatchOptions extends TaskTermOptions, ReportOptions {
  readonly input?: string;
  readonly detach?: boolean;
  readonly startTime?: Timestamp;
}

/** Makes a task through `send`, which adds what the work is, and reports it as the options ask. */
export async function startTask(
  connection: Connection,
  options: DispatchOptions,
  send: (fields: TaskFields) => Promise<{ task?: Task }>,
): Promise<void> {
  const { namespace } = connection;
  if (options.detach && !options.parent) throw new Error("--detach hands work off from a lease; add --parent LEASE");
  const requestId = options.requestId ?? randomUUID();
  const request = {
    namespace,
    ...routingFields([], options),
    ...taskTermFields(options),
    requestId,
    input: options.input === undefined ? undefined : await readJsonObject(options.input),
    detach: options.detach,
    startTime: options.startTime,
  };
  // A delay would be counted anew, and a repeat with another start time is refused.
  const sameStart = options.startTime && ` --start-time ${timestampDate(options.startTime).toISOString()}`;
  const response = await send(request).catch((error: unknown) =>
    Promise.reject(withRetryAdvice(error, "task", requestId, sameStart)),
  );
  await reportTask(connection, taskIn(response), options);
}

/** Prints a task that was just made, or follows it to its end, and exits by its state. */
export async function reportTask(connection: Connection, made: Task, options: ReportOptions): Promise<void> {
  const task = options.wait ? await followTask(connection, made) : made;
  exitByState(task);
  if (connection.json) printJson(DispatchResponseSchema, create(DispatchResponseSchema, { task }));
  else if (options.quiet) {
    printLines(task.taskId);
    if (task.error) printError(task.error);
  } else if (!options.wait) printTask(task);
  else if (task.state === TaskState.SUCCEEDED) printValue(task.output ?? {});
  if (task.state === TaskState.UNROUTABLE && !options.quiet) suggestExplain(`--task ${task.taskId}`);
}

export function addDispatchOptions(command: Command): Command {
  command
    .description(
      `Makes a task. It exits with ${EXIT.refused} if that is unroutable, and ${EXIT.taskFailed} if it failed or was cancelled.`,
    )
    .option(
      "-i, --input <json>",
      "a JSON object, @FILE, or - for standard input; a whole number from 2^53 up needs quotes (default: {})",
    )
    .option(
      "--wait",
      "show progress and events on standard error, then print the output; interrupting it leaves the task running",
    )
    .option(
      "--start-time <time>",
      "keep it queued until then: 10m (from now), or 2026-03-01T09:00Z; up to 366 days ahead (default: now)",
      parseComingTime,
    );
  return addTaskTermOptions(addRoutingOptions(command), "task")
    .option("--detach", "with --parent: hand it off, so that it outlives a parent that succeeds")
    .addOption(new Option("-q, --quiet", "print only the task's id").conflicts("wait"));
}
