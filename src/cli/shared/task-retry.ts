import { type Task, TaskService } from "../../gen/caproute/v1/task_pb.js";
import { type Retries, retryEach, retryRequest } from "../../sdk/task-retries.js";
import type { Connection } from "./connection.js";
import { messageOf } from "./failure.js";
import { printError, printStatus } from "./output.js";
import { taskIn } from "./task-progress.js";

const CALLS_AT_ONCE = 16;

export async function retryTask({ client, namespace }: Connection, taskId: string): Promise<Task> {
  return taskIn(await client(TaskService).retryTask({ namespace, ...retryRequest(taskId) }));
}

/** Retries tasks, and shows how far it has come. Ctrl-C stops it early. */
export async function retryTasks(connection: Connection, taskIds: readonly string[]): Promise<Retries> {
  const retries: Retries = { made: [], refused: [], skipped: 0 };
  const interrupt = (): void => {
    retries.stop ??= "interrupted";
  };
  const progress = setInterval(
    () => printStatus(`retrying: ${retries.made.length + retries.refused.length} of ${taskIds.length}`),
    100,
  );
  process.once("SIGINT", interrupt);
  await retryEach(taskIds, retries, {
    callsAtOnce: CALLS_AT_ONCE,
    retry: (taskId) => retryTask(connection, taskId),
    messageOf,
    onRefused(taskId, error) {
      printStatus("");
      printError(`cannot retry ${taskId}: ${messageOf(error)}`);
    },
  });
  process.off("SIGINT", interrupt);
  clearInterval(progress);
  printStatus("");
  return retries;
}
