import { type DescMessage, fromBinary, fromJsonString, type Message } from "@bufbuild/protobuf";
import { TOO_LARGE } from "../../core/large-numbers.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { PROTO_KEY } from "../../sdk/payload.js";
import { faultInMessage } from "./json-fault.js";
import { excessOf } from "./object-count.js";
import { losesKey, recursionLimitOf, roundedInteger } from "./struct.js";

/** A request, or why its bytes are none. As a value, the refusal takes the same way out as any other. */
export type Decoded = Message | Rejection;

/** Finding the field at fault decodes each part again. A larger request gets the decoder's own message. */
const MOST_BYTES_SEARCHED = 128 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function tooLarge(size: number, maxBytes: number): Rejection {
  return new Rejection(
    "MESSAGE_TOO_LARGE",
    `the request has ${size} bytes, and the limit is ${maxBytes}; send less in one call, or raise --message-bytes`,
    { limit: String(maxBytes) },
  );
}

function faultInText(schema: DescMessage, bytes: Uint8Array, limits: Limits): Rejection | undefined {
  try {
    return faultInMessage(schema, JSON.parse(utf8.decode(bytes)), recursionLimitOf(limits));
  } catch {
    // It is not even JSON, which the decoder's own message says.
    return undefined;
  }
}

export function decode(schema: DescMessage, bytes: Uint8Array, format: "binary" | "JSON", limits: Limits): Decoded {
  if (bytes.length > limits.messageBytes) return tooLarge(bytes.length, limits.messageBytes);
  try {
    const json = format === "JSON" ? utf8.decode(bytes) : undefined;
    const excess = excessOf(schema, json ?? bytes, limits);
    if (excess) return excess;
    // Nothing reads an unknown field, and each would be kept as a hundred times its size.
    const options = { recursionLimit: recursionLimitOf(limits), readUnknownFields: false };
    const request = json === undefined ? fromBinary(schema, bytes, options) : fromJsonString(schema, json, options);
    const rounded = json && roundedInteger(json);
    if (rounded) return invalid(rounded.slice(0, 200), TOO_LARGE);
    if (losesKey(schema, bytes, format)) return invalid("request", PROTO_KEY);
    return request;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    if (cause.includes("maximum recursion depth"))
      return invalid("request", `is nested over ${limits.jsonDepth} deep; flatten it`);
    const fault =
      format === "JSON" && bytes.length <= MOST_BYTES_SEARCHED ? faultInText(schema, bytes, limits) : undefined;
    return fault ?? new Rejection("MALFORMED_REQUEST", `the request is not a valid ${format} ${schema.name}: ${cause}`);
  }
}
