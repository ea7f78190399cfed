import { TaskState as A2aState, type ListTasksRequest, type ListTasksResponse } from "@a2a-js/sdk";
import { boundedText } from "../../api/fields.js";
import { invalid } from "../../core/rejection.js";
import { TaskService, TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { LocalCalls } from "../shared/local-calls.js";
import { findWork, REPLY_LABEL } from "./replies.js";
import { CONTEXT_LABEL } from "./send.js";
import { a2aTaskOf } from "./task-view.js";

const [DEFAULT_PAGE, LARGEST_PAGE] = [50, 100];
/** So many of the largest outputs fit in a reply, in which each can stand twice: as text and as data. */
const PAGE_OF_OUTPUTS = 7;
/** Without artifacts, a larger status message is left out. */
const MESSAGE_BYTES = 16_384;

/** The tasks that the caller may list, newest first. */
export async function listWork(calls: LocalCalls, request: ListTasksRequest): Promise<ListTasksResponse> {
  const { tenant: namespace, contextId, status, pageToken, includeArtifacts = false } = request;
  const { pageSize: wanted = DEFAULT_PAGE, statusTimestampAfter } = request;
  if (!Number.isInteger(wanted) || wanted < 1 || wanted > LARGEST_PAGE)
    throw invalid("pageSize", `is ${wanted}; give 1 to ${LARGEST_PAGE}`);
  if (status === A2aState.UNRECOGNIZED) throw invalid("status", "is no state; give one such as TASK_STATE_WORKING");
  const since = statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0;
  if (Number.isNaN(since)) throw invalid("statusTimestampAfter", "is no time; give one such as 2030-01-31T09:00:00Z");

  const pageSize = includeArtifacts ? Math.min(wanted, PAGE_OF_OUTPUTS) : wanted;
  const labels = contextId ? { [CONTEXT_LABEL]: boundedText(contextId, "contextId", 255) } : undefined;
  const page = await calls.unary(TaskService.method.listTasks, { namespace, pageSize, pageToken, labels });
  const tasks = [];
  for (const listed of page.tasks) {
    if (calls.exchange.cancelled) calls.exchange.signal.throwIfAborted();
    if (REPLY_LABEL in listed.labels) continue;
    const id = listed.taskId;
    // Only its output tells whether it asked for input.
    const work = listed.state === TaskState.SUCCEEDED ? await findWork(calls, namespace, id) : { id, task: listed };
    const task = a2aTaskOf(work, includeArtifacts);
    const shown = task.status;
    if (!shown || (contextId && task.contextId !== contextId) || (status && shown.state !== status)) continue;
    if (!includeArtifacts && Buffer.byteLength(JSON.stringify(shown)) > MESSAGE_BYTES) shown.message = undefined;
    if (Date.parse(shown.timestamp ?? "") >= since) tasks.push(task);
  }
  return { tasks, nextPageToken: page.nextPageToken, pageSize, totalSize: tasks.length };
}
