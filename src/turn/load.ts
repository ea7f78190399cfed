import { Fleet } from "../core/fleet/fleet.js";
import { type AgentRow, keyOf, type Rows, TABLES, type Table } from "../core/fleet/rows.js";
import { literal } from "../db/sql.js";
import { FLEET_ENTITIES } from "./entities.js";
import type { Memory } from "./memory.js";
import type { Store } from "./store.js";

const LOAD_TIMEOUT_MS = 60_000;

/** These tables also hold history. */
const LIVE: Partial<Record<Table, string>> = { lease: "t.active_agent_id is not null", task: "t.end_time is null" };

/** Reads a namespace from one snapshot, without its lock. Undefined if there is no such namespace. */
export async function load({ database, tables }: Store, namespace: string): Promise<Memory | undefined> {
  const name = literal(namespace);
  const statements = [
    "begin isolation level repeatable read read only",
    `select revision::float8, turn_id as "turnId" from namespace where name = ${name}`,
    `select a.name, string_agg(c.capability, E'\\n') as capabilities
      from agent a join agent_capability c on c.agent_id = a.id where a.namespace = ${name} group by a.name`,
    ...TABLES.map((table) => tables(FLEET_ENTITIES[table]).select(namespace, LIVE[table])),
    "commit",
  ];
  const [, heads, declared, ...results] = await database.withSession((session) =>
    session.run(statements.join(";\n"), LOAD_TIMEOUT_MS),
  );
  const head = heads?.rows[0] as Pick<Memory, "revision" | "turnId"> | undefined;
  if (!head) return undefined;

  const patterns = new Map(declared?.rows.map((row) => [row.name, row.capabilities as string]));
  const withPatterns = (row: AgentRow): AgentRow => ({
    ...row,
    capabilities: patterns.get(row.name)?.split("\n").sort() ?? [],
  });
  const fleet = new Fleet();
  for (const [at, table] of TABLES.entries()) {
    const rows = [...(results[at]?.rows ?? [])] as unknown as Rows[Table][];
    // Principals take their place in the rotation in the order of their first waiter.
    if (table === "waiter") (rows as Rows["waiter"][]).sort((a, b) => a.arrival - b.arrival);
    for (const row of rows)
      fleet.apply(table, keyOf(table, row), table === "agent" ? withPatterns(row as AgentRow) : row);
  }
  return { fleet, revision: head.revision, turnId: head.turnId };
}
