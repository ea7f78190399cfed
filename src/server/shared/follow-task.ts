import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { WATCHER_BYTES } from "../../api/endpoint.js";
import { type DispatchRequestSchema, type Task, TaskService } from "../../gen/caproute/v1/task_pb.js";
import type { LocalCalls } from "./local-calls.js";

const { dispatch, watchTask, cancelTask } = TaskService.method;

/** An event that the agent emitted, or the task in a new state. With neither, it only shows that the watch is alive. */
export interface TaskUpdate {
  readonly event?: JsonObject;
  readonly task?: Task;
  readonly attempt: number;
  readonly cursor: string;
}

interface TaskAddress {
  readonly namespace?: string;
  readonly taskId: string;
}

/** Takes the call's place among the waits first, so that no task is made which could not be followed. */
export async function dispatchToFollow(
  calls: LocalCalls,
  request: MessageInitShape<typeof DispatchRequestSchema>,
): Promise<Task> {
  calls.exchange.reserveWait(WATCHER_BYTES);
  return (await calls.unary(dispatch, request)).task as Task;
}

/** Its last update is the ended task with its output. It throws if the caller leaves or the replica stops before that. */
export async function* followTask(
  calls: LocalCalls,
  { namespace, taskId, after }: TaskAddress & { readonly after?: string },
): AsyncGenerator<TaskUpdate, void> {
  for await (const { update, attempt, cursor } of calls.stream(watchTask, { namespace, taskId, after }))
    yield { attempt, cursor, ...(update.case && { [update.case]: update.value }) };
}

/** Cancels a task that nobody will read, also when its caller has left. Returns whether that could be done. */
export function abandonTask(calls: LocalCalls, { namespace, taskId }: TaskAddress): Promise<boolean> {
  const cancelling = calls.with({ signal: new AbortController().signal }).unary(cancelTask, { namespace, taskId });
  return cancelling.then(
    () => true,
    () => false,
  );
}
