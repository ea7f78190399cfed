import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { compile } from "../../../core/capability/match.js";
import { caseless } from "../../../core/capability/normalise.js";
import type { Sliced } from "../../../core/slices.js";
import { quote } from "../../../core/words.js";
import type { SubscriptionRow } from "../../../store/entities/triggers.js";
import { childOf, isIndex, stepsOf } from "../events/pointer.js";

/** A filter may pause after reading this many characters. Each value counts as `VALUE_COST` more. */
const SLICE = 32 * 1024;
const VALUE_COST = 16;
/** A part of a long text takes along the marks that belong to its last letter. */
const PART = new RegExp(String.raw`.{1,${SLICE}}\p{M}{0,32}`, "gsu");

type Filter = SubscriptionRow["filter"];

export type Selection = Pick<SubscriptionRow, "filter" | "inputMapping">;

function* caselessInParts(text: string): Sliced<string> {
  let whole = "";
  for (const [part] of text.matchAll(PART)) {
    whole += caseless(part);
    yield;
  }
  return whole;
}

/** Why one entry of a filter rules an event out, if it does. An array stands for each of its elements. */
function* mismatchOf(payload: JsonObject, pointer: string, pattern: string): Sliced<string | undefined> {
  const steps = stepsOf(pointer);
  const matches = compile(caseless(pattern));
  const lists = [{ values: [payload] as JsonValue[], at: 0, depth: 0 }];
  let first: string | undefined;
  let read = 0;

  function textAt(value: JsonValue | undefined, depth: number): string | undefined {
    const step = steps[depth];
    read += VALUE_COST;
    if (value === undefined || value === null) return undefined;
    if (Array.isArray(value) && (step === undefined || !isIndex(step)))
      return void lists.push({ values: value, at: 0, depth });
    if (step !== undefined) return textAt(childOf(value, step), depth + 1);
    return typeof value === "object" ? undefined : String(value);
  }

  for (let list = lists.at(-1); list; list = lists.at(-1)) {
    const text = list.at === list.values.length ? void lists.pop() : textAt(list.values[list.at++], list.depth);
    if (text !== undefined) {
      first ??= text;
      read += text.length;
      if (matches(text.length > SLICE ? yield* caselessInParts(text) : caseless(text))) return undefined;
    }
    if (read > SLICE) {
      read = 0;
      yield;
    }
  }
  const found =
    first === undefined ? "no text, number or boolean" : `${quote(first)}, which does not match ${quote(pattern)}`;
  return `filter ${quote(pointer)} finds ${found}`;
}

/** Why each entry of a filter that rules an event out does so, up to `most` of them. */
export function* mismatches(filter: Filter, payload: JsonObject, most = Infinity): Sliced<string[]> {
  const found: string[] = [];
  for (const [pointer, pattern] of Object.entries(filter)) {
    yield;
    const mismatch = yield* mismatchOf(payload, pointer, pattern);
    if (mismatch && found.push(mismatch) === most) break;
  }
  return found;
}

export function* passes(filter: Filter, payload: JsonObject): Sliced<boolean> {
  return (yield* mismatches(filter, payload, 1)).length === 0;
}
