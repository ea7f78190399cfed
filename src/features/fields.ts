import { type Duration, type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { fold } from "../core/capability/normalise.js";
import { invalid } from "../core/rejection.js";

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

export function timestampOf(millis: number | null | undefined): Timestamp | undefined {
  return millis === null || millis === undefined ? undefined : timestampFromMs(millis);
}

export function boundedText(text: string, field: string, most: number): string {
  if (text.length > most && [...text].length > most) throw invalid(field, `is over ${most} characters; shorten it`);
  return text;
}

/** Text to search for. */
export function queryOf(text: string): string {
  return fold(boundedText(text, "query", 255));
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
  return boundedText(required(text.trim() || undefined, field), field, 255);
}

/** The name of an enum's value, which must be set and known. */
export function enumName<Name extends string>(
  values: Record<Name, number>,
  value: number,
  field: string,
): Exclude<Name, "UNSPECIFIED"> {
  const names = Object.keys(values).filter((name) => /^[A-Z]/.test(name) && name !== "UNSPECIFIED") as Name[];
  const name = names.find((candidate) => values[candidate] === value);
  if (!name) throw invalid(field, `is ${value === 0 ? "unset" : value}; give one of ${names.join(", ")}`);
  return name as Exclude<Name, "UNSPECIFIED">;
}

/** Applies `read` to text that is set. */
export function ifSet<Value>(
  text: string,
  field: string,
  read: (text: string, field: string) => Value,
): Value | undefined {
  return text === "" ? undefined : read(text, field);
}
