import type { Database } from "../../store/database.js";
import type { Job } from "./job.js";

/** A page is copied to the WAL when it first changes, so this bounds what a checkpoint writes as well as a recovery. */
const WAL_BYTES = 8 * 1024 * 1024;

/** Does for the embedded database what PostgreSQL's checkpointer would. */
export function checkpoints(database: Database): Job {
  const isDue = `select from pg_control_checkpoint() where pg_current_wal_insert_lsn() - redo_lsn > ${WAL_BYTES}`;
  return {
    name: "checkpoint",
    everyMs: 250,
    async *run() {
      await database.withSession(async (session) => {
        const [due] = await session.run(isDue);
        if (due?.rows.length) await session.run("checkpoint");
      });
      yield 0;
    },
  };
}
