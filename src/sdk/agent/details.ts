import type { JsonObject } from "@bufbuild/protobuf";
import { takesObjects } from "../../core/capability/input-schema.js";
import { mayBeRounded } from "../../core/large-numbers.js";
import { invalidOption } from "../error.js";
import { payloadOf } from "../payload.js";
import { messageOf } from "./handler.js";
import { isStandardSchema, type StandardSchema } from "./standard-schema.js";

/** What a capability does and takes. With any of these, it is a tool on the server's `/mcp`. */
export interface DetailOptions {
  /** What it does and when to use it, for people and models. */
  readonly description?: string;
  /**
   * A Standard Schema, such as Zod's, types and validates the input, and describes it if it can give a JSON Schema.
   * A plain JSON Schema only describes it.
   */
  readonly inputSchema?: StandardSchema | object;
  /** Its name in its own spelling. Unset means the end of the pattern as it was written, if that has capitals. */
  readonly originalName?: string;
}

export interface Detail {
  readonly capability: string;
  readonly description?: string;
  readonly inputSchema?: JsonObject;
  readonly originalName?: string;
}

/** A copy that the server takes. It leaves out numbers such as the bounds of a 64-bit integer, which no input can hold. */
export function portableSchema(schema: unknown): JsonObject {
  const kept = (_key: string, value: unknown): unknown =>
    typeof value === "number" && mayBeRounded(value) ? undefined : value;
  const copy = payloadOf(JSON.parse(JSON.stringify(schema, kept) ?? "null"), "inputSchema");
  if (!takesObjects(copy))
    throw invalidOption("inputSchema", "is not that of an object, but a task's input always is one");
  return copy;
}

function jsonSchemaOf(pattern: string, schema: object, log: (message: string) => void): object {
  if (!isStandardSchema(schema)) return schema;
  try {
    return schema["~standard"].jsonSchema?.input({ target: "draft-2020-12" }) ?? { type: "object" };
  } catch (error) {
    log(`${pattern} is described as taking any object, since its schema has no JSON Schema: ${messageOf(error)}`);
    return { type: "object" };
  }
}

/** `written` is the pattern before it was lower-cased. */
export function detailOf(
  capability: string,
  written: string,
  options: DetailOptions,
  log: (message: string) => void,
): Detail | undefined {
  const { description, inputSchema: schema } = options;
  for (const key of ["description", "originalName"] as const)
    if (options[key] !== undefined && typeof options[key] !== "string") throw invalidOption(key, "is not text");
  if (!description && schema === undefined && !options.originalName) return undefined;
  const ending = written.trim().split(/[:/]/).at(-1) ?? "";
  const originalName = options.originalName ?? (ending === ending.toLowerCase() ? undefined : ending);
  const inputSchema = schema === undefined ? undefined : portableSchema(jsonSchemaOf(capability, schema, log));
  return { capability, ...payloadOf({ description, originalName }, "options"), inputSchema };
}
