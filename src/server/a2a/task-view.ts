// A task as an A2A client sees it.
import { createHash, type Hash } from "node:crypto";
import { Task as A2aTask, StreamResponse } from "@a2a-js/sdk";
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { type Task, TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { TaskUpdate } from "../shared/follow-task.js";
import { asksForInput, type Result, resultOf, saying, updateOf } from "./output.js";
import type { Artifact, Message } from "./shapes.js";

/** A stream remembers so many artifacts. Any others are sent again at its end. */
const MOST_REMEMBERED = 100;
const LONGEST_ID = 255;

const STATES: Readonly<Record<TaskState, string>> = {
  [TaskState.UNSPECIFIED]: "TASK_STATE_UNSPECIFIED",
  [TaskState.QUEUED]: "TASK_STATE_SUBMITTED",
  [TaskState.RUNNING]: "TASK_STATE_WORKING",
  [TaskState.SUCCEEDED]: "TASK_STATE_COMPLETED",
  [TaskState.FAILED]: "TASK_STATE_FAILED",
  [TaskState.CANCELLED]: "TASK_STATE_CANCELED",
  [TaskState.UNROUTABLE]: "TASK_STATE_REJECTED",
};

/** `id` is what the client knows the work by. After a reply to a question, `task` is the reply's, and has another. */
export interface Work {
  readonly id: string;
  readonly task: Task;
}

export function contextOf({ id, task }: Work): string {
  return task.route?.affinityKey || id;
}

export function stateOf({ state, output }: Task): string {
  return asksForInput(output) ? "TASK_STATE_INPUT_REQUIRED" : STATES[state];
}

function idsOf(work: Work): { taskId: string; contextId: string } {
  return { taskId: work.id, contextId: contextOf(work) };
}

function fromAgent(message: Message | undefined, work: Work, messageId: string): object | undefined {
  // The ids that a bridged agent gave mean nothing to this client.
  return message && { messageId, ...message, ...idsOf(work), role: "ROLE_AGENT", referenceTaskIds: [] };
}

function statusOf(work: Work, { message }: Result): object {
  const { task } = work;
  const state = stateOf(task);
  const reason = task.state === TaskState.QUEUED ? task.routingReason : task.error;
  const attempt = task.attempts.at(-1);
  const since = task.endTime ?? attempt?.endTime ?? attempt?.startTime ?? task.createTime;
  return {
    state,
    message: fromAgent(message ?? saying(reason), work, `${task.taskId}.${task.attempts.length}.${task.state}`),
    timestamp: since && timestampDate(since).toISOString(),
  };
}

function metadataOf({ taskId, selectedAgent, routingReason }: Task): object {
  return { caproute: { taskId, selectedAgent, routingReason } };
}

export function a2aTaskOf(work: Work, withArtifacts = true): A2aTask {
  const result = resultOf(work.task.output);
  return A2aTask.fromJSON({
    id: work.id,
    contextId: contextOf(work),
    status: statusOf(work, result),
    artifacts: withArtifacts ? result.artifacts : [],
    metadata: metadataOf(work.task),
  });
}

/** It is the same however the text was cut into parts. */
function hashOf({ parts }: Artifact, before = createHash("sha256")): Hash {
  return parts.reduce(
    (hash, { text, raw, url, data }) => hash.update(text ?? raw ?? url ?? JSON.stringify(data)),
    before,
  );
}

/** What follows the task in a stream. `updates` begin at the task's own beginning, so artifacts come whole. */
export async function* streamOf(work: Work, updates: AsyncIterable<TaskUpdate>): AsyncGenerator<StreamResponse, void> {
  const ids = idsOf(work);
  // Attempts that had failed before the stream began are passed over.
  const firstAttempt = work.task.attempts.length + Number(work.task.state === TaskState.QUEUED);
  const sent = new Map<string, Hash>();
  let { state } = work.task;
  const artifactUpdate = (update: object) => StreamResponse.fromJSON({ artifactUpdate: { ...update, ...ids } });
  const statusUpdate = (update: object) => StreamResponse.fromJSON({ statusUpdate: { ...update, ...ids } });

  for await (const { event, task, attempt, cursor } of updates) {
    if (task && (task.endTime || (attempt >= firstAttempt && task.state !== state))) {
      const result = resultOf(task.output);
      for (const artifact of result.artifacts)
        if (sent.get(artifact.artifactId)?.copy().digest("hex") !== hashOf(artifact).digest("hex"))
          yield artifactUpdate({ artifact, lastChunk: true });
      yield statusUpdate({ status: statusOf({ id: work.id, task }, result), metadata: metadataOf(task) });
      ({ state } = task);
    }
    if (task) sent.clear();
    if (!event || attempt < firstAttempt) continue;
    const update = updateOf(event);
    if ("artifact" in update) {
      const { artifactId: id } = update.artifact;
      if (sent.has(id) || (sent.size < MOST_REMEMBERED && id.length <= LONGEST_ID))
        sent.set(id, hashOf(update.artifact, update.append ? sent.get(id) : undefined));
      yield artifactUpdate(update);
    } else {
      // Whatever state the event names: only the task's own end may end the stream.
      const message = fromAgent(update.message, work, cursor);
      yield statusUpdate({ status: { state: STATES[TaskState.RUNNING], message } });
    }
  }
}
