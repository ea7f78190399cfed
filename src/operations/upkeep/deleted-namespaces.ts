import type { Context } from "../../api/context.js";
import { DELETED_NAMES, freeName, removeRows, tablesToEmpty } from "../../store/deletion.js";
import type { Job } from "./job.js";

/** A row can be a megabyte, or take thousands of others along, so steps start small and grow while they are quick. */
const FIRST_ROWS = 16;
const MOST_ROWS = 2_048;
const STEP_MS = 50;
const MOST_NAMESPACES = 100;

/** Removes the rows of deleted namespaces. It keeps no progress of its own, so any replica can go on after a crash. */
export function deletedNamespaces({ database, log }: Context): Job {
  const lane = database.forJob("deletion");
  const tables = tablesToEmpty(lane);

  async function* empty(namespace: string): AsyncGenerator<number> {
    for (const table of tables) {
      for (let most = FIRST_ROWS; ; ) {
        const started = performance.now();
        const removed = await removeRows(lane, namespace, table, most);
        const isQuick = performance.now() - started < STEP_MS;
        if (removed === undefined) return;
        yield removed;
        if (removed < most) break;
        most = isQuick ? Math.min(MOST_ROWS, most * 2) : Math.max(FIRST_ROWS, most / 2);
      }
    }
    if (await freeName(lane, namespace, tables)) log.info({ namespace }, "removed the last of a deleted namespace");
  }

  return {
    name: "deleted namespaces",
    everyMs: 2_000,
    async *run() {
      const names = await lane.query<{ name: string }>(`${DELETED_NAMES} order by random() limit ${MOST_NAMESPACES}`);
      const walks = new Set(names.map(({ name }) => empty(name)));
      // A step of each in turn, so that a small namespace does not wait for a large one.
      while (walks.size > 0)
        for (const walk of walks) {
          const step = await walk.next();
          if (step.done) walks.delete(walk);
          else yield step.value;
        }
    },
  };
}
