// What `caproute database` does: work on the stored data itself, with no server running.
import { existsSync } from "node:fs";
import { pino } from "pino";
import { copyDatabase, type OnCopied } from "../store/copy.js";
import type { Database } from "../store/database.js";
import { clusterIn, markMoved } from "../store/embedded/data-directory.js";
import { ENTITIES } from "../store/entities/all.js";
import type { Expectation } from "../store/migrate.js";
import { type DatabaseLocation, nameOf, openDatabase } from "../store/open.js";
import { parseDatabaseUrl } from "../store/postgres/url.js";

export { nameOf };

async function using<Result>(
  location: DatabaseLocation,
  expected: Expectation,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  if ("dataDir" in location && !existsSync(clusterIn(location.dataDir)))
    throw new Error(`${nameOf(location)} holds no embedded database; give the --data-dir that the server used`);
  const database = await openDatabase(location, ENTITIES, pino({ level: "silent" }), expected);
  return work(database).finally(() => database.close());
}

/** Moves an embedded database to PostgreSQL, and answers with the count of rows for each table. */
export function moveToPostgres(dataDir: string, url: string, onCopied?: OnCopied): Promise<Map<string, number>> {
  // Marked first, so that a move that is killed half-way leaves no two copies that can be served.
  const retire = (): void => markMoved(dataDir, parseDatabaseUrl(url).label);
  return using({ url }, "empty", (target) =>
    using({ dataDir }, "any", (source) => copyDatabase(source, target, retire, onCopied)),
  );
}
