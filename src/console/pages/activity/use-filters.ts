import { useLayoutEffect, useState } from "preact/hooks";
import { go } from "../../data/place.js";
import { wordsOf } from "../../ui/marks.js";

/** How long a list waits for typing in a filter to settle. */
export const TYPING = { delayMs: 200 };

export interface Filters {
  get(name: string): string;
  /** The props of the field that edits a filter. */
  bind(name: string): { value: string; onValue(value: string): void };
}

/** A tab's filters, kept in the address. The fields read a copy, since the address reports a keystroke late. */
export function useFilters(tab: string, query: URLSearchParams): Filters {
  const [values, setValues] = useState(Object.fromEntries(query));
  useLayoutEffect(() => setValues(Object.fromEntries(query)), [query.toString()]);
  return {
    get: (name) => values[name]?.trim() ?? "",
    bind: (name) => ({
      value: values[name] ?? "",
      onValue(value) {
        const next = { ...values, [name]: value };
        setValues(next);
        go(["activity", tab], next, { replace: true });
      },
    }),
  };
}

type Enum = Readonly<Record<number, string>>;

function valuesOf(names: Enum): (readonly [value: number, words: string])[] {
  return Object.entries(names)
    .filter(([value]) => Number(value) > 0)
    .map(([value, name]) => [Number(value), wordsOf(name)]);
}

/** An enum's values as a filter offers them, without UNSPECIFIED. */
export function choicesOf(names: Enum): string[] {
  return valuesOf(names).map(([, words]) => words);
}

/** The value that a choice stands for. An unknown one is UNSPECIFIED, which filters nothing. */
export function chosen(names: Enum, choice: string): number {
  return valuesOf(names).find(([, words]) => words === choice)?.[0] ?? 0;
}
