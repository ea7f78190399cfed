import { type DescEnum, type JsonValue, ScalarType } from "@bufbuild/protobuf";
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { faultAt, type Place } from "../../files/place.js";
import { spellingHint } from "../../files/spelling.js";
import { described, type Tree, textOf } from "../../files/tree.js";
import { DURATION_FORM, readDuration } from "../../sdk/duration.js";
import { UNSTORABLE } from "../../sdk/payload.js";
import { enumWords, readEnum } from "../shared/enums.js";
import { readTime } from "../shared/time.js";

export function mismatch(tree: Tree, path: string, expected: string): Error {
  return faultAt(tree.place, `${path} must be ${expected}, but is ${described(tree)}`);
}

export function storable(text: string, place: Place): string {
  if (text.search(UNSTORABLE) < 0) return text;
  throw faultAt(place, "holds a NUL or a lone surrogate, which cannot be stored; remove it");
}

function toText(tree: Tree, path: string): string {
  const text = textOf(tree);
  if (text !== undefined) return storable(text, tree.place);
  const error = mismatch(tree, path, "text");
  if (tree.kind === "mapping") error.message += "; leave out the space after a colon, or put the text in quotes";
  throw error;
}

function toBoolean(tree: Tree, path: string): boolean {
  const text = textOf(tree)?.trim() ?? "";
  if (/^(true|yes|y|on|1)$/i.test(text)) return true;
  if (/^(false|no|n|off|0)$/i.test(text)) return false;
  throw mismatch(tree, path, "true or false");
}

function toNumber(tree: Tree, path: string, whole: boolean): number {
  const text =
    textOf(tree)
      ?.trim()
      .replace(/(?<=\d)_(?=\d)/g, "") ?? "";
  const value = text === "" ? Number.NaN : Number(text);
  // 1.000 is one to some writers and a thousand to others.
  if (whole && (!Number.isSafeInteger(value) || /\.\d{3}$/.test(text))) {
    throw mismatch(tree, path, "a whole number without separators");
  }
  if (/^[1-9]\d{0,2}\.\d\d0$/.test(text))
    throw mismatch(tree, path, "a number without separators or a last zero after its point");
  if (!Number.isFinite(value)) throw mismatch(tree, path, "a number");
  return value;
}

/** The field's type decides what a scalar means, not its looks: `name: no` is text and `capacity: "4"` a number. */
export function toScalar(type: ScalarType, tree: Tree, path: string): JsonValue {
  if (type === ScalarType.STRING || type === ScalarType.BYTES) return toText(tree, path);
  if (type === ScalarType.BOOL) return toBoolean(tree, path);
  const value = toNumber(tree, path, type !== ScalarType.DOUBLE && type !== ScalarType.FLOAT);
  if (type === ScalarType.INT32 && value !== (value | 0)) throw mismatch(tree, path, "a smaller number");
  return value;
}

export function toEnum(schema: DescEnum, tree: Tree, path: string): number {
  const text = toText(tree, path);
  const value = readEnum(schema, text);
  if (value !== undefined) return value;
  throw faultAt(tree.place, `${path} cannot be ${described(tree)}; ${spellingHint(text, enumWords(schema))}`);
}

export function toDuration(tree: Tree, path: string): string {
  const ms = readDuration(textOf(tree) ?? "");
  if (ms === undefined) throw mismatch(tree, path, DURATION_FORM);
  return `${ms / 1000}s`;
}

export function toTime(tree: Tree, path: string): string {
  const time = readTime(
    textOf(tree)
      ?.trim()
      .toUpperCase()
      .replace(" ", "T")
      .replace(/ ?([+-]\d\d):?(\d\d)$/, "$1:$2") ?? "",
  );
  if (!time) throw mismatch(tree, path, "a time with its zone, such as 2030-03-01T09:00Z");
  return timestampDate(time).toISOString();
}
