import type { SqlLane } from "../../store/database.js";
import type { Job } from "./job.js";

/** A vacuum reads only the pages that changed since the last, so small steps keep each one short. */
const LEAST_ROWS = 2_000;
/**
 * PostgreSQL leaves the indexes alone until 2% of a table's pages hold dead rows. Then it reads them whole, and cannot
 * be paused. Steps well below that leave this one pass little else to do.
 */
const VACUUM_SHARE = 0.005;
const ANALYZE_SHARE = 0.2;
/** Of the two billion transactions after which ids wrap around. */
const OLDEST_TRANSACTION = 50_000_000;

/** Does for the embedded database what autovacuum would, one table at a time. Tables of long values count apart. */
export function vacuums(database: SqlLane, oldestTransaction = OLDEST_TRANSACTION): Job {
  const over = (count: string, share: number): string => `${count} > ${LEAST_ROWS} + ${share} * reltuples`;
  // A crash clears the counters, but the pages that the table has gained still show.
  const newPages = `pg_stat_get_last_vacuum_time(oid) is null and relnamespace <> 'pg_catalog'::regnamespace
    and pg_relation_size(oid) / 8192 - relpages > 1000 + ${VACUUM_SHARE} * relpages`;
  // Frozen pages are never read again, not even against wraparound.
  const due = `select format('vacuum (freeze, process_toast off) %s', oid::regclass) as statement
    from pg_class where relkind in ('r', 't') and (
      ${over("greatest(pg_stat_get_dead_tuples(oid), pg_stat_get_ins_since_vacuum(oid))", VACUUM_SHARE)}
      or ${newPages} or greatest(age(relfrozenxid), mxid_age(relminmxid)) > $1)
    union all select format('analyze %s', oid::regclass) from pg_class
    where relkind = 'r' and relnamespace = 'public'::regnamespace
      and ${over("pg_stat_get_mod_since_analyze(oid)", ANALYZE_SHARE)}`;
  return {
    name: "vacuum",
    everyMs: 1_000,
    async *run() {
      for (const { statement } of await database.query<{ statement: string }>(due, [oldestTransaction])) {
        await database.query(statement);
        yield 0;
      }
    },
  };
}
