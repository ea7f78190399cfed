import type { Command } from "commander";
import { type ListTasksRequest, type TaskState, TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import { collectLabel, parseEnum, parseName } from "./arguments.js";
import { enumWords } from "./enums.js";
import { addPeriodOptions, type PeriodOptions, periodFields } from "./time.js";

export interface TaskFilterOptions extends PeriodOptions {
  readonly state?: TaskState;
  readonly agent?: string;
  readonly principal?: string;
  readonly capability?: string;
  readonly label?: Record<string, string>;
  readonly requestId?: string;
}

export type TaskFilter = Partial<Omit<ListTasksRequest, "$typeName" | "namespace" | "pageSize" | "pageToken">>;

export function addTaskFilterOptions(command: Command, states = enumWords(TaskStateSchema)): Command {
  command
    .option("--state <state>", `only in this state: ${states.join(", ")}`, parseEnum(TaskStateSchema, states))
    .option("--agent <name>", "only those last tried on this agent or group", parseName)
    .option("--principal <name>", "only for this principal", parseName)
    .option("--capability <requirement>", "only with this requirement", parseName)
    .option("--label <key=value>", "only with this label (repeatable)", collectLabel)
    .option("--request-id <id>", "only those dispatched with this request id", parseName);
  return addPeriodOptions(command, "only those created");
}

export function taskFilterFields(options: TaskFilterOptions): TaskFilter {
  const { state, agent, principal, capability, label: labels, requestId } = options;
  return { state, agent, principal, capability, labels, requestId, ...periodFields(options) };
}
