import { Code } from "@connectrpc/connect";
import { type Task, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { type Abortable, onAbort } from "../abort.js";
import { CaprouteError } from "../error.js";
import { checkOptions } from "../known-keys.js";
import { DELEGATE_KEYS, type DelegateOptions, type DispatchOptions, type TaskCalls } from "../task-calls.js";
import type { AgentTask } from "./handler.js";

/** A child task ended without success. */
export class TaskFailedError extends CaprouteError {
  override readonly name = "TaskFailedError";

  constructor(readonly task: Task) {
    const wanted = task.route?.requiredCapabilities.join(", ");
    const message = `the task for ${wanted} ended as ${TaskState[task.state]}: ${task.error}`;
    super(Code.Aborted, "TASK_FAILED", message, { taskId: task.taskId });
  }
}

const UNSUCCESSFUL = [TaskState.FAILED, TaskState.CANCELLED, TaskState.UNROUTABLE];

export function delegationFrom(
  calls: TaskCalls,
  parentLeaseId: string,
  parentSignal: Abortable,
): Pick<AgentTask, "delegate" | "handOff"> {
  async function child(send: (options: DispatchOptions) => Promise<Task>, options?: DelegateOptions): Promise<Task> {
    checkOptions(options, DELEGATE_KEYS);
    const either = new AbortController();
    const watches = [parentSignal, options?.signal].map((one) => onAbort(one, () => either.abort(one?.reason)));
    try {
      const task = await send({ ...options, parentLeaseId, signal: either.signal });
      if (UNSUCCESSFUL.includes(task.state)) throw new TaskFailedError(task);
      return task;
    } finally {
      for (const unwatch of watches) unwatch();
    }
  }

  return {
    delegate: async (requirements, input, options) =>
      (await child((all) => calls.runTask(requirements, input, all), options)).output ?? {},
    handOff: async (requirements, input, options) =>
      (await child((all) => calls.dispatch(requirements, input, { ...all, detach: true }), options)).taskId,
  };
}
