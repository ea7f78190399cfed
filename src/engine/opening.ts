import type { EntitySchema } from "@mikro-orm/core";
import { MOST_GRACE, OUTAGE_AFTER } from "../core/commands/due.js";
import type { HeartbeatRow } from "../core/fleet/rows.js";
import type { Session } from "../store/database.js";
import { HeartbeatEntity } from "../store/entities/fleet.js";
import { literal, textArray, timestamp, toMillis } from "../store/sql.js";
import type { Lookup } from "./command.js";
import { type Head, type LogEntry, readHead, selectHead } from "./head.js";
import type { Store } from "./store.js";

/** What a turn knows once it holds the lock. */
export interface Opening {
  readonly head: Head;
  readonly entries: readonly LogEntry[];
  readonly created: boolean;
  readonly found: ReadonlyMap<EntitySchema, readonly object[]>;
}

export interface OpeningRequest {
  readonly namespace: string;
  readonly lock: readonly string[];
  readonly revision: number;
  readonly creates: boolean;
  readonly lookups: readonly Lookup[];
}

export function lookupStatements(
  { tables }: Store,
  namespace: string,
  lookups: readonly Lookup[],
  reading: "rows" | "presence" = "rows",
): [EntitySchema, string][] {
  const merged = new Map<string, { entity: EntitySchema; property: string | undefined; values: Set<string> }>();
  for (const { entity, by } of lookups) {
    if (by?.values.length === 0) continue;
    const id = `${entity.meta.className} ${by?.property}`;
    const entry = merged.get(id) ?? { entity, property: by?.property, values: new Set() };
    for (const value of by?.values ?? []) entry.values.add(value);
    merged.set(id, entry);
  }
  return Array.from(merged.values(), ({ entity, property, values }) => [
    entity,
    property
      ? tables(entity).lookUp(namespace, property, textArray(values), reading)
      : tables(entity).select(namespace),
  ]);
}

/** The first round trip: takes the lock, then reads the head, the log and what the commands look up. */
export async function openTurn(store: Store, session: Session, request: OpeningRequest): Promise<Opening> {
  const { namespace } = request;
  const lock = [...request.lock];
  if (request.creates) {
    const values = `${literal(namespace)}, 0, '', 0, clock_timestamp()`;
    const columns = "name, revision, turn_id, sequence, alive_time";
    lock.splice(-1, 0, `insert into namespace (${columns}) values (${values}) on conflict do nothing returning name`);
  }
  const lookups = lookupStatements(store, namespace, request.lookups);
  const statements = [...lock, selectHead(namespace, request.revision), ...lookups.map(([, statement]) => statement)];
  const sent = performance.now();
  const results = await session.run(statements.join(";\n"));

  const found = new Map<EntitySchema, readonly object[]>();
  for (const [at, [entity]] of lookups.entries())
    found.set(entity, (found.get(entity) ?? []).concat(results[lock.length + 2 + at]?.rows ?? []));
  const created = request.creates && results[lock.length - 2]?.rows.length === 1;
  return { ...readHead(results.slice(lock.length), namespace, store, sent), created, found };
}

export interface DueHeartbeats {
  readonly rows: readonly HeartbeatRow[];
  /** No other heartbeat runs out before this. */
  readonly nextDueTime: number;
}

/** Reads the stored deadlines when one may have passed: other replicas move them without a word in the log. */
export async function readDueHeartbeats(
  { tables }: Store,
  session: Session,
  namespace: string,
  { now, aliveTime, heartbeatDueTime }: Head,
): Promise<DueHeartbeats> {
  const horizon = now + (now - aliveTime > OUTAGE_AFTER ? MOST_GRACE : 0);
  if (heartbeatDueTime === null || heartbeatDueTime > horizon)
    return { rows: [], nextDueTime: heartbeatDueTime ?? Infinity };
  const [due, rest] = await session.run(`
    ${tables(HeartbeatEntity).select(namespace, `t.expire_time <= ${timestamp(horizon)}`)};
    select ${toMillis("min(expire_time)")} as next from heartbeat
    where namespace = ${literal(namespace)} and expire_time > ${timestamp(horizon)}`);
  return {
    rows: (due?.rows ?? []) as unknown as HeartbeatRow[],
    nextDueTime: (rest?.rows[0]?.next as number | null) ?? Infinity,
  };
}
