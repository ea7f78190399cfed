import type { JsonValue } from "@bufbuild/protobuf";
import type { Limits } from "../core/limits.js";
import { invalid } from "../core/rejection.js";

function checkValue(value: JsonValue, field: string, depthLeft: number, limits: Limits): void {
  if (typeof value === "number" && !Number.isFinite(value))
    throw invalid(field, `holds ${value}, which JSON cannot; send it as text`);
  if (typeof value !== "object" || value === null) return;
  if (depthLeft === 0) throw invalid(field, `is nested over ${limits.jsonDepth} deep; flatten it`);
  for (const inner of Object.values(value)) checkValue(inner, field, depthLeft - 1, limits);
}

/** Refuses a user's own JSON that could not be stored as it is, or read back by a stock client. */
export function checkFreeJson(value: JsonValue, field: string, limits: Limits): void {
  checkValue(value, field, limits.jsonDepth, limits);
}
