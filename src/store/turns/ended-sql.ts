import type { HistoryKeys } from "../store.js";

/** Where each kind of key is looked for. */
export const PROBES = {
  leaseIds: { table: "lease", column: "id" },
  leaseRequests: { table: "lease", column: "request_key" },
  taskIds: { table: "task", column: "id" },
  taskRequests: { table: "task", column: "request_key" },
} as const satisfies Record<keyof HistoryKeys, object>;

export type Probe = keyof typeof PROBES;

/** Selects the `ctid` of the ended rows of a namespace that have one of the keys in a `jsonb` array. */
export function endedRows(probe: Probe, namespace: string, keys: string): string {
  const { table, column } = PROBES[probe];
  // A request key has an index of its own, which the planner passes over if it sees the namespace.
  const inside = column === "id" ? `and namespace = ${namespace}` : "";
  return `select e.ctid from jsonb_array_elements_text(${keys}) wanted_key,
    lateral (select ctid, namespace, end_time from ${table} where ${column} = wanted_key ${inside} offset 0) e
    where e.namespace = ${namespace} and e.end_time is not null`;
}
