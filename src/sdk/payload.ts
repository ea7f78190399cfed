import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { mayBeRounded, TOO_LARGE } from "../core/large-numbers.js";
import { invalidOption } from "./error.js";

const MOST_DEPTH = 64;

/** With the `u` flag, a surrogate matches only where it stands alone. */
export const UNSTORABLE = /[\0\p{Surrogate}]/gu;

/** Protobuf's libraries drop that key without a word, so the server could not refuse it. */
export const PROTO_KEY =
  'holds the key "__proto__", which JavaScript cannot carry; rename it, or send that part as text';

function isPlain(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  return Object.prototype.toString.call(value) === "[object Object]";
}

function kindOf(value: unknown): string {
  if (value === undefined || value === null || typeof value === "number") return String(value);
  return `of type ${typeof value === "object" ? Object.prototype.toString.call(value).slice(8, -1) : typeof value}`;
}

function asJson(value: unknown): unknown {
  const converts = typeof value === "object" && value !== null && "toJSON" in value;
  return converts && typeof value.toJSON === "function" ? value.toJSON() : value;
}

/** Copies a task's input or output as `JSON.stringify` would, but refuses what that would garble or the server refuse. */
export function payloadOf(given: unknown, field: string): JsonObject {
  function text(value: string, path: string): string {
    if (value.search(UNSTORABLE) < 0) return value;
    throw invalidOption(path, "holds a NUL or a lone surrogate, which cannot be stored; remove it");
  }

  function members(value: object, path: string, depth: number): JsonObject {
    if (Object.hasOwn(value, "__proto__")) throw invalidOption(path, PROTO_KEY);
    const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(entries.map(([key, inner]) => [text(key, path), copy(inner, `${path}.${key}`, depth)]));
  }

  function copy(original: unknown, path: string, depth: number): JsonValue {
    const value = asJson(original);
    if (typeof value === "string") return text(value, path);
    if (value === null || typeof value === "boolean") return value;
    if ((typeof value === "number" || typeof value === "bigint") && mayBeRounded(Number(value)))
      throw invalidOption(path, TOO_LARGE);
    if (typeof value === "number" && Number.isFinite(value)) return value;
    if (!Array.isArray(value) && !isPlain(value))
      throw invalidOption(path, `is ${kindOf(value)}, which JSON cannot hold; convert it`);
    if (depth === MOST_DEPTH) throw invalidOption(field, `is circular or nested over ${MOST_DEPTH} deep; flatten it`);
    if (!Array.isArray(value)) return members(value, path, depth + 1);
    return Array.from(value, (item, at) => copy(item ?? null, `${path}[${at}]`, depth + 1));
  }

  const root = asJson(given);
  if (!isPlain(root)) throw invalidOption(field, `is ${kindOf(root)}; give a JSON object, or {} for nothing`);
  return members(root, field, 1);
}

/** The same for what an agent sends, with its size as JSON. */
export function boundedPayloadOf(
  given: unknown,
  field: string,
  maxBytes: number,
): { value: JsonObject; bytes: number } {
  const value = payloadOf(given, field);
  const bytes = Buffer.byteLength(JSON.stringify(value));
  if (bytes <= maxBytes) return { value, bytes };
  throw invalidOption(
    field,
    `is ${bytes} bytes as JSON, over the limit of ${maxBytes}; store it elsewhere and ${field === "output" ? "return" : "send"} its address`,
  );
}
