import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Tone } from "./loaded.js";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** An enum value's name for a person: `NOT_DECLARED` is "not declared". */
export function wordsOf(name: string): string {
  return name.toLowerCase().replaceAll("_", " ");
}

export function Chips({ items, most = Infinity }: { items: readonly string[]; most?: number }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <span class="chips">
      {items.slice(0, isOpen ? undefined : most).map((item) => (
        <code key={item} class="chip">
          {item}
        </code>
      ))}
      {items.length > most && (
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Show fewer" : `+${items.length - most} more`}
        </button>
      )}
    </span>
  );
}

/** Slots in use. */
export function Meter({ used, capacity }: { used: number; capacity: number }): JSX.Element {
  return (
    <span class="meter">
      <span class={used >= capacity ? "track full" : "track"} aria-hidden="true">
        <span style={{ width: `${Math.min(100, (100 * used) / Math.max(capacity, 1))}%` }} />
      </span>
      {used}/{capacity}
    </span>
  );
}

const UNITS = [
  ["d", 86_400],
  ["h", 3_600],
  ["m", 60],
  ["s", 1],
] as const;

/** Hours are kept beside days, and minutes beside hours: 46 hours is not "1d". */
function distanceOf(seconds: number): string {
  const length = Math.abs(seconds);
  const index = UNITS.findIndex(([, size]) => length >= size);
  if (index < 0) return "now";
  const text = UNITS.slice(index, index < 2 ? index + 2 : index + 1)
    .map(([unit, size], place) => `${Math.floor((place ? length % (UNITS[index]?.[1] ?? 1) : length) / size)}${unit}`)
    .filter((part) => !part.startsWith("0"))
    .join(" ");
  return seconds > 0 ? `in ${text}` : `${text} ago`;
}

const CLOCK = {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
} as const;
const THIS_YEAR = new Intl.DateTimeFormat(undefined, CLOCK);
const ANY_YEAR = new Intl.DateTimeFormat(undefined, { year: "numeric", ...CLOCK });
const WITH_ZONE = new Intl.DateTimeFormat(undefined, { year: "numeric", timeZoneName: "short", ...CLOCK });

/** The date and time in the browser's zone, and how far off that is. With `exact`, the year and zone in place of that. */
export function Time({ at, exact = false }: { at: Timestamp | undefined; exact?: boolean }): JSX.Element | null {
  const date = at && timestampDate(at);
  const seconds = ((date?.getTime() ?? 0) - Date.now()) / 1_000;
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!date || exact) return;
    const timer = setTimeout(() => setTicks((count) => count + 1), Math.abs(seconds) < 90 ? 1_000 : 30_000);
    return () => clearTimeout(timer);
  });
  if (!date) return null;
  if (exact) return <time dateTime={date.toISOString()}>{WITH_ZONE.format(date)}</time>;
  return (
    <time dateTime={date.toISOString()}>
      <span class="moment">
        {(date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : ANY_YEAR).format(date)}
      </span>{" "}
      <span class="moment muted">{distanceOf(seconds)}</span>
    </time>
  );
}

/** A link to an address that someone stored. Anything but a web address is shown as text. */
export function StoredLink({ url, children }: { url: string; children: ComponentChildren }): JSX.Element {
  // A browser would take `lab.example/settings` for a path on this server.
  if (!/^(https?:\/\/|[/#])/i.test(url) || !URL.canParse(url, location.href)) return <code>{url}</code>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function Json({ value }: { value: unknown }): JSX.Element {
  return <pre>{JSON.stringify(value, null, 2)}</pre>;
}
