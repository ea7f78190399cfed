import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { compile } from "../../../core/capability/match.js";
import { caseless } from "../../../core/capability/normalise.js";
import { quote } from "../../../core/words.js";
import type { SubscriptionRow } from "../entities.js";
import { childOf, isIndex, stepsOf, valueAt } from "./pointer.js";

/** The characters that one filter may read of one event. An array's element counts as at least `ELEMENT_COST`. */
const BUDGET = 256 * 1024;
const ELEMENT_COST = 16;

export type Selection = Pick<SubscriptionRow, "filter" | "inputMapping">;

export interface Match {
  readonly matched: boolean;
  /** It shares the payload's objects, and is not checked against the limits. */
  readonly input: JsonObject;
  readonly warnings: string[];
  /** Set if nothing rules the event out, but a value was too large to compare. */
  readonly undecided: string | undefined;
}

/** The texts at a pointer, or undefined if they are over the budget. An array stands for each of its elements. */
function textsAt(payload: JsonObject, pointer: string, budget: { left: number }): string[] | undefined {
  const steps = stepsOf(pointer);
  const texts: string[] = [];
  const places: [JsonValue | undefined, number][] = [[payload, 0]];
  for (const [value, depth] of places) {
    const step = steps[depth];
    if (value === undefined || value === null) continue;
    if (Array.isArray(value) && (step === undefined || !isIndex(step))) {
      if (value.length * ELEMENT_COST > budget.left) return undefined;
      budget.left -= value.length * ELEMENT_COST;
      for (const element of value) places.push([element, depth]);
    } else if (step !== undefined) {
      places.push([childOf(value, step), depth + 1]);
    } else if (typeof value !== "object") {
      const text = String(value);
      if (text.length > budget.left) return undefined;
      budget.left -= text.length;
      texts.push(text);
    }
  }
  return texts;
}

function mapInput({ inputMapping }: Selection, payload: JsonObject, warnings: string[]): JsonObject {
  const entries = Object.entries(inputMapping).map(([key, source]): [string, JsonValue] => {
    if ("literal" in source) return [key, source.literal];
    const value = valueAt(payload, source.pointer);
    if (value === undefined) warnings.push(`input ${quote(key)} is null: ${quote(source.pointer)} finds nothing`);
    return [key, value ?? null];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : { event: payload };
}

export function matchEvent(selection: Selection, payload: JsonObject): Match {
  const warnings: string[] = [];
  const budget = { left: BUDGET };
  let undecided: string | undefined;
  for (const [pointer, pattern] of Object.entries(selection.filter)) {
    const texts = textsAt(payload, pointer, budget);
    const matches = compile(caseless(pattern));
    const entry = `filter ${quote(pointer)}`;
    if (!texts)
      undecided ??= `${entry} finds too much to compare, over ${BUDGET} characters; filter on a smaller value`;
    else if (texts[0] === undefined) warnings.push(`${entry} finds no text, number or boolean`);
    else if (!texts.some((text) => matches(caseless(text))))
      warnings.push(`${entry} finds ${quote(texts[0])}, which does not match ${quote(pattern)}`);
  }
  const ruledOut = warnings.length > 0;
  if (undecided) warnings.push(undecided);
  const input = mapInput(selection, payload, warnings);
  return { matched: !ruledOut && !undecided, input, warnings, undecided: ruledOut ? undefined : undecided };
}
