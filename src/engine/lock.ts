import { createHash } from "node:crypto";
import type { Session } from "../store/database.js";
import { literal } from "../store/sql.js";
import type { Store } from "./store.js";

/** A turn that leaves the database waiting for this long is taken for frozen. */
const HOLDER_TIMEOUT_MS = 3_000;
/** How often a blocked replica looks whether the holder is overdue. */
const LOCK_TIMEOUT_MS = 500;
const BULKY_TIMEOUT_MS = 60_000;

/** By this `application_name` a blocked replica knows which session is the holder, and that it is caproute's. */
function holderName(namespace: string): string {
  return `caproute turn ${createHash("sha256").update(namespace).digest("hex").slice(0, 16)}`;
}

/**
 * Begins a turn and takes the namespace's lock, in three statements. Everything is set for the transaction alone, so
 * it holds behind PgBouncer.
 */
export function lockStatements({ database }: Store, namespace: string): string[] {
  const settings = {
    // Every statement of a turn probes an index. Left to its statistics, the planner scans a table that grew quickly.
    enable_seqscan: "off",
    enable_hashjoin: "off",
    enable_mergejoin: "off",
    jit: "off",
    ...(!database.embedded && {
      application_name: holderName(namespace),
      lock_timeout: String(LOCK_TIMEOUT_MS),
      idle_in_transaction_session_timeout: String(HOLDER_TIMEOUT_MS),
    }),
  };
  const calls = Object.entries(settings).map(([name, value]) => `set_config('${name}', '${value}', true)`);
  return [
    "begin isolation level read committed",
    `select concat(${calls.join(", ")})`,
    `select from namespace where name = ${literal(namespace)} for no key update`,
  ];
}

/** Ends a holder that froze in the middle of a statement, which `idle_in_transaction_session_timeout` does not see. */
export async function endOverdueHolder({ database, log }: Store, namespace: string): Promise<void> {
  const [ended] = await database.withSession((session) =>
    session.run(`select pid, pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and application_name = '${holderName(namespace)}'
        and xact_start is not null and wait_event_type = 'Client'
        and state_change < clock_timestamp() - interval '${HOLDER_TIMEOUT_MS} milliseconds'`),
  );
  for (const { pid } of ended?.rows ?? []) log.warn({ namespace, backend: pid }, "ended a frozen holder of the lock");
}

/** Gives a bulky turn more time. A replica that waits for the lock still ends a holder that is overdue. */
export async function patientSession({ database }: Store, session: Session): Promise<Session> {
  if (!database.embedded) await session.run(`set local idle_in_transaction_session_timeout = ${BULKY_TIMEOUT_MS}`);
  return { run: (statements) => session.run(statements, BULKY_TIMEOUT_MS) };
}
