import type { JsonObject } from "@bufbuild/protobuf";
import { createClient, type Transport } from "@connectrpc/connect";
import { type Task, TaskService } from "../gen/caproute/v1/task_pb.js";
import { onAbort } from "./abort.js";
import { cancelled, clientClosed, hasReason, invalidOption, isFault } from "./error.js";
import type { CallOptions } from "./folding.js";
import { checkOptions, type Keys } from "./known-keys.js";
import type { Settings } from "./options.js";
import { SILENCE } from "./replicas.js";
import { backoffMs, pause } from "./retry.js";

/** The server speaks at least this often. */
const KEEPALIVE_MS = 10_000;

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
    const { signal, headers } = options;
    const request = { namespace: options.namespace || settings.namespace, taskId, after: options.after ?? "" };
    let hasAnswered = false;
    for (let failures = 0; ; failures++) {
      const stream = new AbortController();
      const unwatch = onAbort(signal, () => stream.abort());
      // Only the wait for the server is timed, never the caller's own work on an update.
      const expect = (millis: number) => setTimeout(() => stream.abort(SILENCE), Math.min(millis, 2 ** 31 - 1));
      let timer = expect(settings.timeoutMs);
      try {
        for await (const { cursor, attempt, update } of tasks.watchTask(request, { headers, signal: stream.signal })) {
          clearTimeout(timer);
          [failures, hasAnswered, request.after] = [0, true, cursor];
          if (update.case === "event") yield { event: update.value, attempt, cursor };
          if (update.case === "task") yield { task: update.value, cursor };
          if (update.case === "task" && update.value.endTime) break;
          if (signal?.aborted) throw cancelled(signal);
          timer = expect(KEEPALIVE_MS + settings.timeoutMs);
        }
        return;
      } catch (error) {
        if (closing.aborted) throw clientClosed();
        if (signal?.aborted) throw cancelled(signal);
        // A proxy can end a stream cleanly but too early, which reads as an answer that is not caproute's.
        if (!isFault(error) && !(hasAnswered && hasReason(error, "CALL_FAILED"))) throw error;
      } finally {
        clearTimeout(timer);
        unwatch();
        stream.abort();
      }
      await pause(backoffMs(failures), closing, signal);
    }
  };
}
