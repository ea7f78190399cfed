import type { JsonObject } from "@bufbuild/protobuf";
import type { Limits } from "../../../core/limits.js";
import { quote } from "../../../core/words.js";
import type { InputMapping } from "../../../store/entities/triggers.js";
import { valueAt } from "../events/pointer.js";
import { CUT_KEY, fit } from "./fitting.js";

export interface MappedInput {
  readonly input: JsonObject;
  /** Each pointer that finds nothing, and whether anything was cut. */
  readonly warnings: string[];
}

/** What a task is given of an event. The mapping's literals are never cut. */
export function mapInput(
  mapping: InputMapping,
  payload: JsonObject,
  bounds: Pick<Limits, "payloadBytes" | "jsonDepth">,
): MappedInput {
  const entries = Object.entries(mapping);
  const found: JsonObject = entries.length > 0 ? {} : { event: payload };
  const literals: JsonObject = {};
  const warnings: string[] = [];
  for (const [key, source] of entries) {
    if ("literal" in source) {
      literals[key] = source.literal;
      continue;
    }
    const value = valueAt(payload, source.pointer);
    if (value === undefined) warnings.push(`input ${quote(key)} is null: ${quote(source.pointer)} finds nothing`);
    found[key] = value ?? null;
  }
  const { json, cut } = fit(found, bounds, literals);
  if (cut) warnings.push(`parts of the input are cut or replaced; its key ${CUT_KEY} lists them`);
  return { input: json, warnings };
}
