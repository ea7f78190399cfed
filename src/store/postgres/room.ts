import type { Database } from "../database.js";
import type { Gauge } from "../disk.js";
import { sqlState } from "../sql.js";
import { isDiskFull } from "../unavailable.js";

/**
 * A row of `replica` that stands for no replica. It tells those that have had no write fail, or that start later, that
 * the disk is full. That table's few rows fit in pages that it already has.
 */
const MARK = "'disk full'";
export const MARKED_FULL = `exists (select from replica where id = ${MARK})`;
export const UNMARK_FULL = `delete from replica where id = ${MARK}`;
const MARK_FULL = `insert into replica (id, seen_time) values (${MARK}, 'epoch') on conflict do nothing`;

/** Spills 32 MB to a temporary file beside the tables. That takes no rights and no WAL, and leaves nothing behind. */
const FILL_FILE = `begin; set local work_mem = '64kB';
  select set_config('temp_tablespaces', coalesce(min(quote_ident(spcname)), ''), true)
    from pg_class join pg_tablespace t on t.oid = reltablespace where pg_class.oid = 'change_log'::regclass;
  select count(*) from unnest(array_fill(repeat('x', 1000), array[32000]));
  rollback`;

/** Some hosts keep temporary files on another disk, so a table must take 64 kB too. */
const FILL_TABLE = `begin;
  insert into change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes)
    select '', pg_backend_pid(), '', '', now(), string_agg(md5(n::text), '') from generate_series(1, 2000) n;
  rollback`;

const OVER_TEMP_FILE_LIMIT = "53400";

/** PostgreSQL does not say how much room it has, and small writes go on working on a full disk. So this takes some. */
export function serverGauge(withSession: Database["withSession"]): Gauge {
  const run = (statements: string): Promise<unknown> => withSession((session) => session.run(statements));
  return {
    shortage: () => undefined,
    async hasRoom() {
      try {
        await run(FILL_FILE).catch((error: unknown) => {
          if (sqlState(error) !== OVER_TEMP_FILE_LIMIT) throw error;
        });
        await run(FILL_TABLE);
        return true;
      } catch (error) {
        if (!isDiskFull(error)) throw error;
        await run(MARK_FULL);
        return false;
      }
    },
  };
}
