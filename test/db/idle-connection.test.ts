import type { Socket } from "node:net";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { ServerConnection } from "../../src/store/postgres/connection.js";
import { createDatabase } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";

test.runIf(requiresPostgres())("a statement sent just as an idle connection's timer fires is answered", async () => {
  const client = new pg.Client(await createDatabase());
  await client.connect();
  const connection = new ServerConnection(client, () => undefined);
  onTestFinished(() => connection.destroy());
  await connection.send("select 1", 1_000);
  const results = await new Promise<pg.QueryResult[]>((resolve) => {
    (client.connection.stream as Socket).once("timeout", () => resolve(connection.send("select pg_sleep(0.05)")));
  });
  expect(results).toMatchObject([{ command: "SELECT" }]);
});
