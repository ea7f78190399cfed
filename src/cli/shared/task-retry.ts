import { Code, ConnectError } from "@connectrpc/connect";
import { type Task, TaskService, type TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { Connection } from "./connection.js";
import { errorInfoOf, messageOf } from "./failure.js";
import { printError, printStatus } from "./output.js";
import { taskIn } from "./task-progress.js";

const CALLS_AT_ONCE = 16;
/** These say nothing of the task, and would be the answer for every other too. */
const GENERAL_CODES = [Code.Unavailable, Code.Unauthenticated, Code.Unimplemented, Code.DeadlineExceeded];
const GENERAL_REASONS = ["ROLE_NOT_ALLOWED", "OVERLOADED"];

export interface Retries {
  readonly made: { taskId: string; newTaskId: string; state: TaskState }[];
  readonly refused: { taskId: string; reason: string; message: string }[];
  /** How many someone else retried first. */
  skipped: number;
  /** Why the other tasks were left, if any were. */
  stop?: string;
}

/** The request id comes from the task, so a repeat after a lost answer returns the same new task. */
export async function retryTask({ client, namespace }: Connection, taskId: string): Promise<Task> {
  return taskIn(
    await client(TaskService).retryTask({ namespace, taskId, unlessRetried: true, requestId: `retry:${taskId}` }),
  );
}

/** Retries tasks in about the order given. It stops early on Ctrl-C, or on an error that is not one task's own. */
export async function retryTasks(connection: Connection, taskIds: readonly string[]): Promise<Retries> {
  const retries: Retries = { made: [], refused: [], skipped: 0 };
  const waiting = taskIds.values();

  function noteFailure(taskId: string, error: unknown): void {
    const reason = errorInfoOf(error)?.reason;
    const { code, rawMessage: message } = ConnectError.from(error);
    if (!reason || GENERAL_REASONS.includes(reason) || GENERAL_CODES.includes(code)) {
      retries.stop ??= messageOf(error);
      return;
    }
    retries.refused.push({ taskId, reason, message });
    printStatus("");
    printError(`cannot retry ${taskId}: ${messageOf(error)}`);
  }

  async function work(): Promise<void> {
    for (const taskId of waiting) {
      if (retries.stop) return;
      try {
        const { taskId: newTaskId, state } = await retryTask(connection, taskId);
        retries.made.push({ taskId, newTaskId, state });
      } catch (error) {
        if (errorInfoOf(error)?.reason === "TASK_ALREADY_RETRIED") retries.skipped++;
        else noteFailure(taskId, error);
      }
    }
  }

  const interrupt = (): void => {
    retries.stop ??= "interrupted";
  };
  const progress = setInterval(
    () => printStatus(`retrying: ${retries.made.length + retries.refused.length} of ${taskIds.length}`),
    100,
  );
  process.once("SIGINT", interrupt);
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  process.off("SIGINT", interrupt);
  clearInterval(progress);
  printStatus("");
  return retries;
}
