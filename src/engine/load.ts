import { Fleet } from "../core/fleet/fleet.js";
import { type AgentRow, keyOf, type Rows, TABLES, type Table } from "../core/fleet/rows.js";
import { FLEET_ENTITIES } from "../store/entities/fleet.js";
import { literal } from "../store/sql.js";
import type { Memory } from "./memory.js";
import type { Store } from "./store.js";

const LOAD_TIMEOUT_MS = 60_000;
/** Rows are fetched in pages, so that what reading them leaves behind is collected young and never swells the heap. */
const PAGE_ROWS = 2_000;

/** These tables also hold history. */
const LIVE: Partial<Record<Table, string>> = { lease: "t.active_agent_id is not null", task: "t.end_time is null" };

function selectLive({ tables }: Store, namespace: string, table: Table): string {
  const rows = tables(FLEET_ENTITIES[table]).select(namespace, LIVE[table]);
  // Principals take their place in the rotation in the order of their first waiter.
  if (table === "waiter") return `${rows} order by t.arrival`;
  if (table !== "agent") return rows;
  const patterns = `select capability from agent_capability where agent_id = ${literal(`${namespace}/`)} || a.name`;
  return `select a.*, to_json(array(${patterns})) as capabilities from (${rows}) a`;
}

/** Sorts an agent's patterns, and keeps one copy of the text of each however many agents hold it. */
function withSharedPatterns({ index }: Fleet, row: AgentRow): AgentRow {
  return { ...row, capabilities: row.capabilities.map((text) => index.get(text)?.text ?? text).sort() };
}

/** Reads a namespace from one snapshot, without its lock. Undefined if there is no such namespace. */
export function load(store: Store, namespace: string): Promise<Memory | undefined> {
  const fetchPage = (table: Table): string => `fetch ${PAGE_ROWS} from "live_${table}"`;
  const opening = [
    "begin isolation level repeatable read read only",
    "set local jit = off",
    // Every row will be read, so the plans are not to favour the first ones.
    "set local cursor_tuple_fraction = 1",
    ...TABLES.map((table) => `declare "live_${table}" no scroll cursor for ${selectLive(store, namespace, table)}`),
    `select revision::float8, turn_id as "turnId" from namespace where name = ${literal(namespace)}`,
    ...TABLES.map(fetchPage),
  ];
  return store.database.withSession(async (session) => {
    const [heads, ...firstPages] = (await session.run(opening.join(";\n"), LOAD_TIMEOUT_MS)).slice(-1 - TABLES.length);
    const fleet = new Fleet();
    for (const [at, table] of TABLES.entries()) {
      for (let page = firstPages[at]; page; ) {
        for (const row of page.rows as unknown as Rows[Table][])
          fleet.apply(table, keyOf(table, row), table === "agent" ? withSharedPatterns(fleet, row as AgentRow) : row);
        [page] = page.rows.length < PAGE_ROWS ? [] : await session.run(fetchPage(table), LOAD_TIMEOUT_MS);
      }
    }
    await session.run("commit");
    const head = heads?.rows[0] as Pick<Memory, "revision" | "turnId"> | undefined;
    return head && { fleet, revision: head.revision, turnId: head.turnId };
  });
}
