// What `caproute database` does: work on the stored data itself, with no server running.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pino } from "pino";
import { copyDatabase } from "../db/copy.js";
import { clusterIn, markMoved } from "../db/data-directory.js";
import type { Database } from "../db/database.js";
import { type DatabaseLocation, openDatabase } from "../db/open.js";
import { parseDatabaseUrl } from "../db/url.js";
import { ENTITIES } from "../features/entities.js";

/** Ids hold the counter in twelve hexadecimal digits. Half of that range is kept for the grants themselves. */
const MOST_COUNTER = 2 ** 47;

async function using<Result>(
  location: DatabaseLocation,
  mustExist: boolean,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  if ("dataDir" in location && !existsSync(clusterIn(location.dataDir)))
    throw new Error(
      `${resolve(location.dataDir)} holds no embedded database; give the --data-dir that the server used`,
    );
  const database = await openDatabase(location, ENTITIES, pino({ level: "silent" }), { mustExist });
  return work(database).finally(() => database.close());
}

/** Moves an embedded database to PostgreSQL, and answers with the count of rows for each table. */
export function moveToPostgres(dataDir: string, url: string): Promise<Map<string, number>> {
  const { label } = parseDatabaseUrl(url);
  return using({ dataDir }, true, async (source) => {
    const counts = await using({ url }, false, (target) => copyDatabase(source, target));
    markMoved(dataDir, label);
    return counts;
  });
}

/** Skips `count` fencing tokens in every namespace, and answers with the highest that each has now passed. */
export function advanceFencing(location: DatabaseLocation, count: number): Promise<Map<string, number>> {
  return using(location, true, (database) =>
    database.withSession(async (session) => {
      const update = `update namespace set sequence = sequence + ${count}`;
      const results = await session.run(`begin; ${update}; select name, sequence::float8 from namespace order by name`);
      const reached = new Map(results.at(-1)?.rows.map(({ name, sequence }) => [String(name), Number(sequence)]));
      if (Math.max(...reached.values()) > MOST_COUNTER)
        throw new Error(`that would take fencing tokens past ${MOST_COUNTER}; give a smaller --by`);
      await session.run("commit");
      return reached;
    }),
  );
}
