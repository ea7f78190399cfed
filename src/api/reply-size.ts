import { create, type DescMessage, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Limits } from "../core/limits.js";
import { Rejection } from "../core/rejection.js";
import { countOf } from "../core/words.js";
import { encodedSizeAtMost } from "./encoded-size.js";

/** What gRPC clients accept unless they are told otherwise. */
const STOCK_BYTES = 4 * 1024 * 1024;
/** A task's reply holds two payloads, and a list of digits is 5.5 times as large in protobuf as in JSON. */
const PAYLOADS_A_REPLY = 16;
/** What a resource leaves free in a reply, for what a page or a later state adds to it. */
const SPARE_BYTES = 16 * 1024;
const MOST_WARNINGS = 1_000;
const WARNING_BYTES = 512 * 1024;
/** The tag and the length before a list's entry. */
const ENTRY_BYTES = 7;

/** An operator who lets larger requests or payloads in has clients that accept larger replies. */
export function replyBytesOf({ messageBytes, payloadBytes }: Limits): number {
  return Math.max(STOCK_BYTES, messageBytes, PAYLOADS_A_REPLY * payloadBytes);
}

export function replyTooLarge(most: number, remedy: string): Rejection {
  const message = `the reply would be over the limit of ${most} bytes; ${remedy}, or raise --message-bytes`;
  return new Rejection("REPLY_TOO_LARGE", message, { limit: String(most) });
}

/** Only a message that the estimate cannot clear is encoded. */
function fits(schema: DescMessage, message: object, most: number): boolean {
  if (encodedSizeAtMost(schema, message) <= most) return true;
  return toBinary(schema, create(schema, message as MessageInitShape<DescMessage>)).length <= most;
}

export function textBytes(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + ENTRY_BYTES + Buffer.byteLength(text), 0);
}

/** The first warnings, and then how many more there are. */
export function fewWarnings(warnings: readonly string[], room = WARNING_BYTES): string[] {
  let bytes = 0;
  const cut = warnings.findIndex((warning, at) => {
    bytes += textBytes([warning]);
    return at === MOST_WARNINGS || bytes > room;
  });
  return cut < 0 ? [...warnings] : [...warnings.slice(0, cut), `and ${countOf(warnings.length - cut, "more warning")}`];
}

/** For a write to call in its turn, on the part of its reply that cannot be cut. The refusal undoes the write. */
export function checkFits<Message extends object>(
  schema: DescMessage,
  message: Message,
  limits: Limits,
  remedy: string,
): Message {
  const most = replyBytesOf(limits);
  if (fits(schema, message, most - SPARE_BYTES)) return message;
  throw replyTooLarge(most, `nothing was changed, so ${remedy}`);
}

/** The last guard, which every reply passes. Warnings give way first. */
export function guarded(schema: DescMessage, reply: { readonly warnings?: string[] }, most: number): object {
  if (encodedSizeAtMost(schema, reply) <= most) return reply;
  const room = reply.warnings && most - SPARE_BYTES - encodedSizeAtMost(schema, { ...reply, warnings: [] });
  const cut = reply.warnings ? { ...reply, warnings: fewWarnings(reply.warnings, room) } : reply;
  if (fits(schema, cut, most)) return cut;
  throw replyTooLarge(most, "ask for less");
}
