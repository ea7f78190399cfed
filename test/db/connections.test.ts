import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { asRejection } from "../../src/store/unavailable.js";
import { freePort } from "../support/ports.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { open, rowsOf } from "./opened.js";

const UNAVAILABLE = { reason: "DATABASE_UNAVAILABLE" };
const ONE = [{ one: 1 }];

/** A way to a new database that can be made to swallow everything. */
async function faultyLink(): Promise<{ url: string; silent: boolean }> {
  const target = new URL(await createDatabase());
  const link = { url: "", silent: false };
  const forward = (from: Socket, to: Socket): Socket =>
    from
      .on("data", (data) => link.silent || to.write(data))
      .on("error", () => to.destroy())
      .on("close", () => to.destroy());
  const proxy = createServer((client) => {
    const server = connect(Number(target.port || 5432), target.hostname);
    forward(client, server);
    forward(server, client);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  link.url = Object.assign(new URL(target), { host: `127.0.0.1:${(proxy.address() as AddressInfo).port}` }).href;
  return link;
}

describe.runIf(requiresPostgres())("a session", () => {
  test("answers each statement of a round trip, under the name caproute", async () => {
    const database = await open({ url: `${await createDatabase()}?application_name=other` });
    const results = await database.withSession((session) => session.run("begin; show application_name; commit"));
    expect(results.map(({ command }) => command)).toEqual(["BEGIN", "SHOW", "COMMIT"]);
    expect(results[1]?.rows).toEqual([{ application_name: "caproute" }]);
  });

  test("throws a statement's error as it is, and rolls back", async () => {
    const database = await open({ url: await createDatabase() });
    await expect(rowsOf(database, "begin; create table t (); select 1 / 0")).rejects.toMatchObject({ code: "22012" });
    expect(await rowsOf(database, "select to_regclass('t') as t")).toEqual([{ t: null }]);
  });

  test("a user's text in a failed query is not taken for an outage", async () => {
    const { orm } = await open({ url: await createDatabase() });
    const error = await orm.em.execute("select 'Connection terminated'::int").catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ code: "22P02" });
    expect(asRejection(error)).toBeUndefined();
  });

  test("connections that the server ends, busy or idle, are replaced", async () => {
    const url = await createDatabase();
    const database = await open({ url });
    const endSelf = "select pg_terminate_backend(pg_backend_pid())";
    await expect(rowsOf(database, endSelf)).rejects.toMatchObject(UNAVAILABLE);
    expect(await database.orm.em.execute(endSelf).catch(asRejection)).toMatchObject(UNAVAILABLE);
    await expect.poll(() => rowsOf(database, "select 1 as one")).toEqual(ONE);
    await query(
      url,
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
    );
    await expect.poll(() => rowsOf(database, "select 1 as one")).toEqual(ONE);
  });

  test("a silent database fails sessions, the ORM and new connections, and is used again once it answers", async () => {
    const link = await faultyLink();
    const database = await open({ url: link.url });
    await Promise.all([1, 2].map(() => rowsOf(database, "select pg_sleep(0.1)")));
    link.silent = true;
    const calls = [
      rowsOf(database, "select 1", 100),
      ...[1, 2].map(() => database.orm.em.execute("select 1")),
      database.orm.em.fork().transactional((em) => em.execute("select 1")),
    ];
    expect(await Promise.all(calls.map((call) => call.catch(asRejection)))).toMatchObject(calls.map(() => UNAVAILABLE));
    link.silent = false;
    await expect.poll(() => rowsOf(database, "select 1 as one")).toEqual(ONE);
  });

  test("waits for a lock that outlast their callers leave no backends behind", async () => {
    const url = await createDatabase();
    const [holder, database] = [await open({ url }), await open({ url })];
    const waiting = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
    await holder.withSession(async (session) => {
      await session.run("begin; lock table replica");
      const calls = Array.from({ length: 20 }, () => rowsOf(database, "select from replica", 100).catch(asRejection));
      expect(await Promise.all(calls)).toMatchObject(calls.map(() => UNAVAILABLE));
      await expect.poll(() => query(url, waiting)).toEqual([]);
      expect(await rowsOf(database, "select 1 as one")).toEqual(ONE);
      await session.run("rollback");
    });
  });
});

test.for([
  ["postgres://user:hunter2@127.0.0.1:PORT/db", /cannot use the database at 127.0.0.1:\d+\/db: connect ECONNREFUSED/],
  ["postgres://user@127.0.0.1:PORT/db?password=hunter2", /ECONNREFUSED/],
  ["postgres://user:12/hunter2@127.0.0.1:PORT/db", /URL is not valid/],
  ["postgres://user:hunter2#@127.0.0.1:PORT/db", /URL is not valid/],
  ["mysql://user:hunter2@127.0.0.1:PORT/db", /URL is not valid/],
  ["postgres://user:hunter2@127.0.0.1:PORT,127.0.0.1:PORT/db", /names several hosts/],
  ["postgres://user:hunter2@/db?host=127.0.0.1,127.0.0.1&port=PORT", /names several hosts/],
  ["postgres://user:hunter2,3@127.0.0.1:PORT/db", /ECONNREFUSED/],
  ["postgres://user:hunter2@127.0.0.1:PORT/db?sslcrl=revoked.pem", /has sslcrl, which caproute cannot honour/],
  ["postgres://user:hunter2@127.0.0.1:PORT/db?sslmode=verify", /sslmode is not known/],
  ["postgres://user:hunter2@127.0.0.1:PORT/db?channel_binding=required", /channel_binding is not known/],
  ["password=hunter2", /URL is not valid/],
] as const)("the error for %s keeps the password to itself", async ([template, message]) => {
  const url = template.replaceAll("PORT", String(await freePort()));
  const error = await open({ url }).catch((thrown: unknown) => thrown);
  expect(String(error)).toMatch(message);
  expect(inspect(error, { depth: null })).not.toContain("hunter2");
});
