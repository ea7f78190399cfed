import { Migration } from "@mikro-orm/migrations";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { migrationsList } from "../../migrations/index.js";
import { moveToPostgres } from "../../src/replica/maintenance.js";
import { unmetRequirement } from "../../src/store/requirements.js";
import { loadIntoPostgres, releases } from "../releases/release.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { open } from "./opened.js";

const SHARED = "select name from mikro_orm_migrations order by id";

test("a server older than the oldest supported version is refused", () => {
  const facts = { encoding: "UTF8", role: "app", schema: "public", awaitsStandby: false };
  expect(unmetRequirement({ ...facts, major: 11, version: "11.3" })).toMatch(
    /is PostgreSQL 11.3, and caproute needs 12/,
  );
  expect(unmetRequirement({ ...facts, major: 12, version: "12.0" })).toBeUndefined();
});

describe.runIf(requiresPostgres())("migrations", () => {
  test("they produce exactly the entities' schema (if not: npm run migration)", async () => {
    const { orm } = await open({ url: await createDatabase() });
    expect(await orm.schema.getUpdateSchemaSQL({ wrap: false })).toBe("");
  });

  test("replicas that start together migrate once", async () => {
    const url = await createDatabase();
    await Promise.all(Array.from({ length: 6 }, () => open({ url })));
    const applied = await query(url, "select name from caproute_migration order by name");
    expect(applied).toEqual(migrationsList.map(({ name }) => ({ name })));
  });

  test("a database from a later version is refused", async () => {
    const url = await createDatabase();
    await open({ url });
    await query(url, "insert into caproute_migration (name) values ('9999-future')");
    await expect(open({ url })).rejects.toThrow(/"9999-future", which this build does not know/);
  });

  test("a later build adds its migration when it serves, and not when it refuses a database", async () => {
    const url = await createDatabase();
    await open({ url });
    await query(url, "insert into namespace values ('n', 0, '', 0, now())");
    class AddNote extends Migration {
      override up(): void {
        this.addSql("alter table namespace add note text default 'added'");
      }
    }
    migrationsList.push({ name: "9999-add-note", class: AddNote });
    onTestFinished(() => void migrationsList.pop());

    await expect(moveToPostgres("unused", url)).rejects.toThrow("already holds caproute's data");
    expect((await query(url, "select * from namespace"))[0]).not.toHaveProperty("note");
    await open({ url });
    expect(await query(url, "select note from namespace")).toEqual([{ note: "added" }]);
  });

  test("a migration that fails leaves nothing behind", async () => {
    const url = await createDatabase();
    await query(url, "create table waiter (id int)");
    await expect(open({ url })).rejects.toThrow(/"waiter" already exists/);
    expect(await query(url, "select tablename from pg_tables where schemaname = 'public'")).toEqual([
      { tablename: "waiter" },
    ]);
  });

  test("another application's migrations are neither read nor changed, and their table is not made", async () => {
    const [alone, shared] = [await createDatabase(), await createDatabase()];
    await query(
      shared,
      `create table mikro_orm_migrations (id serial, name varchar(255));
      insert into mikro_orm_migrations (name) values ('0001-initial'), ('Migration20240101')`,
    );
    for (const url of [alone, shared, shared]) await open({ url });
    expect(await query(alone, "select to_regclass('mikro_orm_migrations') as t")).toEqual([{ t: null }]);
    expect(await query(shared, SHARED)).toEqual([{ name: "0001-initial" }, { name: "Migration20240101" }]);
  });

  test("a database of 0.1.0 gains one row in the shared table, which stops replicas of 0.1.0", async () => {
    const { dump } = releases().find(({ version }) => version === "0.1.0");
    const { databaseUrl: url } = await loadIntoPostgres(dump);
    await query(url, "insert into mikro_orm_migrations (name) values ('Migration20240101')");
    await Promise.all([open({ url }), open({ url })]);
    expect((await query(url, SHARED)).map(({ name }) => name)).toEqual([
      "0001-initial-94d6d3ad",
      "Migration20240101",
      "caproute-0.2.0-or-later",
    ]);
    expect(await query(url, "select from caproute_migration")).toHaveLength(migrationsList.length);
  });

  test("a migration outlasts a deadlock with an earlier replica that still writes", async () => {
    const { databaseUrl: url } = await loadIntoPostgres(releases().find(({ version }) => version === "0.1.0").dump);
    const earlier = new pg.Client(url);
    await earlier.connect();
    onTestFinished(() => earlier.end());
    // It looks for the deadlock last, so the migration is the one that PostgreSQL ends.
    await earlier.query("begin; set local deadlock_timeout = '30s'; lock table lease in row exclusive mode");
    const waited = "select from pg_locks where not granted and relation = 'lease'::regclass";
    const writing =
      earlier.query(`do $$ begin while not exists (${waited}) loop perform pg_sleep(0.01); end loop; end $$;
      lock table namespace in row exclusive mode; commit`);
    await Promise.all([writing, open({ url })]);
    expect(await query(url, "select from caproute_migration")).toHaveLength(migrationsList.length);
  });

  test("tables go in the first schema of the search path, and one put before it later starts no empty caproute", async () => {
    const url = await createDatabase();
    const withPath = (path: string) => ({ url: `${url}?options=${encodeURIComponent(`-c search_path=${path}`)}` });
    await query(url, "create schema own; create schema later");
    await open(withPath("own,public"));
    expect(await query(url, "select schemaname from pg_tables where tablename = 'lease'")).toEqual([
      { schemaname: "own" },
    ]);
    await expect(open(withPath("later,own"))).rejects.toThrow(/tables are in the schema own, which is not the first/);
    await expect(open(withPath("missing"))).rejects.toThrow(/may use no schema of its search_path/);
  });

  test("a database that is not UTF8 is refused", async () => {
    const utf8 = await createDatabase();
    const name = `${new URL(utf8).pathname.slice(1)}_latin`;
    await query(utf8, `create database ${name} template template0 encoding 'LATIN1' locale 'C'`);
    const url = Object.assign(new URL(utf8), { pathname: name }).href;
    await expect(open({ url })).rejects.toThrow(/encoding is LATIN1, and caproute needs UTF8/);
  });
});
