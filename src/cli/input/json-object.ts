import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { losesDigits, TOO_LARGE } from "../../core/large-numbers.js";
import { pathStep } from "../../core/words.js";
import { readJson } from "../../files/json.js";
import { faultAt } from "../../files/place.js";
import { readText, type TextFile } from "../../files/text.js";
import type { Mapping, Tree } from "../../files/tree.js";
import { PROTO_KEY } from "../../sdk/payload.js";
import { printWarnings } from "../shared/output.js";
import { mismatch, storable } from "./scalars.js";

function toObject({ entries }: Mapping, path: string): JsonObject {
  const lost = entries.get("__proto__");
  if (lost) throw faultAt(lost.place, `${path} ${PROTO_KEY}`);
  return Object.fromEntries(
    [...entries].map(([key, { place, value }]) => [storable(key, place), toValue(value, path + pathStep(key))]),
  );
}

/** A value of the user's own, such as an input, refused if it would not arrive as it was written. */
export function toValue(tree: Tree, path: string): JsonValue {
  if (tree.kind === "mapping") return toObject(tree, path);
  if (tree.kind === "list") return tree.items.map((item, at) => toValue(item, path + pathStep(at)));
  const { value, text, place } = tree;
  if (typeof value === "number" && /^[+-]?\.(inf|nan)$/i.test(text)) throw mismatch(tree, path, "a finite number");
  if (typeof value === "number" && losesDigits(text)) throw faultAt(place, `${path} ${TOO_LARGE}, in quotes`);
  return typeof value === "string" ? storable(value, place) : value;
}

async function sourceOf(argument: string, option: string): Promise<TextFile> {
  if (argument === "-") return readText(argument);
  if (argument.startsWith("@")) return readText(argument.slice(1));
  if (/^\s*[{[]/.test(argument)) return { file: option, text: argument, warnings: [] };
  throw new Error(`${option} takes a JSON object such as '{"title": "Hello"}', @FILE, or - for standard input`);
}

/** Reads JSON text, `@file`, or `-` for standard input. */
export async function readJsonObject(argument: string, option = "--input"): Promise<JsonObject> {
  const source = await sourceOf(argument, option);
  printWarnings(source.warnings);
  const [tree, second] = readJson(source);
  if (!tree) throw new Error(`${source.file}: is empty`);
  if (second)
    throw faultAt(
      second.place,
      `a second value starts here; ${option === "--input" ? "a task" : option} takes one JSON object`,
    );
  if (tree.kind !== "mapping") throw mismatch(tree, "the input", "a JSON object");
  return toObject(tree, option.replace(/^--/, ""));
}
