// An append checks that its lease is live under this lock, which no turn takes. A reader that has seen an attempt end
// and then takes it finds all that the attempt will ever store: earlier appends have committed, and later ones are refused.
import type { Statement } from "../database.js";

const KEY = "'task_events'::regclass::oid::int, hashtext($1)";

/** It must be a statement of its own, since one that waits for a lock sees the database as it was before the wait. */
export function lockEvents(namespace: string, to: "append" | "read"): Statement {
  return { text: `select pg_advisory_xact_lock${to === "read" ? "_shared" : ""}(${KEY})`, values: [namespace] };
}
