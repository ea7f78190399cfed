// Before 2026, a client cancels with a request of its own, which any replica may get, and which names the call by an id
// that other clients use too. So a client is given a random session id, and the call's task is labelled with both.
import { setTimeout as sleep } from "node:timers/promises";
import { digestOf } from "../../api/digest.js";
import { TaskService, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { abandonTask } from "../shared/follow-task.js";
import type { LocalCalls } from "../shared/local-calls.js";

export const SESSION_HEADER = "mcp-session-id";

/** A cancel can overtake the commit of its call's task. */
const LOOK_AGAIN_MS = 500;

/** Undefined for a client without a session id, which cancels by dropping the call. */
export function labelsOfCall({ exchange }: LocalCalls, requestId: unknown): Record<string, string> | undefined {
  const session = exchange.header(SESSION_HEADER);
  return session ? { mcp_call: digestOf([session, requestId]) } : undefined;
}

async function cancelLabelled(calls: LocalCalls, namespace: string, labels: Record<string, string>): Promise<boolean> {
  // In this order, a task that starts meanwhile is not missed.
  for (const state of [TaskState.QUEUED, TaskState.RUNNING]) {
    let pageToken = "";
    do {
      const page = await calls.unary(TaskService.method.listTasks, { namespace, labels, state, pageToken });
      // What it delegated has its labels too.
      const task = page.tasks.find(({ parentTaskId }) => parentTaskId === "");
      if (task) return abandonTask(calls, { namespace, taskId: task.taskId });
      pageToken = page.nextPageToken;
    } while (pageToken !== "");
  }
  return false;
}

/** The call itself then ends as it does when anyone cancels its task. */
export async function cancelCall(calls: LocalCalls, namespace: string, requestId: unknown): Promise<void> {
  const labels = labelsOfCall(calls, requestId);
  if (!labels || (await cancelLabelled(calls, namespace, labels))) return;
  await sleep(LOOK_AGAIN_MS);
  await cancelLabelled(calls, namespace, labels);
}
