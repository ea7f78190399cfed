import type { SqlLane } from "../../store/database.js";
import type { Job } from "./job.js";

const PAGE_ROWS = 1_000;

const SWEEP_PAGE = `with
  page as (select namespace, id from seen_route where (namespace, id) > ($1, $2) order by namespace, id limit $3),
  gone as (delete from seen_route where ctid = any(array(
    select seen.ctid from seen_route seen join page using (namespace, id)
    where now() - seen_time > make_interval(secs => $4) for update of seen skip locked)) returning 1)
  select namespace, id, (select count(*)::int from gone) as removed from page order by namespace desc, id desc limit 1`;

/** The last row of a page. */
interface Swept {
  readonly namespace: string;
  readonly id: string;
  readonly removed: number;
}

/** Forgets kinds of request that have not been seen for a while. Their ids are hashes, so a round walks them all. */
export function unseenRoutes(database: SqlLane, seconds: number): Job {
  async function sweepAfter(namespace: string, id: string): Promise<Swept | undefined> {
    return (await database.query<Swept>(SWEEP_PAGE, [namespace, id, PAGE_ROWS, seconds]))[0];
  }
  return {
    name: "seen_route",
    everyMs: 600_000,
    async *run() {
      for (let last = await sweepAfter("", ""); last; last = await sweepAfter(last.namespace, last.id))
        yield last.removed;
    },
  };
}
