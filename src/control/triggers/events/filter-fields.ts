import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { MOST_POINTER, pointerOf } from "./pointer.js";

const MOST = 16;
const DEEPEST = 3;
const GITHUB_FIELDS = [
  /^\/(action|repository\/full_name|sender\/login|ref|ref_type|state|context|environment|label\/name|assignee\/login)$/,
  /^\/(?!repository\/|sender\/)\w+\/(title|body|name|state|conclusion|merged|draft|prerelease|tag_name|head_branch|environment|severity|user\/login|base\/ref|head\/ref)$/,
];

function pointersIn(value: JsonValue, pointer: string, depth: number): string[] {
  if (pointer.length > MOST_POINTER) return [];
  if (value === null || typeof value !== "object") return [pointer];
  if (Array.isArray(value) || depth === DEEPEST) return [];
  return Object.entries(value).flatMap(([key, inner]) => pointersIn(inner, pointer + pointerOf([key]), depth + 1));
}

/** The first plain values of a sample. */
export function filterFieldsOf(sample: JsonObject): string[] {
  return pointersIn(sample, "", 0).slice(0, MOST);
}

/** GitHub's payloads hold hundreds of ids and addresses, so only what tells events apart is offered. */
export function githubFilterFields(sample: JsonObject): string[] {
  const pointers = pointersIn(sample, "", 0);
  return GITHUB_FIELDS.flatMap((form) => pointers.filter((pointer) => form.test(pointer))).slice(0, MOST);
}
