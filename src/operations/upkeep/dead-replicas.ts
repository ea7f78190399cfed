import type { SqlLane } from "../../store/database.js";
import type { Job } from "./job.js";

const MOST_ROWS = 1_000;

const FORGET = `delete from replica where id in (
  select id from replica where seen_time < now() - interval '1 minute' limit $1 for update skip locked) returning id`;

/** Forgets replicas that have stopped or died. One that was only frozen writes its row again. */
export function deadReplicas(database: SqlLane): Job {
  return {
    name: "replica",
    everyMs: 60_000,
    async *run() {
      yield (await database.query(FORGET, [MOST_ROWS])).length;
    },
  };
}
