import type { SqlLane } from "../../store/database.js";
import type { Job } from "./job.js";
import { PAGE_ROWS, type Remainder, RetainedTable, type Retention } from "./retained-table.js";

const ROUND_MS = 10_000;
/** Rows that had to stay are passed over until the walk starts afresh, at least this often. */
const RESTART_SECONDS = 3_600;

/**
 * Deletes rows past their retention. It walks the primary key from the old end, so writers keep up no time index.
 * Only a namespace with an old row gets statements of its own, and no round runs before a row can be old.
 */
export function oldRows(database: SqlLane, retention: Retention): Job {
  const { seconds } = retention;
  const table = new RetainedTable(database, retention);
  const passed = new Map<string, string>();
  const remainderOf = (namespace: string): Remainder => ({ namespace, after: passed.get(namespace) });
  let restartTime = -Infinity;
  let dueTime = -Infinity;

  async function* walk(namespace: string): AsyncIterable<number> {
    for (let full = true; full; ) {
      const part = await table.oldPart(remainderOf(namespace));
      if (!part) return;
      for (let parts = PAGE_ROWS; retention.parts && parts === PAGE_ROWS; yield parts)
        parts = await table.removeParts(remainderOf(namespace), part.last);
      const removed = await table.remove(remainderOf(namespace), part.last);
      passed.set(namespace, part.last);
      full = part.rows === PAGE_ROWS;
      yield removed;
    }
  }

  return {
    name: retention.table,
    everyMs: ROUND_MS,
    async *run() {
      const started = performance.now();
      if (started >= restartTime) {
        passed.clear();
        restartTime = started + Math.min(seconds, RESTART_SECONDS) * 1_000;
        dueTime = started;
      }
      if (started < dueTime) return;
      let greatestAge = 0;
      for (let after: string | undefined = ""; after !== undefined; yield 0) {
        const names = await table.namespacesAfter(after);
        if (names.length === 0) break;
        for (const { namespace, age } of await table.firstAges(names.map(remainderOf))) {
          greatestAge = Math.max(greatestAge, age);
          if (age > seconds) yield* walk(namespace);
        }
        after = names[PAGE_ROWS - 1];
      }
      dueTime = started + (seconds - greatestAge) * 1_000;
    },
  };
}
