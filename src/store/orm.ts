import type { EntitySchema } from "@mikro-orm/core";
import { MikroORM } from "@mikro-orm/postgresql";
import type { Logger } from "pino";
import { MIGRATION_TABLE } from "./migration-table.js";
import { serverPool } from "./postgres/pool.js";

// The embedded database runs on this thread: it cannot go away, and a long wait only means that it is busy.
const EMBEDDED_POOL = { min: 1, max: 1, acquireTimeoutMillis: 60_000 };
const EMBEDDED_LOGIN = { port: 5432, user: "postgres", database: "postgres", ssl: false, application_name: "caproute" };

/** A PostgreSQL URL, or the directory that holds the embedded database's socket. */
export type Address = { readonly url: URL } | { readonly socketDir: string };

/** Makes the ORM and its pool. Nothing connects until the first statement. */
export function createOrm(address: Address, entities: EntitySchema[], log: Logger): Promise<MikroORM> {
  const driver =
    "url" in address
      ? serverPool(address.url, log)
      : { connection: { ...EMBEDDED_LOGIN, host: address.socketDir }, pool: EMBEDDED_POOL };
  const report = (message: unknown): void => log.debug({ source: "orm" }, String(message));
  return MikroORM.init({
    entities,
    dbName: "postgres",
    connect: false,
    ensureDatabase: false,
    forceUtcTimezone: true,
    // So that a comparison with the entities passes over this table.
    migrations: { tableName: MIGRATION_TABLE },
    logger: report,
    colors: false,
    driverOptions: {
      ...driver,
      log: { warn: report, error: report, deprecate: report, debug: report },
    },
  });
}
