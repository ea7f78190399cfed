import type { Database } from "../../store/database.js";
import { literal } from "../../store/sql.js";
import type { Job } from "./job.js";

const PAGE_ROWS = 1_000;

/** Forgets kinds of request that have not been seen for a while. Their ids are hashes, so a round walks them all. */
export function unseenRoutes(database: Database, seconds: number): Job {
  const pageAfter = (namespace: string, id: string): string => `with
    page as (select namespace, id from seen_route where (namespace, id) > (${literal(namespace)}, ${literal(id)})
      order by namespace, id limit ${PAGE_ROWS}),
    gone as (delete from seen_route where ctid = any(array(
      select seen.ctid from seen_route seen join page using (namespace, id)
      where now() - seen_time > make_interval(secs => ${seconds}) for update of seen skip locked)) returning 1)
    select namespace, id, (select count(*)::int from gone) as rows from page order by namespace desc, id desc limit 1`;
  return {
    name: "seen_route",
    everyMs: 600_000,
    async *run() {
      for (let statement = pageAfter("", ""); ; ) {
        const [result] = await database.withSession((session) => session.run(statement));
        const last = result?.rows[0];
        if (!last) return;
        yield Number(last.rows);
        statement = pageAfter(String(last.namespace), String(last.id));
      }
    },
  };
}
