import type { JsonObject } from "@bufbuild/protobuf";
import { createClient, type Transport } from "@connectrpc/connect";
import { type Task, TaskService } from "../gen/caproute/v1/task_pb.js";
import { invalidOption } from "./error.js";
import { checkOptions, type Keys } from "./known-keys.js";
import type { Settings } from "./options.js";
import { resuming } from "./resuming.js";
import type { CallOptions } from "./short-calls.js";

export interface WatchOptions extends Pick<CallOptions, "namespace" | "signal" | "headers"> {
  /** The `cursor` of the last update that was handled. Unset means from the task's beginning. */
  readonly after?: string;
}

const WATCH_KEYS: Keys<WatchOptions> = { namespace: true, signal: true, headers: true, after: true };

/** What an attempt emitted, or the task in a new state. */
export type TaskUpdate =
  | { readonly event: JsonObject; readonly attempt: number; readonly cursor: string; readonly task?: undefined }
  | { readonly task: Task; readonly cursor: string; readonly event?: undefined; readonly attempt?: undefined };

/**
 * Gives a task's events and states in order, through any outage. The last is the ended task, with its output. The signal,
 * or leaving the loop, ends the watch and not the task.
 */
export type WatchTask = (taskId: string, options?: WatchOptions) => AsyncIterable<TaskUpdate>;

export function watchTaskOver(replicas: Transport, settings: Settings, closing: AbortSignal): WatchTask {
  const tasks = createClient(TaskService, replicas);

  return async function* (taskId, options = {}) {
    checkOptions(options, WATCH_KEYS);
    if (typeof taskId !== "string") throw invalidOption("taskId", "is not text; give the task's taskId");
    const { headers } = options;
    const namespace = options.namespace || settings.namespace;
    const messages = resuming((after, signal) => tasks.watchTask({ namespace, taskId, after }, { headers, signal }), {
      after: options.after ?? "",
      signal: options.signal,
      timeoutMs: settings.timeoutMs,
      closing,
    });
    for await (const { cursor, attempt, update } of messages) {
      if (update.case === "event") yield { event: update.value, attempt, cursor };
      if (update.case === "task") yield { task: update.value, cursor };
      if (update.case === "task" && update.value.endTime) return;
    }
  };
}
