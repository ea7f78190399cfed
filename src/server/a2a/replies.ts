// A task that asks for input has ended, so a reply is a new task. A2A wants both under one id. The reply's request id is
// made from the id of the task that asked, so any replica finds it, and a question gets only one.
import { UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { type Task, TaskService } from "../../gen/caproute/v1/task_pb.js";
import type { LocalCalls } from "../shared/local-calls.js";
import { asksForInput } from "./output.js";
import type { Work } from "./task-view.js";

const { getTask, listTasks } = TaskService.method;

/** Each costs every later call two reads. */
const MOST_REPLIES = 50;
/** Marks a reply, with a digest of its messageId. */
export const REPLY_LABEL = "a2a.reply";

interface Found extends Work {
  /** The digests of the replies so far. */
  readonly replies: readonly string[];
}

export function replyIdFor(question: Task): string {
  return `a2a-reply:${question.taskId}`;
}

/** The newest task of those that go by an id, with its output. */
export async function findWork(calls: LocalCalls, namespace: string, id: string): Promise<Found> {
  const read = async (taskId: string) => (await calls.unary(getTask, { namespace, taskId })).task as Task;
  const replies: string[] = [];
  let task = await read(id);
  while (asksForInput(task.output) && replies.length < MOST_REPLIES) {
    const { owner } = task;
    const { tasks } = await calls.unary(listTasks, { namespace, requestId: replyIdFor(task) });
    // An admin is also shown what others have sent under that request id.
    const reply = tasks.find((each) => each.owner === owner);
    if (!reply) break;
    replies.push(reply.labels[REPLY_LABEL] ?? "");
    task = await read(reply.taskId);
  }
  return { id, task, replies };
}

export function checkTakesReply({ id, task, replies }: Found, principal: string): void {
  const refuse = (problem: string) =>
    new UnsupportedOperationError(`task ${id} ${problem}; leave out taskId to start a new task`);
  if (!asksForInput(task.output)) throw refuse(task.endTime ? "has ended" : "has not asked for input");
  if (task.owner !== principal) throw refuse("takes a reply only from the caller that started it");
  if (replies.length >= MOST_REPLIES) throw refuse(`has had ${MOST_REPLIES} replies, which is the limit`);
}
