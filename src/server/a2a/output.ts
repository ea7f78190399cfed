// From what an agent emits and returns to A2A 1.0 JSON. Whatever has no known shape becomes a data part, so nothing is lost.
import type { JsonObject } from "@bufbuild/protobuf";
import { z } from "zod";
import { type Artifact, arrayOf, artifact, type Message, message, type Part } from "./shapes.js";

const mimeType = z.string().optional();
const mcpContent = z.union([
  z.object({ type: z.literal("text"), text: z.string() }).transform(({ text }): Part => ({ text })),
  z
    .object({ type: z.enum(["image", "audio"]), data: z.string(), mimeType })
    .transform((media): Part => ({ raw: media.data, mediaType: media.mimeType })),
  z
    .object({ type: z.literal("resource_link"), uri: z.string(), name: z.string().optional(), mimeType })
    .transform((link): Part => ({ url: link.uri, filename: link.name, mediaType: link.mimeType })),
  z
    .object({
      resource: z.object({ uri: z.string(), text: z.string().optional(), blob: z.string().optional(), mimeType }),
    })
    .transform(
      ({ resource: { uri, text, blob = "", mimeType: mediaType } }): Part => ({
        ...(text === undefined ? { raw: blob } : { text }),
        mediaType,
        metadata: { uri },
      }),
    ),
  z.looseObject({ type: z.string() }).transform((data): Part => ({ data })),
]);
const mcpResult = z.strictObject({
  content: arrayOf(mcpContent),
  structuredContent: z.unknown().optional(),
  isError: z.literal(false).optional(),
  _meta: z.unknown().optional(),
});
const mcpProgress = z.strictObject({ progress: z.number(), total: z.number().optional(), message: z.string() });

const text = z.string().optional();
const a2aOutput = z.strictObject({
  text,
  artifacts: arrayOf(artifact).default([]),
  message: message.optional(),
  state: z.literal("input-required").optional(),
  contextId: text,
  taskId: text,
  agent: text,
});
const statusEvent = z.strictObject({ text, status: z.looseObject({ state: text, message: message.optional() }) });
const artifactEvent = z.strictObject({
  text,
  artifact,
  append: z.boolean().optional(),
  lastChunk: z.boolean().optional(),
});

type ArtifactUpdate = Omit<z.infer<typeof artifactEvent>, "text">;

/** What a task that succeeded has to show. `message` goes with its status. */
export interface Result {
  readonly artifacts: Artifact[];
  readonly message?: Message | undefined;
}

export function saying(words: string | undefined): Message | undefined {
  return words ? { parts: [{ text: words }] } : undefined;
}

function partsOf(value: JsonObject, words = value.text): Part[] {
  const parts: Part[] = typeof words === "string" ? [{ text: words }] : [];
  const isAllSaid = Object.keys(value).length === parts.length;
  return isAllSaid ? parts : [...parts, { data: value, mediaType: "application/json" }];
}

function asResult(parts: Part[] = []): Artifact[] {
  return parts.length > 0 ? [{ artifactId: "output", parts }] : [];
}

export function asksForInput(output: JsonObject | undefined): boolean {
  return output?.state === "input-required";
}

export function resultOf(output: JsonObject = {}): Result {
  const asks = asksForInput(output);
  const bridged = asks || "artifacts" in output ? a2aOutput.safeParse(output).data : undefined;
  if (bridged) {
    const last = bridged.message?.parts.length ? bridged.message : undefined;
    if (asks) return { artifacts: bridged.artifacts, message: last ?? saying(bridged.text) };
    // Clients look for a result among the artifacts, also if the agent gave it as a message.
    const artifacts =
      bridged.artifacts.length > 0 ? bridged.artifacts : asResult((last ?? saying(bridged.text))?.parts);
    return { artifacts, message: last };
  }
  if (asks) return { artifacts: [], message: { parts: partsOf(output) } };
  const tool = mcpResult.safeParse(output).data;
  if (!tool) return { artifacts: asResult(partsOf(output)) };
  const data = tool.structuredContent ?? undefined;
  return { artifacts: asResult(data === undefined ? tool.content : [...tool.content, { data }]) };
}

/** An event is a piece of an artifact, or else news of work in progress. */
export function updateOf(event: JsonObject): ArtifactUpdate | { message: Message | undefined } {
  const piece = "artifact" in event ? artifactEvent.safeParse(event).data : undefined;
  if (piece) return piece;
  const news = "status" in event ? statusEvent.safeParse(event).data : undefined;
  if (news?.status.state?.startsWith("TASK_STATE_")) return { message: news.status.message ?? saying(news.text) };
  const parts = partsOf(event, "progress" in event ? mcpProgress.safeParse(event).data?.message : undefined);
  return { message: parts.length > 0 ? { parts } : undefined };
}
