import type { Database } from "../../store/database.js";
import { literal } from "../../store/sql.js";
import type { Job } from "./job.js";

const PAGE_ROWS = 1_000;
const ROUND_MS = 10_000;
/** Rows that had to stay are passed over until the walk starts afresh, at least this often. */
const RESTART_SECONDS = 3_600;

/** A table whose primary key is `(namespace, key)`, where the key sorts by `create_time`. */
export interface Retention {
  readonly table: string;
  readonly key: string;
  readonly seconds: number;
  /** The column from which a row's age is counted. A row in which it is null stays. */
  readonly since: string;
  /** A table with the same key, whose rows go with these. */
  readonly companion?: string;
}

/** Deletes rows past their retention. It walks the primary key from the old end, so writers keep up no time index. */
export function oldRows(database: Database, { table, key, seconds, since, companion }: Retention): Job {
  const isOld = (column: string): string => `now() - ${column} > make_interval(secs => ${seconds})`;
  const passed = new Map<string, string>();
  let started = performance.now();

  async function ask(statement: string): Promise<Record<string, unknown> | undefined> {
    const [result] = await database.withSession((session) => session.run(statement));
    return result?.rows[0];
  }

  function ahead(namespace: string): string {
    const last = passed.get(namespace);
    return `namespace = ${literal(namespace)}${last === undefined ? "" : ` and ${key} > ${literal(last)}`}`;
  }

  function alongside(namespace: string): string {
    if (!companion) return "";
    return `, too as (delete from ${companion} where namespace = ${literal(namespace)} and ${key} = any(array(select ${key} from gone)))`;
  }

  async function* walk(namespace: string): AsyncIterable<number> {
    // One row is enough to show that a namespace has nothing old.
    for (let size = 1; ; size = PAGE_ROWS) {
      const page = await ask(`select max(${key})::text as last, count(*)::int as rows
        from (select ${key}, create_time from ${table} where ${ahead(namespace)} order by ${key} limit ${size}) page
        where ${isOld("create_time")}`);
      if (typeof page?.last !== "string") return;
      // Rows that another replica is deleting are skipped, so that neither waits.
      const gone = await ask(`with gone as (delete from ${table} where ctid = any(array(
          select ctid from ${table} where ${ahead(namespace)} and ${key} <= ${literal(page.last)} and ${isOld(since)}
          for update skip locked)) returning ${key}) ${alongside(namespace)}
        select count(*)::int as rows from gone`);
      passed.set(namespace, page.last);
      yield Number(gone?.rows);
      if (page.rows !== size) return;
    }
  }

  return {
    name: table,
    everyMs: ROUND_MS,
    async *run() {
      if (performance.now() - started > Math.min(seconds, RESTART_SECONDS) * 1000) {
        passed.clear();
        started = performance.now();
      }
      // Names come from the table itself, because its rows can outlive their namespace.
      for (let namespace = ""; ; yield 0) {
        const next = await ask(`select min(namespace) as name from ${table} where namespace > ${literal(namespace)}`);
        if (typeof next?.name !== "string") return;
        namespace = next.name;
        yield* walk(namespace);
      }
    },
  };
}
