import { Fleet } from "../../core/fleet/fleet.js";
import type { AgentRow } from "../../core/fleet/rows/agents.js";
import { keyOf, type Rows, TABLES, type Table } from "../../core/fleet/rows/tables.js";
import type { Sliced } from "../../core/slices.js";
import type { Database } from "../database.js";
import { FLEET_ENTITIES } from "../entities/fleet.js";
import { DELETED_TURN, type Store, type Version } from "../store.js";
import { LAST_LEASES } from "./last-leases.js";
import { TableSql } from "./table-sql.js";

const LOAD_TIMEOUT_MS = 60_000;
/** Rows are fetched in pages, so that what reading them leaves behind is collected young and never swells the heap. */
const PAGE_ROWS = 1_000;
/** One agent can hold thousands of patterns. */
const PAGE_AGENTS = 100;

/** These tables also hold history. */
const LIVE: Partial<Record<Table, string>> = { lease: "t.active_agent_id is not null", task: "t.end_time is null" };

function selectLive({ orm }: Database, table: Table): string {
  if (table === "lastLease") return LAST_LEASES;
  const rows = `${new TableSql(orm, FLEET_ENTITIES[table]).select} where t.namespace = $1 and ${LIVE[table] ?? "true"}`;
  // Principals take their place in the rotation in the order of their first waiter.
  if (table === "waiter") return `${rows} order by t.arrival`;
  if (table !== "agent") return rows;
  const patterns = "select capability from agent_capability where agent_id = $1 || '/' || a.name";
  return `select a.*, to_json(array(${patterns})) as capabilities from (${rows}) a`;
}

/** Sorts an agent's patterns, and keeps one copy of the text of each however many agents hold it. */
function withSharedPatterns({ index }: Fleet, row: AgentRow): AgentRow {
  return { ...row, capabilities: row.capabilities.map((text) => index.get(text)?.text ?? text).sort() };
}

function* applyPage(fleet: Fleet, table: Table, rows: readonly Rows[Table][]): Sliced<void> {
  for (const row of rows) {
    fleet.apply(table, keyOf(table, row), table === "agent" ? withSharedPatterns(fleet, row as AgentRow) : row);
    yield;
  }
}

export function load(
  database: Database,
  ...[namespace, inSlices]: Parameters<Store["load"]>
): ReturnType<Store["load"]> {
  const pageSize = (table: Table): number => (table === "agent" ? PAGE_AGENTS : PAGE_ROWS);
  const fetchPage = (table: Table): string => `fetch ${pageSize(table)} from "live_${table}"`;
  const values = [namespace];
  const first = [
    { text: "begin isolation level repeatable read read only" },
    // Every row will be read, so the plans are not to favour the first ones.
    { text: "select set_config('cursor_tuple_fraction', '1', true), set_config('jit', 'off', true)" },
    ...TABLES.map((table) => ({
      text: `declare "live_${table}" no scroll cursor for ${selectLive(database, table)}`,
      values,
    })),
    {
      text: `select revision::float8, turn_id as "turnId" from namespace where name = $1 and turn_id <> '${DELETED_TURN}'`,
      values,
    },
    ...TABLES.map((table) => ({ text: fetchPage(table) })),
  ];
  return database.withSession(async (session) => {
    const [heads, ...firstPages] = (await session.run(first, LOAD_TIMEOUT_MS)).slice(-1 - TABLES.length);
    const version = heads?.rows[0] as Version | undefined;
    const fleet = new Fleet();
    for (const [at, table] of TABLES.entries()) {
      for (let page = firstPages[at]; version && page?.rows.length; ) {
        const rows = page.rows as unknown as Rows[Table][];
        // The database makes the next page meanwhile.
        const next = rows.length < pageSize(table) ? [] : session.run(fetchPage(table), LOAD_TIMEOUT_MS);
        [[page]] = await Promise.all([next, inSlices(applyPage(fleet, table, rows))]);
      }
    }
    await session.run("commit");
    return version && { ...version, fleet };
  });
}
