// The one way to read a list from a table. It walks an index in order and stops when its budget is spent, so what it
// costs depends neither on the size of the table nor on how rare the matches are.
import type { EntitySchema } from "@mikro-orm/core";
import type { Lane } from "./database.js";
import { keyProperty } from "./entities/columns.js";
import { type Fragment, joined, sql, verbatim } from "./fragment.js";
import { TableSql } from "./turns/table-sql.js";

/** A row costs one step, and one more for each so many bytes. So a scan returns about 4 MB, and looks at about 40. */
export const SCAN_STEPS = 10_000;
const BYTES_A_STEP = { returned: 400, passed: 4_000 };

/** Without these, a planner whose statistics are behind reads every candidate and sorts them. */
const PLANNER = ["enable_sort", "enable_seqscan", "enable_bitmapscan", "jit"];
const WALK_INDEXES = { text: `select ${PLANNER.map((name) => `set_config('${name}', 'off', true)`).join(", ")}` };

export async function queryByIndex<Row>(lane: Lane, { statement }: Fragment): Promise<Row[]> {
  return (await lane.run([WALK_INDEXES, statement]))[1]?.rows as Row[];
}

export interface Source {
  readonly entity: EntitySchema;
  /** Selects a run of an index that is in the key's order. Unset means the namespace's part of the primary key. */
  readonly run?: Fragment;
  /** Conditions that a match must meet. No index serves them. */
  readonly filters?: readonly Fragment[];
  /** The properties to read. Unset means all. */
  readonly fields?: readonly string[];
}

interface Scan {
  readonly namespace: string;
  /** They are merged by key. No row may be in two. */
  readonly sources: readonly Source[];
  /** A column. Unset means the primary key's. */
  readonly key?: string;
  readonly order: "asc" | "desc";
  /** Keys lie strictly between these. */
  readonly above?: string;
  readonly below?: string;
  /** How many rows to return. */
  readonly most: number;
}

export interface Scanned<Row> {
  readonly rows: Row[];
  /** The key after which to go on. Unset if nothing follows. */
  readonly reached?: string;
}

interface Step<Row> {
  readonly key: string;
  readonly row: Row | null;
  readonly spent: boolean;
}

function walk(lane: Lane, scan: Scan, source: Source, at: number): { steps: Fragment; row: Fragment } {
  const { entity, filters = [], fields } = source;
  const table = new TableSql(lane.em(), entity, fields);
  const key = verbatim(scan.key ?? keyProperty(entity.meta));
  const inNamespace = sql`namespace = ${scan.namespace}`;
  const within = [source.run ?? inNamespace];
  if (scan.above !== undefined) within.push(sql`${key} > ${scan.above}`);
  if (scan.below !== undefined) within.push(sql`${key} < ${scan.below}`);
  const place = verbatim(String(at));
  return {
    steps: sql`select ${key} as key, ${place} as source, ctid as address, ${verbatim(table.bytes)} as bytes,
        ${joined([inNamespace, ...filters], "and")} as matches
      from ${verbatim(table.name)} where ${joined(within, "and")} order by ${key} ${verbatim(scan.order)} offset 0`,
    row: sql`select to_json(r) from (${verbatim(table.select)} where source = ${place} and t.ctid = address) r`,
  };
}

export async function scanRows<Row>(lane: Lane, scan: Scan): Promise<Scanned<Row>> {
  const walks = scan.sources.map((source, at) => walk(lane, scan, source, at));
  const all = (part: "steps" | "row"): Fragment =>
    joined(
      walks.map((each) => each[part]),
      "union all",
    );
  // A row is repeated for each step that it costs, because only a limit stops PostgreSQL from reading on.
  const query = sql`select key, step = ${SCAN_STEPS} as spent,
      case when matches and part = 0 then (${all("row")}) end as row
    from (
      select *, row_number() over () as step from (
        select *, generate_series(0, bytes / case when matches
          then ${BYTES_A_STEP.returned}::int else ${BYTES_A_STEP.passed}::int end) as part
        from (select * from (${all("steps")}) merged order by key ${verbatim(scan.order)} offset 0) ordered
      ) weighed limit ${SCAN_STEPS}
    ) counted where matches and part = 0 or step = ${SCAN_STEPS} limit ${scan.most + 1}`;
  const steps = await queryByIndex<Step<Row>>(lane, query);
  const taken = steps.slice(0, scan.most);
  const last = taken.at(-1);
  return {
    rows: taken.flatMap(({ row }) => (row ? [{ ...row, namespace: scan.namespace }] : [])),
    reached: last?.spent || steps.length > scan.most ? last?.key : undefined,
  };
}

/** The rows that have these ids, by one probe for each. Given a list, the planner would walk the namespace's whole history. */
export async function rowsWithIds<Row>(
  lane: Lane,
  namespace: string,
  entity: EntitySchema,
  ids: readonly string[],
): Promise<Row[]> {
  const select = verbatim(new TableSql(lane.em(), entity).select);
  const query = sql`select r.* from unnest(${ids}::text[]) wanted,
    lateral (${select} where t.namespace = ${namespace} and t.id = wanted offset 0) r`;
  return queryByIndex<Row>(lane, query);
}

/** Every match in the order of the key, a scan at a time. For tables of configuration, and not of history. */
export async function* eachRow<Row>(
  lane: Lane,
  namespace: string,
  source: Omit<Source, "entity"> & { readonly entity: EntitySchema<Row> },
  key?: string,
): AsyncIterable<Row> {
  const scan = { namespace, sources: [source], key, order: "asc", most: 1_000 } as const;
  let above: string | undefined;
  do {
    const { rows, reached }: Scanned<Row> = await scanRows<Row>(lane, { ...scan, above });
    yield* rows;
    above = reached;
  } while (above !== undefined);
}
