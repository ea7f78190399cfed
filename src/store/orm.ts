import type { DriverException, EntitySchema } from "@mikro-orm/core";
import { MikroORM, PostgreSqlDriver } from "@mikro-orm/postgresql";
import type { Logger } from "pino";
import { Rejection } from "../core/rejection.js";
import { embeddedPool } from "./embedded/pool.js";
import { HooklessEntityManager } from "./entity-manager.js";
import { MIGRATION_TABLE } from "./migration-table.js";
import { serverPool } from "./postgres/pool.js";

/** A PostgreSQL URL, or the directory that holds the embedded database's socket. */
type Address = { readonly url: URL } | { readonly socketDir: string };

/** Lets a lane's rejections through. MikroORM would copy each into an exception of its own. */
class Driver extends PostgreSqlDriver {
  override convertException(error: Error): DriverException {
    if (error instanceof Rejection) throw error;
    return super.convertException(error);
  }
}

/** Makes the ORM and its pool. Nothing connects until the first statement. */
export function createOrm(address: Address, entities: EntitySchema[], log: Logger): Promise<MikroORM> {
  const driver = "url" in address ? serverPool(address.url, log) : embeddedPool(address.socketDir);
  const report = (message: unknown): void => log.debug({ source: "orm" }, String(message));
  return MikroORM.init({
    entities,
    driver: Driver,
    entityManager: HooklessEntityManager,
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
