import type { JsonValue } from "@bufbuild/protobuf";
import { boundedText } from "../../../api/fields.js";
import { invalid } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";

export const MOST_POINTER = 512;

export function checkPointer(pointer: string, field: string): string {
  boundedText(pointer, field, MOST_POINTER);
  if (pointer !== "" && !pointer.startsWith("/"))
    throw invalid(field, `${quote(pointer)} is not a JSON Pointer; write one such as /repository/full_name`);
  if (/~(?![01])/.test(pointer))
    throw invalid(field, `${quote(pointer)} has a bare ~; write ~0 for a ~ and ~1 for a / in a key`);
  return pointer;
}

export function stepsOf(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function pointerOf(steps: readonly string[]): string {
  return steps.map((step) => `/${step.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function isIndex(step: string): boolean {
  return /^(0|[1-9]\d*)$/.test(step);
}

export function childOf(value: JsonValue | undefined, step: string): JsonValue | undefined {
  if (Array.isArray(value)) return isIndex(step) ? value[Number(step)] : undefined;
  return typeof value === "object" && value !== null && Object.hasOwn(value, step) ? value[step] : undefined;
}

export function valueAt(payload: JsonValue, pointer: string): JsonValue | undefined {
  return stepsOf(pointer).reduce(childOf, payload);
}
