import type { Database } from "../../store/database.js";
import type { Job } from "./job.js";

const MOST_ROWS = 1_000;

/** Forgets replicas that died without signing off. One that was only frozen writes its row again. */
export function deadReplicas(database: Database): Job {
  const statement = `delete from replica where id in (
    select id from replica where seen_time < now() - interval '1 minute' limit ${MOST_ROWS} for update skip locked)
    returning id`;
  return {
    name: "replica",
    everyMs: 60_000,
    async *run() {
      const [result] = await database.withSession((session) => session.run(statement));
      yield result?.rows.length ?? 0;
    },
  };
}
