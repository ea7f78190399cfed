import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

const PARTS = {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
} as const;

function formatIn(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat(undefined, { timeZone, ...PARTS });
  } catch {
    // The server may know a zone that this browser does not.
    return new Intl.DateTimeFormat(undefined, { timeZone: "UTC", ...PARTS });
  }
}

/** Times as a schedule's own zone has them, one a line. */
export function RunTimes({ times, timeZone }: { times: readonly Timestamp[]; timeZone: string }): JSX.Element {
  const format = useMemo(() => formatIn(timeZone.trim() || "UTC"), [timeZone]);
  return (
    <>
      {times.map(timestampDate).map((date) => (
        <p key={date.getTime()}>
          <time dateTime={date.toISOString()}>{format.format(date)}</time>
        </p>
      ))}
    </>
  );
}
