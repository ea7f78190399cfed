import { type Task, TaskService } from "../../gen/caproute/v1/task_pb.js";
import { type Retries, retryEach, retryRequest } from "../../sdk/task-retries.js";
import type { Connection } from "./connection.js";
import { messageOf } from "./failure.js";
import { printError } from "./output.js";
import { withProgress } from "./progress.js";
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
  process.once("SIGINT", interrupt);
  await withProgress("Retrying", (update) =>
    retryEach(taskIds, retries, {
      callsAtOnce: CALLS_AT_ONCE,
      retry(taskId) {
        update(`Retrying: ${retries.made.length + retries.refused.length + retries.skipped} of ${taskIds.length}`);
        return retryTask(connection, taskId);
      },
      messageOf,
      onRefused: (taskId, error) => printError(`cannot retry ${taskId}: ${messageOf(error)}`),
    }),
  );
  process.off("SIGINT", interrupt);
  return retries;
}
