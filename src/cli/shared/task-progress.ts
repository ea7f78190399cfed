import { setTimeout as sleep } from "node:timers/promises";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import { type Task, TaskService, TaskState, TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import type { Connection } from "./connection.js";
import { enumWord } from "./enums.js";
import { EXIT, messageOf } from "./failure.js";
import { earliestTimeText, printProgress, printWarnings } from "./output.js";

/** GetTask returns early only at the task's end, so the steps before it show this late at most. */
const LOOK_EVERY_MS = 500;
const OUTAGE_PATIENCE_MS = 60_000;
const PASSING = [Code.Unavailable, Code.Aborted, Code.DeadlineExceeded, Code.ResourceExhausted];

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

/** Made from the attempts, so that one which came and went between two looks is still told. */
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
async function look({ client, namespace }: Connection, taskId: string): Promise<Task | undefined> {
  const tasks = client(TaskService, LOOK_EVERY_MS);
  for (let giveUpAt: number | undefined; ; await sleep(LOOK_EVERY_MS)) {
    try {
      return (await tasks.getTask({ namespace, taskId, maxWait: durationFromMs(LOOK_EVERY_MS) })).task;
    } catch (error) {
      if (!PASSING.includes(ConnectError.from(error).code)) throw error;
      if (giveUpAt === undefined) printWarnings([`${messageOf(error)}; trying again`]);
      giveUpAt ??= Date.now() + OUTAGE_PATIENCE_MS;
      if (Date.now() < giveUpAt) continue;
      throw new Error(`${messageOf(error)}; the task goes on, see "caproute tasks get ${taskId} --wait"`);
    }
  }
}

/** Tells each step on standard error, and returns the ended task with its output. */
export async function followTask(connection: Connection, first: Task): Promise<Task> {
  let told: string[] = [];
  const tell = (task: Task): void => {
    const steps = stepsOf(task);
    for (const step of steps) if (!told.includes(step)) printProgress(step);
    told = steps;
  };
  printProgress(`task ${first.taskId}`);
  tell(first);
  let task = first;
  do {
    task = taskIn({ task: await look(connection, first.taskId) });
    tell(task);
  } while (isOpen(task));
  exitByState(task);
  return task;
}

export function taskIn({ task }: { task?: Task }): Task {
  if (!task) throw new Error("the server answered without a task");
  return task;
}
