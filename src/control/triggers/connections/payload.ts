import type { JsonObject } from "@bufbuild/protobuf";
import { mayBeRounded } from "../../../core/large-numbers.js";
import { Rejection } from "../../../core/rejection.js";
import { countJson } from "../../../files/json-objects.js";

/** 25 MiB of `{},` would take over 500 MB once parsed. A real event has dozens of bytes for each object. */
const MOST_OBJECTS = 1_000_000;

/** It may also be found inside a string. No number of fewer digits, and without an exponent, is beyond 2^53. */
// Written as `\d{16,}`, it overflows the stack on millions of digits.
const LARGE_NUMBER = /(?<=[:,[\s])-?(?:\d{16}\d*(?:\.\d+)?|\d+(?:\.\d+)?[eE][+-]?\d+)(?=[,}\]\s])/;
const ESCAPE_QUOTE_OR_LARGE_NUMBER = new RegExp(String.raw`\\.|"|${LARGE_NUMBER.source}`, "g");

function isUnsafe(token: string): boolean {
  const value = Number(token);
  return /[.eE]/.test(token) ? mayBeRounded(value) || Math.abs(value) === Infinity : !Number.isSafeInteger(value);
}

/** Valid JSON, with quotes around each number that a double could round. Node 20 shows a reviver no source text. */
function quoteUnsafeNumbers(json: string): string {
  let quoted = "";
  let copied = 0;
  let inString = false;
  for (const { 0: token, index } of json.matchAll(ESCAPE_QUOTE_OR_LARGE_NUMBER)) {
    if (token === '"') inString = !inString;
    else if (!inString && isUnsafe(token)) {
      quoted += `${json.slice(copied, index)}"${token}"`;
      copied = index + token.length;
    }
  }
  return quoted + json.slice(copied);
}

function parseObject(text: string): JsonObject {
  let cause = "it is another kind of value";
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as JsonObject;
  } catch (error) {
    cause = (error as SyntaxError).message;
  }
  throw new Rejection("MALFORMED_REQUEST", `the payload is not a JSON object: ${cause}`);
}

/** An event's JSON. A task's input holds numbers as doubles, so an integer too large for one becomes its digits as text. */
export function parsePayload(text: string): JsonObject {
  if (text.length > MOST_OBJECTS && countJson(text).objects > MOST_OBJECTS)
    throw new Rejection(
      "MESSAGE_TOO_LARGE",
      `the payload holds more than ${MOST_OBJECTS} objects and arrays; send less`,
      {
        limit: String(MOST_OBJECTS),
      },
    );
  const payload = parseObject(text);
  return LARGE_NUMBER.test(text) ? parseObject(quoteUnsafeNumbers(text)) : payload;
}
