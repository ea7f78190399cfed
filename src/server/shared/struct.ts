// Where protobuf-es's reading of a google.protobuf.Struct falls short of JSON.
import type { DescMessage } from "@bufbuild/protobuf";
import { StructSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import { mayBeRounded } from "../../core/large-numbers.js";
import type { Limits } from "../../core/limits.js";
import { findLargeNumber } from "../../files/json-numbers.js";

/** A map entry's key, and the tag of the value that follows it. */
const BINARY_PROTO_KEY = Buffer.from("\x0a\x09__proto__\x12");

/** A stored trigger may be this deep, and a fleet file has to repeat it. */
const STORED_DEPTH = 64;

/** A level of JSON is two messages. The rest is room for what holds the payload, so that its own check names the field. */
export function recursionLimitOf({ jsonDepth }: Limits): number {
  return 2 * Math.max(jsonDepth, STORED_DEPTH) + 20;
}

const PAYLOADS: readonly string[] = [StructSchema.typeName, ValueSchema.typeName];
const holders = new WeakMap<DescMessage, boolean>();

/** At any depth, as in a schedule's input or a mapping's literal. */
function holdsPayload(schema: DescMessage): boolean {
  let holds = holders.get(schema);
  if (holds === undefined) {
    const reached = new Set([schema]);
    for (const { fields } of reached) for (const { message } of fields) if (message) reached.add(message);
    holds = [...reached].some(({ typeName }) => PAYLOADS.includes(typeName));
    holders.set(schema, holds);
  }
  return holds;
}

/** Whether a request with a payload has the key `__proto__`, which decoding drops without a word. */
export function losesKey(schema: DescMessage, bytes: Uint8Array, format: "binary" | "JSON"): boolean {
  if (!holdsPayload(schema)) return false;
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (format === "binary") return buffer.includes(BINARY_PROTO_KEY);
  if (!buffer.includes("__proto__") && !buffer.includes("\\u00")) return false;
  let found = false;
  JSON.parse(new TextDecoder().decode(bytes), (key, value: unknown) => {
    found ||= key === "__proto__";
    return value;
  });
  return found;
}

/** The path to an integer beyond 64 bits that decoding has rounded. Only the text tells it from a float such as 1e300. */
export function roundedInteger(json: string): string | undefined {
  if (!/\d{20}/.test(json)) return undefined;
  // The smaller ones are refused later, alike for every protocol.
  return findLargeNumber(json, (value) => !mayBeRounded(value))?.replace(/^\./, "");
}
