import {
  type Task,
  TaskService,
  TaskState,
  TaskStateSchema,
  type WatchTaskResponse,
} from "../../gen/caproute/v1/task_pb.js";
import type { Connection } from "./connection.js";
import { enumWord } from "./enums.js";
import { EXIT } from "./failure.js";
import { follow } from "./follow.js";
import { earliestTimeText, printProgress } from "./output.js";
import { startProgress } from "./progress.js";

const OUTAGE_PATIENCE_MS = 60_000;

export function isOpen({ state }: Pick<Task, "state">): boolean {
  return state === TaskState.QUEUED || state === TaskState.RUNNING;
}

export function stateText({ state, readyTime }: Task): string {
  return enumWord(TaskStateSchema, state) + (readyTime ? ` until ${earliestTimeText(readyTime)}` : "");
}

export function exitByState(task: Task): void {
  if (isOpen(task) || task.state === TaskState.SUCCEEDED) return;
  process.exitCode = task.state === TaskState.UNROUTABLE ? EXIT.refused : EXIT.taskFailed;
}

/** Made from the attempts, so that the end of each is told with its error. */
function stepsOf(task: Task): string[] {
  if (task.hidden) return [stateText(task)];
  const steps = task.attempts.flatMap(({ agent, error }, index) => {
    const attempt = `attempt ${index + 1} of ${task.maxAttempts}`;
    const isTheEnd = index === task.attempts.length - 1 && error === task.error;
    return [`running on ${agent} (${attempt})`, ...(error && !isTheEnd ? [`${attempt} ended: ${error}`] : [])];
  });
  if (task.state === TaskState.RUNNING) return steps;
  // The reason for a delay only repeats the time.
  const reason = task.state !== TaskState.QUEUED ? task.error : task.readyTime ? "" : task.routingReason;
  return [...steps, [stateText(task), reason].filter(Boolean).join(": ")];
}

/** The task outlives a restart of the server, so the wait does too. */
function updatesOf(connection: Connection, taskId: string): AsyncIterable<WatchTaskResponse> {
  const { client, namespace } = connection;
  return follow(connection, (after, options) => client(TaskService).watchTask({ namespace, taskId, after }, options), {
    onOutage(problem, forMs) {
      if (forMs >= OUTAGE_PATIENCE_MS)
        throw new Error(`${problem}; the task goes on, see "caproute tasks get ${taskId} --wait"`);
    },
  });
}

/** Tells each step and each event on standard error, and returns the ended task with its output. */
export async function followTask(connection: Connection, first: Task): Promise<Task> {
  let told: string[] = [];
  const tell = (task: Task): void => {
    // A wait that is over no longer has its reason.
    if (task.state === TaskState.QUEUED && !task.routingReason && !task.hidden) return;
    const steps = stepsOf(task);
    for (const step of steps) if (!told.includes(step)) printProgress(step);
    told = steps;
  };
  printProgress(`task ${first.taskId}`);
  if (first.attempts.length === 0) tell(first);
  let task: Task | undefined;
  const progress = startProgress(`The task is ${stateText(first)}`);
  try {
    for await (const { update } of updatesOf(connection, first.taskId)) {
      if (update.case === "event") printProgress(JSON.stringify(update.value));
      if (update.case !== "task") continue;
      task = update.value;
      tell(task);
      progress.update(`The task is ${stateText(task)}`);
    }
  } finally {
    progress.stop();
  }
  if (!task || isOpen(task))
    throw new Error(`the server stopped before the task's end; see "caproute tasks get ${first.taskId}"`);
  exitByState(task);
  return task;
}

export function taskIn({ task }: { task?: Task }): Task {
  if (!task) throw new Error("the server answered without a task");
  return task;
}
