import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren, JSX } from "preact";
import type { Tone } from "./loaded.js";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** An enum value's name for a person: `NOT_DECLARED` is "not declared". */
export function wordsOf(name: string): string {
  return name.toLowerCase().replaceAll("_", " ");
}

export function Chips({ items, most = Infinity }: { items: readonly string[]; most?: number }): JSX.Element {
  return (
    <span class="chips">
      {items.slice(0, most).map((item) => (
        <code key={item} class="chip">
          {item}
        </code>
      ))}
      {items.length > most && <span class="muted">+{items.length - most} more</span>}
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

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
  ["second", 1],
] as const;

export function Time({ at, exact = false }: { at: Timestamp | undefined; exact?: boolean }): JSX.Element | null {
  if (!at) return null;
  const date = timestampDate(at);
  const seconds = (date.getTime() - Date.now()) / 1_000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  const relative = unit && size ? RELATIVE.format(Math.trunc(seconds / size), unit) : "now";
  const full = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  return (
    <time dateTime={date.toISOString()} title={full}>
      {exact ? full : relative}
    </time>
  );
}

/** A link to an address that someone stored. Anything but a web address is shown as text. */
export function StoredLink({ url, children }: { url: string; children: ComponentChildren }): JSX.Element {
  const protocol = URL.canParse(url, location.href) ? new URL(url, location.href).protocol : "";
  if (protocol !== "https:" && protocol !== "http:") return <code>{url}</code>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function Json({ value }: { value: unknown }): JSX.Element {
  return <pre>{JSON.stringify(value, null, 2)}</pre>;
}
