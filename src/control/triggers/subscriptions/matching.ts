import { setImmediate } from "node:timers/promises";
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { compile } from "../../../core/capability/match.js";
import { caseless } from "../../../core/capability/normalise.js";
import { quote } from "../../../core/words.js";
import type { SubscriptionRow } from "../../../store/entities/triggers.js";
import { childOf, isIndex, stepsOf } from "../events/pointer.js";

/** A filter lets other calls run after reading this many characters. Each value counts as `VALUE_COST` more. */
const SLICE = 128 * 1024;
const VALUE_COST = 16;

type Filter = SubscriptionRow["filter"];

export type Selection = Pick<SubscriptionRow, "filter" | "inputMapping">;

/** Why one entry of a filter rules an event out, if it does. An array stands for each of its elements. */
async function mismatchOf(payload: JsonObject, pointer: string, pattern: string): Promise<string | undefined> {
  const steps = stepsOf(pointer);
  const matches = compile(caseless(pattern));
  const lists: { readonly values: JsonValue[]; at: number; readonly depth: number }[] = [];
  let first: string | undefined;
  let read = 0;

  function visit(value: JsonValue | undefined, depth: number): boolean {
    const step = steps[depth];
    read += VALUE_COST;
    if (value === undefined || value === null) return false;
    if (Array.isArray(value) && (step === undefined || !isIndex(step))) {
      lists.push({ values: value, at: 0, depth });
      return false;
    }
    if (step !== undefined) return visit(childOf(value, step), depth + 1);
    if (typeof value === "object") return false;
    const text = String(value);
    first ??= text;
    read += text.length;
    return matches(caseless(text));
  }

  if (visit(payload, 0)) return undefined;
  for (let list = lists.at(-1); list; list = lists.at(-1)) {
    if (list.at === list.values.length) lists.pop();
    else if (visit(list.values[list.at++], list.depth)) return undefined;
    if (read > SLICE) read = await setImmediate(0);
  }
  const found =
    first === undefined ? "no text, number or boolean" : `${quote(first)}, which does not match ${quote(pattern)}`;
  return `filter ${quote(pointer)} finds ${found}`;
}

/** Why each entry of a filter that rules an event out does so. */
export async function* mismatches(filter: Filter, payload: JsonObject): AsyncGenerator<string> {
  for (const [pointer, pattern] of Object.entries(filter)) {
    // Many filters on one large event must not hold up other calls.
    await setImmediate();
    const mismatch = await mismatchOf(payload, pointer, pattern);
    if (mismatch) yield mismatch;
  }
}

export async function passes(filter: Filter, payload: JsonObject): Promise<boolean> {
  return (await mismatches(filter, payload).next()).done === true;
}
