import { type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { type Command, InvalidArgumentError } from "commander";
import { readDuration } from "../../sdk/duration.js";

const ZONED_TIME = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;
/** A Timestamp holds no time outside these. */
const EARLIEST_MS = Date.parse("0001-01-01T00:00:00Z");
const LATEST_MS = Date.parse("9999-12-31T23:59:59Z");

/** Undefined if the text is no real time. One without an offset is none: its zone would be a guess. */
export function readTime(text: string): Timestamp | undefined {
  const day = ZONED_TIME.exec(text)?.[1];
  const time = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  return day && time >= EARLIEST_MS && time <= LATEST_MS && new Date(day).toISOString().startsWith(day)
    ? timestampFromMs(time)
    : undefined;
}

/** Parses a time, or a duration that is counted from now in the given direction. */
function timeParser(direction: 1 | -1, durationForm: string): (text: string) => Timestamp {
  return (text) => {
    const ms = readDuration(text);
    if (ms !== undefined) return timestampFromMs(Math.min(Math.max(0, Date.now() + direction * ms), LATEST_MS));
    const time = readTime(text);
    if (time) return time;
    throw new InvalidArgumentError(`Write ${durationForm}, or a time with its zone, such as 2026-03-01T09:00Z.`);
  };
}

const parsePastTime = timeParser(-1, "how long ago, such as 2h");
export const parseComingTime = timeParser(1, "a delay, such as 10m");

export interface PeriodOptions {
  readonly since?: Timestamp;
  readonly until?: Timestamp;
}

/** `only` begins each option's help, such as "only those created". */
export function addPeriodOptions(command: Command, only: string): Command {
  return command
    .option("--since <time>", `${only} from this time on: 2h (ago), or 2026-03-01T09:00Z`, parsePastTime)
    .option("--until <time>", `${only} before this time`, parsePastTime);
}

export function periodFields({ since, until }: PeriodOptions): { startTime?: Timestamp; endTime?: Timestamp } {
  if (since && until && timestampMs(since) > timestampMs(until)) {
    throw new Error("--since is later than --until, so nothing lies between them; swap the two");
  }
  return { startTime: since, endTime: until };
}

/** The time of day here, for lines that a person reads as they come. */
export function clockText(ms: number): string {
  return new Date(ms).toTimeString().slice(0, 8);
}
