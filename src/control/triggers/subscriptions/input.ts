import type { JsonObject } from "@bufbuild/protobuf";
import type { Limits } from "../../../core/limits.js";
import type { Sliced } from "../../../core/slices.js";
import { quote } from "../../../core/words.js";
import type { InputMapping } from "../../../store/entities/triggers.js";
import { valueAt } from "../events/pointer.js";
import { CUT_KEY, fit } from "./fitting.js";

/** What one event's inputs take of it together, in payloads of the largest size. They commit at once. */
const PAYLOADS_AN_EVENT = 64;

interface MappedInput {
  readonly input: JsonObject;
  readonly cut: boolean;
  /** Each pointer that finds nothing, and whether anything was cut. */
  readonly warnings: string[];
}

/** What a task is given of an event. The mapping's literals are never cut. */
export function* mapInput(
  mapping: InputMapping,
  payload: JsonObject,
  bounds: Pick<Limits, "payloadBytes" | "jsonDepth">,
): Sliced<MappedInput> {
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
  const { json, cut } = yield* fit(found, bounds, literals);
  if (cut) warnings.push(`parts of the input are cut or replaced; its key ${CUT_KEY} lists them`);
  return { input: json, cut, warnings };
}

/** Each mapping's input as JSON text. Those that do not fit an equal share divide what the others have left. */
export function* mapInputs(mappings: readonly InputMapping[], payload: JsonObject, limits: Limits): Sliced<string[]> {
  const { payloadBytes, jsonDepth } = limits;
  const inputs: string[] = [];
  let room = PAYLOADS_AN_EVENT * payloadBytes;
  let open = [...mappings.entries()];
  for (const isLast of [false, true]) {
    const share = Math.floor(room / open.length);
    const made = new Map<string, { text: string; cut: boolean }>();
    const cramped: typeof open = [];
    for (const [at, mapping] of open) {
      const key = JSON.stringify(mapping);
      let input = made.get(key);
      if (!input) {
        // A mapping's own literals come on top of its share.
        const bounds = { payloadBytes: Math.min(payloadBytes, share + Buffer.byteLength(key)), jsonDepth };
        const { input: json, cut } = yield* mapInput(mapping, payload, bounds);
        input = { text: JSON.stringify(json), cut };
        made.set(key, input);
      }
      inputs[at] = input.text;
      if (input.cut && share < payloadBytes && !isLast) cramped.push([at, mapping]);
      else room -= Math.min(share, Buffer.byteLength(input.text));
      yield;
    }
    if (cramped.length === open.length) break;
    open = cramped;
  }
  return inputs;
}
