// From an A2A message to a Dispatch.
import { hash } from "node:crypto";
import type { Message, SendMessageRequest } from "@a2a-js/sdk";
import { PushNotificationNotSupportedError } from "@a2a-js/sdk/errors";
import { z } from "zod";
import { boundedText } from "../../api/fields.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { type Task, TaskService, TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { LocalCalls } from "../shared/local-calls.js";
import { inputOf } from "./input.js";
import { checkTakesReply, findWork, REPLY_LABEL, replyIdFor } from "./replies.js";
import { arrayOf, checked } from "./shapes.js";
import { namedSkill, onlySkill, type Target, targetOf } from "./skills.js";
import { contextOf, type Work } from "./task-view.js";

const { dispatch } = TaskService.method;

/** Lets a list find a context's tasks. */
export const CONTEXT_LABEL = "a2a.context";

/** The keys of `metadata` that are caproute's. The agent is given the others. */
const routing = z.object({
  skill: z.string().optional(),
  requiredCapabilities: arrayOf(z.string(), z.array(z.unknown()).min(1)).optional(),
  costs: z.record(z.string(), z.number()).optional(),
  parentLeaseId: z.string().optional(),
});
type Routing = z.infer<typeof routing>;

/** One call, from a known caller. */
export interface Sender {
  readonly calls: LocalCalls;
  readonly principal: string;
}

export async function noPushNotifications(): Promise<never> {
  throw new PushNotificationNotSupportedError("caproute calls no client; use SubscribeToTask, or GetTask");
}

/** A retry makes the same one, and another caller's message of the same id does not. */
function digestOf(messageId: string, principal: string): string {
  return hash("sha256", `${principal}\n${messageId}`, "hex").slice(0, 32);
}

async function targetFor(calls: LocalCalls, namespace: string, stated: Routing): Promise<Target> {
  const { skill, requiredCapabilities: others } = stated;
  if (skill === undefined) return others ? targetOf(calls, namespace, others) : onlySkill(calls, namespace);
  const { requirements, detail } = await namedSkill(calls, namespace, skill);
  return { requirements: [...requirements, ...(others ?? [])], detail };
}

async function start({ calls, principal }: Sender, namespace: string, message: Message, stated: Routing) {
  const { requirements, detail } = await targetFor(calls, namespace, stated);
  const contextId = message.contextId || digestOf(message.messageId, principal);
  const made = await calls.unary(dispatch, {
    namespace,
    requiredCapabilities: requirements,
    input: inputOf({ ...message, contextId }, detail),
    requestId: `a2a:${message.messageId}`,
    affinityKey: contextId,
    labels: { [CONTEXT_LABEL]: contextId },
    costs: stated.costs,
    parentLeaseId: stated.parentLeaseId,
  });
  const task = made.task as Task;
  if (stated.skill !== undefined && !detail && task.state === TaskState.UNROUTABLE)
    throw invalid("metadata.skill", `${quote(stated.skill)} is not on this caller's card: ${task.error}`);
  return { id: task.taskId, task };
}

async function reply({ calls, principal }: Sender, namespace: string, message: Message, stated: Routing) {
  const found = await findWork(calls, namespace, message.taskId);
  const contextId = contextOf(found);
  if (message.contextId && message.contextId !== contextId)
    throw invalid("message.contextId", `is not that of task ${found.id}; give ${quote(contextId)}, or none`);
  const digest = digestOf(message.messageId, principal);
  if (found.replies.includes(digest)) return found;
  checkTakesReply(found, principal);
  const { route, output = {}, selectedAgent } = found.task;
  const { requirements, detail } = await targetOf(calls, namespace, route?.requiredCapabilities ?? []);
  const agentsIds = Object.entries(output).filter(([key]) => key === "contextId" || key === "taskId");
  const made = await calls.unary(dispatch, {
    namespace,
    requiredCapabilities: requirements,
    input: { ...inputOf({ ...message, contextId }, detail), ...Object.fromEntries(agentsIds) },
    requestId: replyIdFor(found.task),
    affinityKey: contextId,
    preferredAgents: [selectedAgent],
    labels: { [CONTEXT_LABEL]: contextId, [REPLY_LABEL]: digest },
    costs: stated.costs ?? route?.costs,
    parentLeaseId: stated.parentLeaseId ?? route?.parentLeaseId,
  });
  return { id: found.id, task: made.task as Task };
}

/** Makes the message's task, or finds the one that it made before. An ended one comes with its output. */
export async function send(sender: Sender, request: SendMessageRequest): Promise<Work> {
  const { tenant, configuration } = request;
  const given = request.message as Message;
  if (configuration?.taskPushNotificationConfig) return noPushNotifications();
  if (given.messageId === "") throw invalid("message.messageId", "is empty; give each message an id of its own");
  boundedText(given.messageId, "message.messageId", 1_024);
  boundedText(given.contextId, "message.contextId", 255);
  const metadata = { ...request.metadata, ...given.metadata };
  const stated = checked(routing, metadata, "metadata");
  const others = Object.entries(metadata).filter(([key]) => !Object.hasOwn(routing.shape, key));
  const message = { ...given, metadata: others.length > 0 ? Object.fromEntries(others) : undefined };
  try {
    const work: Work = await (message.taskId ? reply : start)(sender, tenant, message, stated);
    return work.task.state === TaskState.SUCCEEDED ? await findWork(sender.calls, tenant, work.id) : work;
  } catch (error) {
    if (!(error instanceof Rejection) || error.reason !== "REQUEST_ID_REUSED") throw error;
    const problem = message.taskId
      ? "another message has just answered this task's question; get the task again"
      : `message.messageId ${quote(message.messageId)} first made a task of other content; use a new id for a new message`;
    throw new Rejection(error.reason, problem);
  }
}
