import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import type { Limits } from "../../../core/limits.js";
import { isStorable } from "../../storable.js";

type Bounds = Pick<Limits, "payloadBytes" | "jsonDepth">;

/** Why this part of an event cannot be stored and sent on, if so. It stops at the limits, so a huge payload costs no more than a large one. */
export function jsonFault(json: JsonObject, { payloadBytes, jsonDepth }: Bounds): string | undefined {
  const tooLarge = `is over the limit of ${payloadBytes} bytes as JSON`;
  let left = payloadBytes;

  function faultOf(value: JsonValue, depth: number): string | undefined {
    left -= typeof value === "string" ? value.length + 1 : 1;
    if (left < 0) return tooLarge;
    if (typeof value === "string") return isStorable(value) ? undefined : "holds a NUL or a lone surrogate";
    if (typeof value === "number" && !Number.isFinite(value)) return "holds a number that is out of range";
    if (typeof value !== "object" || value === null) return undefined;
    if (depth === jsonDepth) return `is nested over ${jsonDepth} deep`;
    if (Object.hasOwn(value, "__proto__")) return "holds the key __proto__";
    for (const part of Array.isArray(value) ? value : Object.entries(value).flat()) {
      const fault = faultOf(part, depth + 1);
      if (fault) return fault;
    }
    return undefined;
  }

  return faultOf(json, 0) ?? (Buffer.byteLength(JSON.stringify(json)) > payloadBytes ? tooLarge : undefined);
}

/** Why no task can have this input, if so. */
export function inputFault(input: JsonObject, bounds: Bounds): string | undefined {
  const fault = jsonFault(input, bounds);
  return fault && `input ${fault}; map only the fields that the task needs`;
}
