import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "./database.js";
import { laterMigration } from "./migrate.js";
import { appliedMigrations } from "./migration-table.js";

const CHECK_MS = 500;

/**
 * Resolves with the reason to stop once a later build has migrated the database, or with nothing when the signal
 * aborts. A replica that went on could pass over what it does not know, such as a new condition of a rule.
 */
export async function whenOutdated(database: Database, signal: AbortSignal): Promise<string | undefined> {
  while (await sleep(CHECK_MS, true, { signal }).catch(() => false)) {
    // The pulse reports a database that is away.
    const reason = laterMigration(await database.withSession(appliedMigrations).catch(() => []));
    if (reason) return reason;
  }
  return undefined;
}
