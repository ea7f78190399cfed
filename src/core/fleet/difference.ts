import { compareText, snakeCase } from "../words.js";
import { changedProperties } from "./change-log.js";

export interface Difference {
  readonly action: "CREATED" | "UPDATED" | "UNCHANGED" | "DELETED";
  /** A line for each property that differs. */
  readonly details: readonly string[];
}

const MOST_SHOWN = 20;

export function abridged(entries: readonly string[]): string {
  const more = entries.length > MOST_SHOWN ? ` and ${entries.length - MOST_SHOWN} more` : "";
  return entries.slice(0, MOST_SHOWN).join(" ") + more;
}

function listChange(before: readonly string[], after: readonly string[]): string {
  const [had, has] = [new Set(before), new Set(after)];
  return abridged([
    ...after.filter((entry) => !had.has(entry)).map((entry) => `+${entry}`),
    ...before.filter((entry) => !has.has(entry)).map((entry) => `-${entry}`),
  ]);
}

function shown(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 100 ? `${[...text].slice(0, 97).join("")}...` : text;
}

/** For `JSON.stringify`. PostgreSQL, and some clients, give an object's keys in an order of their own. */
export function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}

function pick(row: object, properties: readonly string[]): Record<string, unknown> {
  const picked: Record<string, unknown> = {};
  for (const property of properties) picked[property] = (row as Record<string, unknown>)[property];
  return picked;
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A line for each key that differs, since the whole of a mapping may be too long to show. */
function mappingChanges(name: string, before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  return Object.keys({ ...before, ...after })
    .sort(compareText)
    .flatMap((key) => {
      const [old, value] = [before, after].map((each) => (Object.hasOwn(each, key) ? each[key] : null) ?? null);
      const same = JSON.stringify(old, withSortedKeys) === JSON.stringify(value, withSortedKeys);
      return same ? [] : `${name}[${shown(key)}]: ${shown(old)} -> ${shown(value)}`;
    });
}

/** Zero is set: as a limit, it is the tightest. */
function isUnset(value: unknown): boolean {
  return value !== 0 && (!value || (typeof value === "object" && Object.keys(value).length === 0));
}

/** What a write does to some of a row's properties, in words for a person. A new row shows those that are set. */
export function differenceOf<Row extends object>(
  before: Row | null | undefined,
  after: Row | null | undefined,
  properties: readonly (keyof Row & string)[],
): Difference {
  if (!after) return { action: before ? "DELETED" : "UNCHANGED", details: [] };
  const [was, is] = [pick(before ?? {}, properties), pick(after, properties)];
  const details = changedProperties(was, is).flatMap((property) => {
    const [old, value] = [was[property], is[property]];
    if (!before && isUnset(value)) return [];
    if (isMapping(old) && isMapping(value)) return mappingChanges(snakeCase(property), old, value);
    if (Array.isArray(value))
      return `${snakeCase(property)}: ${listChange((old as string[] | undefined) ?? [], value)}`;
    return `${snakeCase(property)}: ${before ? `${shown(old)} -> ` : ""}${shown(value)}`;
  });
  return { action: !before ? "CREATED" : details.length > 0 ? "UPDATED" : "UNCHANGED", details };
}
