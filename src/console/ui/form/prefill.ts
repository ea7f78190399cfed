// Values that a link gives a form: `new.NAME=…` for a new one, and `with.NAME=…` for an edit. Neither saves anything.
import { isList, type Values, without } from "./merge.js";

/** The part of an address's query whose names start with `prefix` and a dot. */
export function partOf(query: URLSearchParams, prefix: string): URLSearchParams {
  return new URLSearchParams([...query].filter(([key]) => key.startsWith(`${prefix}.`)));
}

function filled(value: unknown, path: string, query: URLSearchParams): unknown {
  const given = query.getAll(path);
  if (isList(value)) return [...value, ...without([...new Set(given)], value)];
  if (Array.isArray(value)) return value.map((entry, at) => filled(entry, `${path}.${at}`, query));
  if (typeof value === "object" && value !== null)
    return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, filled(it, `${path}.${name}`, query)]));
  if (given.length === 0) return value;
  return typeof value === "boolean" ? given[0] === "true" : given[0];
}

/** A list gains the entries, and any other value is replaced. A name can lead into a value, as `tiers.0.spillAfter` does. */
export function prefilled<V extends Values>(
  values: V,
  prefix: string,
  query: URLSearchParams,
  fixed: readonly string[],
): V {
  const kept = Object.entries(values).filter(([name]) => fixed.includes(name));
  return { ...(filled(values, prefix, query) as V), ...Object.fromEntries(kept) };
}
