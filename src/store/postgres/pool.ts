import type { Logger } from "pino";
import { dialectOf } from "../dialect.js";
import { Abandoned } from "./abandoned.js";
import { connectorFor } from "./connect.js";
import { ServerConnection } from "./connection.js";

const POOL = {
  min: 1,
  // The tenth connection of a replica is the one that looks after those that were abandoned.
  max: 9,
  acquireTimeoutMillis: 5_000,
  // Longer than two attempts to connect, with and without TLS, so that the pool never loses count of one.
  createTimeoutMillis: 7_000,
  destroyTimeoutMillis: 2_000,
};

/** The options with which knex keeps a pool of `ServerConnection`s. */
export function serverPool(url: URL, log: Logger): object {
  const connect = connectorFor(url);
  const abandoned = new Abandoned(connect, log);

  const open: Parameters<typeof dialectOf>[0] = async (config) =>
    new ServerConnection(await connect(config), (connection) => abandoned.add(connection));

  class Dialect extends dialectOf(open) {
    /** One that is unfit keeps its place in the pool until its backend is gone, so that no other is opened beside it. */
    async releaseConnection(connection: ServerConnection): Promise<void> {
      if (connection.unfit)
        connection.end(() => abandoned.whenGone(connection, () => super.releaseConnection(connection)));
      else await super.releaseConnection(connection);
    }

    destroy(callback?: () => void): Promise<void> {
      abandoned.close();
      return super.destroy(callback);
    }
  }

  return { client: Dialect, pool: POOL };
}
