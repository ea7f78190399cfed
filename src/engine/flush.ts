import type { EntitySchema } from "@mikro-orm/core";
import type { Write } from "../core/fleet/change-log.js";
import type { Change } from "../core/fleet/rows.js";
import type { BulkTable } from "../store/bulk-table.js";
import type { Session, StatementResult } from "../store/database.js";
import { FLEET_ENTITIES } from "../store/entities/fleet.js";
import { literal, timestamp } from "../store/sql.js";
import type { Carried } from "./command.js";
import type { Standing } from "./head.js";
import type { Store } from "./store.js";

/** All that a turn stores. */
export interface Closing {
  readonly namespace: string;
  readonly previousTurnId: string;
  readonly after: Standing;
  readonly changes: readonly Change[];
  readonly writes: readonly Write[];
  readonly carried: readonly Carried[];
}

type AsSql = (json: string) => string;

function write(
  table: BulkTable,
  namespace: string,
  kind: Carried["kind"],
  rows: readonly object[],
  json: string,
): string[] {
  if (kind !== "update") return [table[kind](namespace, json)];
  const properties = Object.keys(rows[0] ?? {});
  return table.storesAnyOf(properties) ? [table.update(namespace, json, properties)] : [];
}

/** Keeps the join table in step with the agents' patterns. A deleted agent's go by cascade. */
function capabilityStatements(namespace: string, changes: readonly Change[], asSql: AsSql): string[] {
  const added: object[] = [];
  const removed: object[] = [];
  for (const { table, key, before, row } of changes) {
    if (table !== "agent" || !row || before?.capabilities === row.capabilities) continue;
    const [had, has] = [new Set(before?.capabilities), new Set(row.capabilities)];
    const id = `${namespace}/${key}`;
    for (const capability of has) if (!had.has(capability)) added.push({ id, capability });
    for (const capability of had) if (!has.has(capability)) removed.push({ id, capability });
  }
  const source = (rows: object[]): string =>
    `json_to_recordset(${asSql(JSON.stringify(rows))}) as x(id text, capability text)`;
  return [
    removed.length > 0 &&
      `delete from agent_capability c using ${source(removed)} where c.agent_id = x.id and c.capability = x.capability`,
    added.length > 0 &&
      `insert into agent_capability (agent_id, capability) select id, capability from ${source(added)}`,
  ].filter((statement) => statement !== false);
}

/** One statement for each table and kind. A row's writes are merged first, so that their order does not matter. */
function carriedStatements({ tables }: Store, namespace: string, carried: readonly Carried[], asSql: AsSql): string[] {
  const latest = new Map<EntitySchema, Map<unknown, Carried>>();
  for (const next of carried) {
    const rows = latest.get(next.entity) ?? new Map<unknown, Carried>();
    const key = (next.row as Record<string, unknown>)[tables(next.entity).key];
    const earlier = rows.get(key);
    if (!earlier) rows.set(key, next);
    else if (next.kind === "update") rows.set(key, { ...earlier, row: { ...earlier.row, ...next.row } });
    else rows.set(key, next.kind === "insert" ? { ...next, kind: "upsert" } : next);
    latest.set(next.entity, rows);
  }
  return [...latest].flatMap(([entity, rows]) => {
    const groups = new Map<string, { kind: Carried["kind"]; rows: object[] }>();
    for (const { kind, row } of rows.values()) {
      const id = kind === "update" ? Object.keys(row).sort().join() : kind;
      const group = groups.get(id) ?? { kind, rows: [] };
      group.rows.push(row);
      groups.set(id, group);
    }
    return [...groups.values()].flatMap((group) =>
      write(tables(entity), namespace, group.kind, group.rows, asSql(JSON.stringify(group.rows))),
    );
  });
}

/** Writes the turn's rows and its log entry; with a `condition`, only if that holds. */
export function writeStatements(store: Store, closing: Closing, condition?: string): string[] {
  const { namespace, after, writes } = closing;
  const asSql: AsSql = condition ? (json) => `case when ${condition} then ${literal(json)}::json end` : literal;
  const statements: string[] = [];
  const logged: string[] = [];
  for (const { table, kind, rows } of writes) {
    const json = JSON.stringify(rows);
    logged.push(`{"table":"${table}","kind":"${kind}","rows":${json}}`);
    statements.push(...write(store.tables(FLEET_ENTITIES[table]), namespace, kind, rows, asSql(json)));
  }
  statements.push(...capabilityStatements(namespace, closing.changes, asSql));
  statements.push(...carriedStatements(store, namespace, closing.carried, asSql));
  if (writes.length > 0)
    statements.push(`insert into change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes)
      select ${literal(namespace)}, ${after.revision}, ${literal(after.turnId)}, ${literal(closing.previousTurnId)},
        ${timestamp(after.now)}, ${literal(`[${logged.join()}]`)} where ${condition ?? "true"}`);
  return statements;
}

/** Moves the head. It ends in its `where` clause, to which conditions can be added. */
export function headUpdate({ namespace, after }: Closing, aliveTime: string): string {
  return `update namespace set revision = ${after.revision}, turn_id = ${literal(after.turnId)},
    sequence = ${after.sequence}, alive_time = ${aliveTime}, due_time = ${timestamp(after.dueTime)},
    heartbeat_due_time = ${timestamp(after.heartbeatDueTime)} where name = ${literal(namespace)}`;
}

/** Sends the statements and a commit in one round trip. */
export async function commit(session: Session, statements: readonly string[]): Promise<StatementResult[]> {
  const text = `${statements.join(";\n")};\ncommit`;
  // A large fleet file takes the database a while in which it says nothing: allow 10 s more for each megabyte.
  const results = await session.run(text, text.length > 100_000 ? 5_000 + text.length / 100 : undefined);
  if (results.at(-1)?.command !== "COMMIT") throw new Error(`the commit answered ${results.at(-1)?.command}`);
  return results;
}
