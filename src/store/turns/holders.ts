// A replica that freezes while it holds a lock would stall the others. Each holder says how long it may stay silent.
import type { Logger } from "pino";
import type { Database, Session } from "../database.js";

/** How often a blocked replica looks whether the holder is overdue. */
export const LOCK_TIMEOUT_MS = 500;
const LEAST_PATIENCE_MS = 3_000;
const MOST_PATIENCE_MS = 120_000;
const PING_MS = 1_000;
const HOLDER = "caproute turn ";

/** For a holder that writes about so many rows. */
export function patienceFor(weight: number): number {
  return Math.round(Math.min(MOST_PATIENCE_MS, LEAST_PATIENCE_MS + 2 * weight));
}

/** Breaks a holder's silence while its process runs, but not for good: work that hangs must lose the lock too. */
export async function showingLife<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
  let pings = MOST_PATIENCE_MS / PING_MS;
  const timer = setInterval(() => pings-- > 0 && session.ping(), PING_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** The settings, for one transaction, of a holder whose patience is in an SQL expression. */
export function holderSettings(patience: string): string {
  return `set_config('application_name', '${HOLDER}' || ${patience}, true),
    set_config('idle_in_transaction_session_timeout', ${patience}::text, true)`;
}

/** For a function with a variable `settings`. An assignment starts no statement, as `perform` would. */
export function markHolder(patience: string): string {
  return `if ${patience} > 0 then settings := concat(${holderSettings(patience)}); end if`;
}

/** `idle_in_transaction_session_timeout` does not see a holder that froze in the middle of a message. */
const END_OVERDUE = `select pid, pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and xact_start is not null and wait_event_type = 'Client'
    and state_change < clock_timestamp() - substring(application_name from '^${HOLDER}([0-9]{1,9})$')::int * interval '1 ms'`;

export async function endFrozenHolders(database: Database, log: Logger): Promise<void> {
  for (const { pid } of await database.query(END_OVERDUE))
    log.warn({ backend: pid }, "ended a frozen holder of a lock");
}
