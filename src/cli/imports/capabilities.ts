// What an MCP tool and an A2A skill are as capabilities. Imports and bridges share it, so they give the same names.
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { canonical } from "../../core/capability/normalise.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { countOf, quote } from "../../core/words.js";
import { type Detail, portableSchema } from "../../sdk/agent/details.js";
import { UNSTORABLE } from "../../sdk/payload.js";
import { messageOf } from "../shared/failure.js";

export const SKILL_PREFIX = "skill:";

/** A bridge's input. It requires neither key, since some models' APIs refuse a choice at the top of a schema. */
const SKILL_INPUT: JsonObject = {
  type: "object",
  properties: {
    text: { type: "string", description: "What to ask of the agent." },
    message: { type: "object", description: "A whole A2A message, in place of text." },
    contextId: { type: "string", description: "To go on with a conversation: that of its last output." },
    taskId: { type: "string", description: "To answer an output whose state is input-required: that output's." },
  },
};

/** All but `capability` are also the options of the agent SDK's `capability()`. */
export interface Described extends Detail {
  readonly originalName: string;
}

type Warn = (message: string) => void;

/** An outside server may send anything in place of text. */
function prose(value: unknown): string {
  return typeof value === "string" ? value.replace(UNSTORABLE, "\ufffd") : "";
}

function depthOf(value: JsonValue): number {
  if (typeof value !== "object" || value === null) return 0;
  return 1 + Object.values(value).reduce<number>((most, inner) => Math.max(most, depthOf(inner)), 0);
}

/** A schema that the server would refuse is left out, so that it does not take the other tools with it. */
function schemaOf(name: string, given: unknown, warn: Warn): JsonObject | undefined {
  if (given === undefined || given === null) return undefined;
  try {
    const schema = portableSchema(given);
    if (depthOf(schema) <= DEFAULT_LIMITS.jsonDepth) return schema;
    throw new Error(`inputSchema is nested over ${DEFAULT_LIMITS.jsonDepth} deep`);
  } catch (error) {
    warn(`tool ${quote(name)} is described without its schema: ${messageOf(error)}`);
    return undefined;
  }
}

function capabilityOf(prefix: string, noun: string, name: string): string {
  if (name.trim() === "") throw new Error(`a ${noun} has no name`);
  if (name.includes("*"))
    throw new Error(`${noun} "${name.trim()}" holds *, which would match other ${noun}s too; rename or remove it`);
  return prefix + canonical(name);
}

/** `tool:github/` for `--prefix github`. */
export function toolPrefix(written: string): string {
  const name = canonical(written).replace(/^tool:|\/$/g, "");
  if (name === "" || name.includes("*"))
    throw new Error(`--prefix "${written}" must be a name without *, such as github`);
  return `tool:${name}/`;
}

/** `prefix` is from `toolPrefix`. Throws if the name is empty or holds a `*`. */
export function toolCapability(
  prefix: string,
  {
    name,
    title,
    description,
    inputSchema,
  }: { name: string; title?: unknown; description?: unknown; inputSchema?: unknown },
  warn: Warn,
): Described {
  return {
    capability: capabilityOf(prefix, "tool", name),
    description: prose(description) || prose(title),
    inputSchema: schemaOf(name, inputSchema, warn),
    originalName: name,
  };
}

/** Throws if the id is empty or holds a `*`. */
export function skillCapability({
  id,
  name,
  description,
}: {
  id: string;
  name?: unknown;
  description?: unknown;
}): Described {
  return {
    capability: capabilityOf(SKILL_PREFIX, "skill", id),
    description: prose(description) || prose(name),
    inputSchema: SKILL_INPUT,
    originalName: id,
  };
}

/** What to say when `later` is left out, since `first` has its capability. */
export function collisionWords(first: Described, later: Described): string {
  const both = `both are ${first.capability}`;
  if (first.originalName === later.originalName) return both;
  return `${both}, which stands for ${quote(first.originalName)}, so ${quote(later.originalName)} cannot be called; rename one`;
}

export function bytesOfDetail({ capability, description = "", inputSchema, originalName = "" }: Detail): number {
  return Buffer.byteLength(capability + description + originalName + (inputSchema ? JSON.stringify(inputSchema) : ""));
}

/** Keeps only the names of those that one agent has no room to describe, under the default limit. */
export function withinLimit(all: readonly Described[], warn: Warn, takenBytes = 0): Described[] {
  const bare = ({ capability, originalName }: Described): Described => ({ capability, originalName });
  let room = all.reduce(
    (left, one) => left - bytesOfDetail(bare(one)),
    DEFAULT_LIMITS.detailBytesPerAgent - takenBytes,
  );
  const cut: string[] = [];
  const fitted = all.map((one) => {
    const more = bytesOfDetail(one) - bytesOfDetail(bare(one));
    if (more > 0 && more > room) cut.push(one.capability);
    else room -= more;
    return cut.at(-1) === one.capability ? bare(one) : one;
  });
  if (cut.length > 0)
    warn(
      `one agent has no room to describe them all, so ${countOf(cut.length, "capability keeps", "capabilities keep")} only a name, such as ${cut[0]}`,
    );
  return fitted;
}
