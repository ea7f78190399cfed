import pg from "pg";
import { Connection } from "../connection.js";
import { dialectOf } from "../dialect.js";

// The embedded database runs on this thread: it cannot go away, and a long wait only means that it is busy.
const POOL = { min: 1, max: 1, acquireTimeoutMillis: 60_000 };
const LOGIN = { port: 5432, user: "postgres", database: "postgres", ssl: false, application_name: "caproute" };

/** The options with which knex keeps the embedded database's one connection. */
export function embeddedPool(socketDir: string): object {
  const client = dialectOf(async (config) => {
    const client = new pg.Client({ ...LOGIN, ...config, host: socketDir });
    const connection = new Connection(client);
    await client.connect();
    return connection;
  });
  return { client, pool: POOL };
}
