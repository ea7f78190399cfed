import { randomUUID } from "node:crypto";
import { Message, Role } from "@a2a-js/sdk";
import type { JsonObject } from "@bufbuild/protobuf";
import { z } from "zod";
import { messageOf } from "../../sdk/agent/handler.js";
import { FinalError } from "../../sdk/work-errors.js";
import type { Ids } from "./a2a-ids.js";

const INPUT = z.strictObject({
  text: z.string().optional(),
  message: z.looseObject({ parts: z.array(z.looseObject({})).min(1) }).optional(),
  contextId: z.string().optional(),
  taskId: z.string().optional(),
});

function refuse(problem: string): FinalError {
  return new FinalError(`the input must be {"text": "…"} or {"message": {"parts": […]}}, but ${problem}`);
}

function parsed(input: JsonObject): Message {
  const { data, error } = INPUT.safeParse(input);
  if (!data) throw refuse(error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; "));
  const { text, message: given, ...stated } = data;
  if (text === undefined && given === undefined) throw refuse("it has neither");
  // The SDK would drop a file of A2A 0.3 without a word.
  const odd = given?.parts.findIndex((part) =>
    ["text", "raw", "url", "data"].every((key) => (part[key] ?? null) === null),
  );
  if (odd !== undefined && odd >= 0) throw refuse(`message.parts[${odd}] has no text, raw, url or data`);
  try {
    return Message.fromJSON({ ...(given ?? { parts: [{ text }] }), ...stated });
  } catch (error) {
    throw refuse(`its message cannot be read: ${messageOf(error)}`);
  }
}

/** The message for a task's input, and the context as its caller named it. */
export function messageFor(input: JsonObject, skill: string, ids: Ids): { message: Message; statedContext: string } {
  const given = parsed(input);
  const taskId = given.taskId && ids.open("task", given.taskId);
  if (taskId === undefined)
    throw new FinalError(
      "taskId is not one that this bridge gave to this principal; take it from an earlier output, or start anew if the bridge's key has changed",
    );
  // Behind the bridge may be another caproute, where these two would choose work that no rule here has allowed.
  const { requiredCapabilities: _, ...metadata } = given.metadata ?? {};
  const message = {
    ...given,
    // An agent may answer an id that it has seen with the earlier result.
    messageId: randomUUID(),
    role: Role.ROLE_USER,
    taskId,
    // A task has its context already, which the agent may have chosen itself.
    contextId:
      given.contextId && (taskId ? (ids.open("context", given.contextId) ?? "") : ids.context(given.contextId)),
    referenceTaskIds: given.referenceTaskIds.flatMap((id) => ids.open("task", id) ?? []),
    metadata: { ...metadata, skill },
  };
  return { message, statedContext: given.contextId };
}
