import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";

const UNIT_MS: Readonly<Record<string, number>> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1_000, ms: 1 };
const PART = /(\d+(?:\.\d+)?) ?(ms|[dhms]) ?/gy;

export const DURATION_FORM = "a number with a unit, such as 30s, 5m, 2h or 1h30m";

/** Milliseconds, or undefined if the text is no duration. A bare number is none: its unit would be a guess. */
export function readDuration(text: string): number | undefined {
  if (text === "0") return 0;
  let total = 0;
  let length = 0;
  for (const [part, amount, unit = ""] of text.matchAll(PART)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
    length += part.length;
  }
  return length > 0 && length === text.length && total <= Number.MAX_SAFE_INTEGER ? Math.round(total) : undefined;
}

export function optionalDuration(ms: number | undefined): Duration | undefined {
  return ms === undefined ? undefined : durationFromMs(ms);
}

export function durationText(ms: number): string {
  let rest = ms;
  let text = "";
  for (const [unit, size] of Object.entries(UNIT_MS)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || "0s";
}
