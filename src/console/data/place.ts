import { useEffect, useState } from "preact/hooks";

/** Where the console is: all of it is in the address, so that any view can be shared. */
export interface Place {
  /** `#/activity/tasks/ID` is `["activity", "tasks", "ID"]`. */
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

export type Query = Readonly<Record<string, string | readonly string[] | undefined>>;

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function currentPlace(): Place {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query.join("?")) };
}

/** The address of a page in the current namespace. Empty values are left out. */
export function hrefOf(path: readonly string[], query: Query = {}): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries({ ns: currentPlace().query.get("ns") ?? "", ...query }))
    for (const entry of [value].flat()) if (entry) params.append(name, entry);
  return `#/${path.map(encodeURIComponent).join("/")}${params.size > 0 ? `?${params}` : ""}`;
}

/** With `replace`, Back skips this step: use it for what changes as someone types. */
export function go(path: readonly string[], query: Query = {}, { replace = false } = {}): void {
  if (replace) location.replace(hrefOf(path, query));
  else location.assign(hrefOf(path, query));
}

/** Changes these parts of the address's query, and keeps the rest. An empty value removes its name. */
export function amend(changes: Query, { replace = false } = {}): void {
  // Not through `hrefOf`, which would drop a name that has no value, such as `new`.
  const { query } = currentPlace();
  for (const [name, value] of Object.entries(changes)) {
    query.delete(name);
    for (const entry of [value].flat()) if (entry) query.append(name, entry);
  }
  const href = `${location.hash.split("?")[0] || "#/"}${query.size > 0 ? `?${query}` : ""}`;
  if (replace) location.replace(href);
  else location.assign(href);
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const update = (): void => setPlace(currentPlace());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}
