// The text of a fleet file's commit can be tens of megabytes, which take too long to make, or to encode, with no pause.
import type { Sliced } from "../../core/slices.js";

const ROWS_AT_ONCE = 500;

/** A string, or the parts of one that is too long to be joined. */
export type LongText = string | readonly string[];

export function concat(texts: readonly LongText[], separator = ""): LongText {
  // `join` would copy the text again at each level of nesting.
  if (texts.every((text) => typeof text === "string"))
    return texts.reduce((all, text, at) => (at > 0 ? all + separator + text : text), "");
  return texts.flatMap((text, at) => (at > 0 ? [separator].concat(text) : text));
}

export function* jsonOf(rows: readonly object[]): Sliced<LongText> {
  if (rows.length <= ROWS_AT_ONCE) return JSON.stringify(rows);
  const parts: string[] = [];
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    parts.push(at > 0 ? "," : "[", JSON.stringify(rows.slice(at, at + ROWS_AT_ONCE)).slice(1, -1));
    yield;
  }
  return [...parts, "]"];
}

/** pg sends a buffer in its type's binary form, which for these two is UTF-8. That of jsonb begins with a version. */
export function* parameterOf(text: LongText, type: "text" | "jsonb"): Sliced<string | Buffer> {
  if (typeof text === "string") return text;
  const buffers = type === "jsonb" ? [Buffer.of(1)] : [];
  for (const part of text) {
    buffers.push(Buffer.from(part));
    yield;
  }
  return Buffer.concat(buffers);
}
