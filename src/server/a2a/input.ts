// From an A2A message to a task's input.
import { Message, type Part } from "@a2a-js/sdk";
import { ContentTypeNotSupportedError } from "@a2a-js/sdk/errors";
import type { JsonObject } from "@bufbuild/protobuf";
import type { CapabilityDetail } from "../../gen/caproute/v1/agent_pb.js";
import { takesMessages } from "./skills.js";

function hasKeys(metadata: object | undefined): boolean {
  return Object.keys(metadata ?? {}).length > 0;
}

/** Whether its text is all that there is to it. */
function isPlain({ parts: [part, ...others], metadata, extensions, referenceTaskIds }: Message): boolean {
  if (part?.content?.$case !== "text" || !["", "text/plain"].includes(part.mediaType)) return false;
  const hasMore = others.length + extensions.length + referenceTaskIds.length > 0;
  return !(hasMore || part.filename || hasKeys(part.metadata) || hasKeys(metadata));
}

/** The one object that a message holds beside any text, or undefined if it holds only text. */
function argumentsIn(parts: readonly Part[], capability: string): JsonObject | undefined {
  const [first, ...others] = parts.filter(({ content }) => content?.$case !== "text");
  if (!first) return undefined;
  const data: unknown = first.content?.$case === "data" && first.content.value;
  if (others.length === 0 && typeof data === "object" && !Array.isArray(data)) return data as JsonObject;
  throw new ContentTypeNotSupportedError(`${capability} has an input schema; send one data part that holds an object`);
}

export function inputOf(message: Message, detail: CapabilityDetail | undefined): JsonObject {
  const text = message.parts.flatMap(({ content }) => (content?.$case === "text" ? content.value : [])).join("\n");
  const whole = isPlain(message) ? undefined : { message: Message.toJSON(message) as JsonObject };
  if (takesMessages(detail)) return { ...(whole ?? { text }), contextId: message.contextId };
  return (detail?.inputSchema && argumentsIn(message.parts, detail.capability)) ?? { text, ...whole };
}
