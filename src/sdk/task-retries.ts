// Retrying many tasks, for the CLI and the console. Browsers run this file too.
import { Code, ConnectError } from "@connectrpc/connect";
import type { Task, TaskState } from "../gen/caproute/v1/task_pb.js";
import { ErrorInfoSchema } from "../gen/google/rpc/error_details_pb.js";

/** These say nothing of the task, and would be the answer for every other too. */
const GENERAL_CODES = [Code.Unavailable, Code.Unauthenticated, Code.Unimplemented, Code.DeadlineExceeded];
const GENERAL_REASONS = ["ROLE_NOT_ALLOWED", "OVERLOADED"];

export interface Selection<Kept> {
  /** Oldest first, so that the new tasks queue in the order of the old. */
  readonly tasks: Kept[];
  /** How many were passed over because they have a retry. */
  skipped: number;
  /** How many of the tasks have a parent, which must still be live. */
  delegated: number;
  /** The limit left out some that match. */
  truncated: boolean;
}

/** All are chosen, from the newest on, before the first is retried, so a run never meets a task that it made. */
export async function selectRetries<Kept>(
  found: AsyncIterable<Task> | Task[],
  limit: number,
  keep: (task: Task) => Kept,
): Promise<Selection<Kept>> {
  const selection: Selection<Kept> = { tasks: [], skipped: 0, delegated: 0, truncated: false };
  for await (const task of found) {
    if (task.retriedByTaskId) selection.skipped++;
    else if (selection.tasks.length === limit) selection.truncated = true;
    else selection.tasks.push(keep(task));
    if (selection.truncated) break;
    if (!task.retriedByTaskId && task.route?.parentLeaseId) selection.delegated++;
  }
  selection.tasks.reverse();
  return selection;
}

/** The request id comes from the task, so a repeat after a lost answer returns the same new task. */
export function retryRequest(taskId: string): { taskId: string; unlessRetried: boolean; requestId: string } {
  return { taskId, unlessRetried: true, requestId: `retry:${taskId}` };
}

export interface Retries {
  readonly made: { taskId: string; newTaskId: string; state: TaskState }[];
  readonly refused: { taskId: string; reason: string; message: string }[];
  /** How many someone else retried first. */
  skipped: number;
  /** Why the other tasks were left, if any were. Setting it stops the run. */
  stop?: string;
}

interface Run {
  readonly callsAtOnce: number;
  retry(taskId: string): Promise<Task>;
  messageOf(error: unknown): string;
  onRefused?(taskId: string, error: unknown): void;
}

/** Retries tasks in about the order given, noting each in `retries`. It stops on an error that is not one task's own. */
export async function retryEach(taskIds: readonly string[], retries: Retries, run: Run): Promise<void> {
  const waiting = taskIds.values();

  function noteFailure(taskId: string, error: unknown): void {
    const failure = ConnectError.from(error);
    const reason = failure.findDetails(ErrorInfoSchema)[0]?.reason;
    if (reason === "TASK_ALREADY_RETRIED") retries.skipped++;
    else if (!reason || GENERAL_REASONS.includes(reason) || GENERAL_CODES.includes(failure.code))
      retries.stop ??= run.messageOf(error);
    else {
      retries.refused.push({ taskId, reason, message: failure.rawMessage });
      run.onRefused?.(taskId, error);
    }
  }

  async function work(): Promise<void> {
    for (const taskId of waiting) {
      if (retries.stop) return;
      try {
        const { taskId: newTaskId, state } = await run.retry(taskId);
        retries.made.push({ taskId, newTaskId, state });
      } catch (error) {
        noteFailure(taskId, error);
      }
    }
  }

  await Promise.all(Array.from({ length: run.callsAtOnce }, work));
}
