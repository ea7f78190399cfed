import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";

const ZONED_TIME = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

/** Undefined if the text is no real time. One without an offset is none: its zone would be a guess. */
export function readTime(text: string): Timestamp | undefined {
  const day = ZONED_TIME.exec(text)?.[1];
  const time = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  return day && Number.isFinite(time) && new Date(day).toISOString().startsWith(day)
    ? timestampFromMs(time)
    : undefined;
}
