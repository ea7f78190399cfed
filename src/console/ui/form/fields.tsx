// The fields that hold more than text. Each says itself what is wrong with it, and a form sends nothing until none does.
import type { JsonObject } from "@bufbuild/protobuf";
import { type Duration, durationMs, type Timestamp, timestampFromDate, timestampMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { durationText, optionalDuration, readDuration } from "../../../sdk/duration.js";
import { linesOf, listIn, listText } from "../../data/entries.js";
import { parseInput } from "../../data/task-input.js";
import { TextField, type TextProps } from "../field.js";
import { same } from "./merge.js";

type Props = Omit<TextProps, "type">;

interface ListProps extends Omit<Props, "value" | "onValue"> {
  readonly value: readonly string[];
  /** A comma parts nothing, for entries that often hold one. */
  readonly byLines?: boolean;
  onValue(entries: string[]): void;
}

/** Entries apart by lines or commas. */
export function ListField({ value, byLines, onValue, ...rest }: ListProps): JSX.Element {
  const read = byLines ? linesOf : listIn;
  const text = byLines ? value.join("\n") : listText(value);
  const [typed, setTyped] = useState("");
  function type(now: string): void {
    setTyped(now);
    onValue(read(now));
  }
  return <TextField rows={2} code {...rest} value={same(read(typed), value) ? typed : text} onValue={type} />;
}

export const numberOf = (text: string): number | undefined => (text.trim() === "" ? undefined : Number(text));

interface Range {
  readonly min?: number;
  readonly max?: number;
  readonly fractions?: boolean;
}

function numberFault(text: string, { min = 0, max = 2 ** 31 - 1, fractions }: Range): string | undefined {
  if (text.trim() === "") return undefined;
  if (!(fractions ? /^-?\d*\.?\d+(e[+-]?\d+)?$/ : /^-?\d+$/).test(text.trim()))
    return fractions ? "Enter a number." : "Enter a whole number.";
  if (Number(text) < min) return `Enter ${min.toLocaleString("en")} or more.`;
  return Number(text) > max ? `Enter ${max.toLocaleString("en")} or less.` : undefined;
}

/** A whole number from 0 that fits 32 bits, unless told otherwise. Read it with `numberOf`. */
export function NumberField({ min, max, fractions, ...rest }: Props & Range): JSX.Element {
  return <TextField {...rest} fault={numberFault(rest.value, { min, max, fractions }) ?? rest.fault} />;
}

export const durationOf = (text: string): Duration | undefined => optionalDuration(readDuration(text.trim()));
export const textOfDuration = (duration: Duration | undefined): string =>
  duration ? durationText(durationMs(duration)) : "";

export function DurationField(props: Props): JSX.Element {
  const isBad = props.value.trim() !== "" && readDuration(props.value.trim()) === undefined;
  return <TextField {...props} fault={isBad ? "Enter a length of time, such as 30s, 5m or 2h." : props.fault} />;
}

export const timeOf = (text: string): Timestamp | undefined => (text ? timestampFromDate(new Date(text)) : undefined);
export function textOfTime(time: Timestamp | undefined): string {
  if (!time) return "";
  const ms = timestampMs(time);
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().replace(/(:00)?\.000Z$|Z$/, "");
}

/** In the browser's time zone. */
export function TimeField(props: Props): JSX.Element {
  const isBad = props.value !== "" && Number.isNaN(Date.parse(props.value));
  return <TextField {...props} type="datetime-local" fault={isBad ? "Enter a date and a time." : props.fault} />;
}

export const jsonOf = (text: string): JsonObject | undefined => parseInput(text).input;
export const textOfJson = (value: JsonObject | undefined): string => (value ? JSON.stringify(value, null, 2) : "");

/** A JSON object. An integer that JSON would round is refused. */
export function JsonField(props: Props): JSX.Element {
  return <TextField rows={4} code {...props} fault={parseInput(props.value).error ?? props.fault} />;
}
