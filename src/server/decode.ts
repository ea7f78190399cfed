import { type DescMessage, fromBinary, fromJsonString, type Message } from "@bufbuild/protobuf";
import { Rejection } from "../core/rejection.js";

/** A request, or why its bytes are none. As a value, the refusal takes the same way out as any other. */
export type Decoded = Message | Rejection;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function tooLarge(size: number, maxBytes: number): Rejection {
  return new Rejection(
    "MESSAGE_TOO_LARGE",
    `the request has ${size} bytes, and the limit is ${maxBytes}; send less in one call, or raise --message-bytes`,
    { limit: String(maxBytes) },
  );
}

export function decode(schema: DescMessage, bytes: Uint8Array, format: "binary" | "JSON"): Decoded {
  try {
    return format === "binary" ? fromBinary(schema, bytes) : fromJsonString(schema, utf8.decode(bytes));
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    return new Rejection("MALFORMED_REQUEST", `the request is not a valid ${format} ${schema.name}: ${cause}`);
  }
}
