import type { DescEnum } from "@bufbuild/protobuf";
import { type Duration, type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { canonical } from "../core/capability/normalise.js";
import { invalid } from "../core/rejection.js";
import { isLongerThan, trimmed } from "../core/words.js";

export const SECOND = 1_000;
export const HOUR = 3_600 * SECOND;
export const DAY = 24 * HOUR;

function spoken(millis: number): string {
  return millis !== 0 && millis % HOUR === 0 ? `${millis / HOUR}h` : `${millis / SECOND}s`;
}

/** A duration in whole milliseconds, or undefined if it is unset. */
export function millisOf(
  duration: Duration | undefined,
  field: string,
  least: number,
  most: number,
): number | undefined {
  if (!duration) return undefined;
  const millis = Number(duration.seconds) * SECOND + duration.nanos / 1e6;
  if (millis < least || millis > most)
    throw invalid(field, `is ${spoken(millis)}; give a duration from ${spoken(least)} to ${spoken(most)}`);
  return Math.ceil(millis);
}

const LAST_YEAR = 2_999;

export function timeOf(time: Timestamp | undefined, field: string): number | null {
  if (!time) return null;
  const millis = timestampMs(time);
  if (millis >= 0 && millis < Date.UTC(LAST_YEAR + 1, 0)) return millis;
  throw invalid(field, `is out of range; give a time in the years 1970 to ${LAST_YEAR}`);
}

/** From `start`, and before `end`. Null leaves that side open. */
export interface Period {
  readonly start: number | null;
  readonly end: number | null;
}

export function periodOf(request: { readonly startTime?: Timestamp; readonly endTime?: Timestamp }): Period {
  const [start, end] = [timeOf(request.startTime, "start_time"), timeOf(request.endTime, "end_time")];
  if (start !== null && end !== null && end < start) throw invalid("end_time", "is before start_time; swap the two");
  return { start, end };
}

export function isWithin({ start, end }: Period, time: number): boolean {
  return (start === null || time >= start) && (end === null || time < end);
}

export function timestampOf(millis: number | null | undefined): Timestamp | undefined {
  return millis === null || millis === undefined ? undefined : timestampFromMs(millis);
}

export function boundedText(text: string, field: string, most: number): string {
  if (isLongerThan(text, most)) throw invalid(field, `is over ${most} characters; shorten it`);
  return text;
}

/** Text to search for. */
export function queryOf(text: string): string {
  return canonical(boundedText(text, "query", 255));
}

export function boundedNumber(value: number, field: string, least: number, most: number): number {
  if (value < least || value > most) throw invalid(field, `is ${value}; give a number from ${least} to ${most}`);
  return value;
}

export function required<Value>(value: Value | undefined, field: string): Value {
  if (value === undefined) throw invalid(field, "is missing; give it a value");
  return value;
}

/** An id that the server made. One that it cannot have made is still only an unknown one. */
export function idOf(text: string, field: string): string {
  return boundedText(required(trimmed(text) || undefined, field), field, 255);
}

type EnumName<Enum> = Exclude<keyof Enum & string, "UNSPECIFIED">;

export function oneOf({ values }: DescEnum): string {
  const names = values.slice(1).map(({ name }) => name);
  return `one of ${names.join(", ")}`;
}

/** The short name of an enum's value, which must be set and known. `Enum` is the type of the generated enum. */
export function enumName<Enum>(schema: DescEnum, value: number, field: string): EnumName<Enum> {
  const known = value === 0 ? undefined : schema.value[value];
  if (known) return known.localName as EnumName<Enum>;
  throw invalid(field, `is ${value === 0 ? "unset" : value}; give ${oneOf(schema)}`);
}

/** The same for a filter, which may be unset. */
export function enumFilter<Enum>(schema: DescEnum, value: number, field: string): EnumName<Enum> | undefined {
  return value === 0 ? undefined : enumName<Enum>(schema, value, field);
}

/** Applies `read` to text that is set. */
export function ifSet<Value>(
  text: string,
  field: string,
  read: (text: string, field: string) => Value,
): Value | undefined {
  return text === "" ? undefined : read(text, field);
}
