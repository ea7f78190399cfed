import type { SqlLane } from "../../store/database.js";
import type { Job } from "./job.js";

/** A page is copied to the WAL when it first changes, so this bounds what a checkpoint writes as well as a recovery. */
const WAL_BYTES = 8 * 1024 * 1024;
const IS_DUE = "select 1 from pg_control_checkpoint() where pg_current_wal_insert_lsn() - redo_lsn > $1";

/** Does for the embedded database what PostgreSQL's checkpointer would. */
export function checkpoints(database: SqlLane): Job {
  return {
    name: "checkpoint",
    everyMs: 250,
    async *run() {
      if ((await database.query(IS_DUE, [WAL_BYTES])).length > 0) await database.query("checkpoint");
      yield 0;
    },
  };
}
