import type { SqlLane } from "../../store/database.js";
import { moveMark, namespacesBehind } from "../../store/turns/last-leases.js";
import type { Job } from "./job.js";
import { oldRows } from "./old-rows.js";

const COUNT_EVERY_MS = 60_000;
/** A load reads this many leases at no cost that matters, so a quiet namespace is left alone. */
const FEW_LEASES = 1_000;

/** Deletes old leases. First it counts them into each agent's last lease, which would otherwise go with them. */
export function oldLeases(database: SqlLane, seconds: number): Job {
  const deletion = oldRows(database, { table: "lease", key: "id", since: "end_time", seconds });
  // The larger a page, the fewer writes for each agent. But calls wait while the embedded database works.
  const page = database.embedded ? 1_000 : 50_000;
  let countTime = -Infinity;

  async function* count(): AsyncIterable<number> {
    for (let after: string | undefined = ""; after !== undefined; yield 0) {
      const names: string[] = await namespacesBehind(database, after, seconds / 2, FEW_LEASES);
      for (const name of names)
        for (let full = true; full; yield 0) full = (await moveMark(database, name, page)) === page;
      after = names.at(-1);
    }
  }

  return {
    ...deletion,
    async *run() {
      const started = performance.now();
      if (started >= countTime) {
        yield* count();
        countTime = started + COUNT_EVERY_MS;
      }
      yield* deletion.run();
    },
  };
}
