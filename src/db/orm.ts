import type { EntitySchema } from "@mikro-orm/core";
import { MikroORM } from "@mikro-orm/postgresql";
import type { Logger } from "pino";
import { type Connection, dropWhenSilent } from "./session.js";

const CONNECT_MS = 3_000;

const SERVER_POOL = {
  min: 1,
  max: 10,
  acquireTimeoutMillis: 5_000,
  createTimeoutMillis: 5_000,
  destroyTimeoutMillis: 1_000,
  afterCreate(connection: Connection, done: () => void): void {
    dropWhenSilent(connection);
    done();
  },
};

// The embedded database runs on this thread: it cannot go away, and a long wait only means that it is busy.
const EMBEDDED_POOL = { min: 1, max: 1, acquireTimeoutMillis: 60_000 };

/** A PostgreSQL URL, or the directory that holds the embedded database's socket. */
export type Address = { readonly url: string } | { readonly socketDir: string };

/** Makes the ORM and its pool. Nothing connects until the first statement. */
export function createOrm(address: Address, entities: EntitySchema[], log: Logger): Promise<MikroORM> {
  const connection =
    "url" in address
      ? // pg reads the URL itself, because MikroORM would drop `sslmode` and the other parameters.
        { connectionString: address.url, connectionTimeoutMillis: CONNECT_MS, keepAlive: true }
      : { host: address.socketDir, port: 5432, user: "postgres", database: "postgres", ssl: false };
  const report = (message: unknown): void => log.debug({ source: "orm" }, String(message));
  return MikroORM.init({
    entities,
    dbName: "postgres",
    connect: false,
    ensureDatabase: false,
    forceUtcTimezone: true,
    logger: report,
    colors: false,
    driverOptions: {
      connection: { ...connection, application_name: "caproute" },
      pool: "url" in address ? SERVER_POOL : EMBEDDED_POOL,
      log: { warn: report, error: report, deprecate: report, debug: report },
    },
  });
}
