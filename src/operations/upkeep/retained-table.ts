import type { SqlLane } from "../../store/database.js";

export const PAGE_ROWS = 1_000;

/** The type of each kind of key, and a value that sorts before all of its kind. */
const KEYS = { id: { type: "text", least: "" }, revision: { type: "bigint", least: "-1" } } as const;

/** A table whose primary key is `(namespace, key)`, where the key sorts by `create_time`. */
export interface Retention {
  readonly table: "change_log" | "watch_log" | "lease" | "decision" | "delivery" | "task" | "seen_event" | "approval";
  readonly key: keyof typeof KEYS;
  readonly seconds: number;
  /** The column from which a row's age is counted. A row in which it is null stays. */
  readonly since: "create_time" | "last_time" | "end_time";
  /** Tables with the same key, whose rows go with these. */
  readonly companions?: readonly ("delivery_input" | "task_payload" | "task_checkpoint")[];
  /** A table with any number of rows for each of these, which go first. `column` holds the key. */
  readonly parts?: { readonly table: "task_events"; readonly column: "task_id" };
}

/** The rows of a namespace whose keys come after `after`. Unset means all. */
export interface Remainder {
  readonly namespace: string;
  readonly after: string | undefined;
}

/** The statements of upkeep on one table. Each goes by the primary key, and reads a bounded part of it. */
export class RetainedTable {
  constructor(
    private readonly database: SqlLane,
    private readonly retention: Retention,
  ) {}

  /** The next page of namespaces. They come from the table itself, because its rows can outlive their namespace. */
  async namespacesAfter(namespace: string): Promise<string[]> {
    const { table } = this.retention;
    const rows = await this.database.query<{ name: string }>(
      `with recursive names (name) as (
        select min(namespace) from ${table} where namespace > $1
        union all select (select min(namespace) from ${table} where namespace > name) from names where name is not null)
      select name from names where name is not null limit $2`,
      [namespace, PAGE_ROWS],
    );
    return rows.map(({ name }) => name);
  }

  /** How many seconds ago the first row of each remainder was made. Empty remainders are left out. */
  firstAges(remainders: readonly Remainder[]): Promise<{ namespace: string; age: number }[]> {
    const { table, key } = this.retention;
    const { type, least } = KEYS[key];
    return this.database.query(
      `select namespace, date_part('epoch', now() - create_time) as age
      from unnest($1::text[], $2::${type}[]) remainder (namespace, after), lateral (
        select create_time from ${table} where namespace = remainder.namespace and ${key} > remainder.after
        order by ${key} limit 1) first`,
      [remainders.map(({ namespace }) => namespace), remainders.map(({ after = least }) => after)],
    );
  }

  /** How many rows of a remainder's first page were made before the retention, and the key of the last of them. */
  async oldPart({ namespace, after }: Remainder): Promise<{ last: string; rows: number } | undefined> {
    const { table, key, seconds } = this.retention;
    const [part] = await this.database.query<{ last: string; rows: number }>(
      `select max(${key})::text as last, count(*)::int as rows
      from (select ${key}, create_time from ${table} where namespace = $1 and ${key} > $2 order by ${key} limit $3) page
      where now() - create_time > make_interval(secs => $4) having count(*) > 0`,
      [namespace, after ?? KEYS[key].least, PAGE_ROWS, seconds],
    );
    return part;
  }

  /** Deletes a page of the parts of what may go up to the key `last`. */
  async removeParts({ namespace, after }: Remainder, last: string): Promise<number> {
    const { table, key, since, parts, seconds } = this.retention;
    if (!parts) return 0;
    const [gone] = await this.database.query<{ rows: number }>(
      `with gone as (delete from ${parts.table} where ctid = any(array(
        select part.ctid from ${table} whole, lateral (
          select ctid from ${parts.table} where namespace = $1 and ${parts.column} = whole.${key}
          limit $5 for update skip locked) part
        where namespace = $1 and ${key} > $2 and ${key} <= $3 and now() - ${since} > make_interval(secs => $4)
        limit $5)) returning 1)
      select count(*)::int as rows from gone`,
      [namespace, after ?? KEYS[key].least, last, seconds, PAGE_ROWS],
    );
    return gone?.rows ?? 0;
  }

  /** Deletes what may go up to the key `last`. Rows that another replica is deleting are skipped, so neither waits. */
  async remove({ namespace, after }: Remainder, last: string): Promise<number> {
    const { table, key, since, companions = [], parts, seconds } = this.retention;
    const alongside = companions.map(
      (companion) => `, ${companion}_too as (
      delete from ${companion} where namespace = $1 and ${key} = any(array(select ${key} from gone)))`,
    );
    // Nothing would find the parts of a row that has gone.
    const hasNoParts = parts
      ? `and (select 1 from ${parts.table} where namespace = $1 and ${parts.column} = ${table}.${key} limit 1) is null`
      : "";
    const [gone] = await this.database.query<{ rows: number }>(
      `with gone as (delete from ${table} where ctid = any(array(
        select ctid from ${table} where namespace = $1 and ${key} > $2 and ${key} <= $3
          and now() - ${since} > make_interval(secs => $4) ${hasNoParts} for update skip locked)) returning ${key})
      ${alongside.join("")} select count(*)::int as rows from gone`,
      [namespace, after ?? KEYS[key].least, last, seconds],
    );
    return gone?.rows ?? 0;
  }
}
