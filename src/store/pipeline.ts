import pg from "pg";
import type { Statement } from "./database.js";

/**
 * Sends statements with their values in one message. pg gives each its own round trip, by ending it with a Sync. None
 * is prepared under a name, so they pass any PgBouncer.
 */
export function sendPipelined(client: pg.Client, statements: readonly Statement[]): Promise<pg.QueryResult[]> {
  return new Promise((resolve, reject) => {
    const all = new pg.Query({ text: "" }, (error, results) => (error ? reject(error) : resolve([results].flat())));
    all.submit = (connection) => {
      const unsynced: pg.Connection = Object.create(connection, { sync: { value: () => undefined } });
      connection.stream.cork();
      for (const statement of statements)
        new pg.Query({ queryMode: "extended", ...statement } as pg.QueryConfig).submit(unsynced);
      connection.sync();
      connection.stream.uncork();
    };
    client.query(all);
  });
}
