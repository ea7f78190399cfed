import type { JsonObject } from "@bufbuild/protobuf";
import { checkFreeJson } from "../../api/free-json.js";
import type { Limits } from "../../core/limits.js";
import { invalid } from "../../core/rejection.js";

/** A turn counts this many bytes of payload as one row. */
const BYTES_A_ROW = 2_000;

/** For JSON that was checked when it came in, perhaps against a higher limit. */
export function atAnyDepth(limits: Limits): Limits {
  return { ...limits, jsonDepth: Infinity };
}

export function payloadText(value: JsonObject | undefined, field: string, limits: Limits): string {
  checkFreeJson(value ?? {}, field, limits);
  return checkPayloadBytes(JSON.stringify(value ?? {}), field, limits);
}

export function checkPayloadBytes(json: string, field: string, limits: Limits): string {
  const bytes = Buffer.byteLength(json);
  if (bytes > limits.payloadBytes)
    throw invalid(
      field,
      `is ${bytes} bytes as JSON, over the limit of ${limits.payloadBytes}; store it elsewhere and send its address`,
    );
  return json;
}

export function weightOf(json: string): number {
  return 3 + json.length / BYTES_A_ROW;
}
