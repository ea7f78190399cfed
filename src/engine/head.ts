import { Rejection } from "../core/rejection.js";
import { quote } from "../core/words.js";
import type { StatementResult } from "../store/database.js";
import type { LogEntryRow, NamespaceRow } from "../store/entities/fleet.js";
import { literal, toMillis } from "../store/sql.js";
import type { Store } from "./store.js";

/** A replica that has not been seen for this long is taken for dead, and its waiting calls and streams are withdrawn. */
export const REPLICA_TIMEOUT = "interval '3 seconds'";

export const LIVE_REPLICAS = `array(select id from replica where seen_time > clock_timestamp() - ${REPLICA_TIMEOUT})`;

/** Where a namespace stands, and the time. */
export interface Head extends Omit<NamespaceRow, "name"> {
  /** The time of a turn, which never goes back. */
  readonly now: number;
  /** What the database's clock reads, which is earlier than `now` after it was set back. */
  readonly clock: number;
  readonly liveReplicas: ReadonlySet<string>;
}

/** The head as a turn leaves it. Infinity stands for nothing due. */
export interface Standing extends Pick<Head, "revision" | "turnId" | "sequence" | "now"> {
  readonly dueTime: number;
  readonly heartbeatDueTime: number;
}

export type LogEntry = Omit<LogEntryRow, "createTime">;

export function namespaceNotFound(namespace: string): Rejection {
  return new Rejection(
    "NAMESPACE_NOT_FOUND",
    `namespace ${quote(namespace)} does not exist; check the name, or create it with PutNamespace`,
    { field: "namespace" },
  );
}

/**
 * Two statements: the head, then the log after `revision`. Neither may be the one that takes the lock, whose snapshot
 * and `now()` date from before the wait for it.
 */
export function selectHead(namespace: string, revision: number): string {
  const name = literal(namespace);
  return `select revision::float8, turn_id as "turnId", sequence::float8, ${toMillis("alive_time")} as "aliveTime",
      ${toMillis("due_time")} as "dueTime", ${toMillis("heartbeat_due_time")} as "heartbeatDueTime",
      ${toMillis("greatest(clock_timestamp(), alive_time)")} as now, ${toMillis("clock_timestamp()")} as clock,
      ${LIVE_REPLICAS} as replicas
    from namespace where name = ${name};
    select revision::float8, turn_id as "turnId", previous_turn_id as "previousTurnId", changes
    from change_log where namespace = ${name} and revision > ${revision} order by change_log.revision`;
}

export function readHead(
  [heads, log]: readonly StatementResult[],
  namespace: string,
  { replica, clock }: Store,
  sent: number,
): { head: Head; entries: LogEntry[] } {
  const row = heads?.rows[0] as (Omit<Head, "liveReplicas"> & { replicas: string[] }) | undefined;
  if (!row) throw namespaceNotFound(namespace);
  clock.observe(row.clock, sent);
  return {
    head: { ...row, liveReplicas: new Set(row.replicas).add(replica) },
    entries: (log?.rows ?? []) as LogEntry[],
  };
}
