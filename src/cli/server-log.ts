// The server's log on standard error: JSON for programs, and short lines for people.
import { destination, type Logger, levels, pino } from "pino";
import { type Colour, coloured } from "./shared/colour.js";
import { abridged, printable } from "./shared/output.js";
import { clockText } from "./shared/time.js";

export type LogFormat = "json" | "text";

const COLOURS: Readonly<Record<string, Colour>> = { warn: "yellow", error: "red", fatal: "red" };
const LONGEST_LIST = 10;

interface Entry extends Record<string, unknown> {
  readonly time: number;
  readonly level: number;
  readonly msg?: string;
  readonly err?: { message?: string; stack?: string; code?: unknown; reason?: unknown } | null;
}

/** Quoted unless it is one word, so that no value can pass for another field. */
function valueText(value: unknown): string {
  if (Array.isArray(value) && value.length > LONGEST_LIST) return `[${abridged(value.map(valueText), 1)}]`;
  return typeof value === "string" && /^[^\s"=]+$/.test(value) ? value : JSON.stringify(value);
}

/** An error with a code or a reason is an outage or a refusal, and where it was thrown tells an operator nothing. */
function framesOf({ level, err, errorId }: Entry): string[] {
  const isFault = errorId !== undefined || (level >= 50 && err?.code === undefined && err?.reason === undefined);
  return (isFault && String(err?.stack).match(/^ +at .*/gm)) || [];
}

/** One of pino's lines, for a person. */
export function readable(json: string): string {
  const entry = JSON.parse(json) as Entry;
  const { time, level, msg = "", pid: _pid, hostname: _hostname, err, ...rest } = entry;
  const fields = Object.entries({ ...rest, err: err?.message || err?.code || err })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${valueText(value)}`);
  const label = levels.labels[level] ?? "";
  const head = `${clockText(time)} ${coloured(label.padEnd(5), COLOURS[label], process.stderr)}`;
  return [`${head} ${printable([msg, ...fields].join("  "))}`, ...framesOf(entry).map(printable), ""].join("\n");
}

export function createLog(level: string, format: LogFormat): Logger {
  if (format === "json") return pino({ level }, destination({ dest: 2, sync: true }));
  return pino({ level }, { write: (line) => void process.stderr.write(readable(line)) });
}
