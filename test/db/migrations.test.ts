import { Migration } from "@mikro-orm/migrations";
import { describe, expect, onTestFinished, test } from "vitest";
import { migrationsList } from "../../migrations/index.js";
import { advanceFencing, moveToPostgres } from "../../src/server/maintenance.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { open } from "./opened.js";

describe.runIf(requiresPostgres())("migrations", () => {
  test("they produce exactly the entities' schema (if not: npm run migration)", async () => {
    const { orm } = await open({ url: await createDatabase() });
    expect(await orm.schema.getUpdateSchemaSQL({ wrap: false })).toBe("");
  });

  test("replicas that start together migrate once", async () => {
    const url = await createDatabase();
    await Promise.all(Array.from({ length: 6 }, () => open({ url })));
    const applied = await query(url, "select name from mikro_orm_migrations order by id");
    expect(applied).toEqual(migrationsList.map(({ name }) => ({ name })));
  });

  test("a database from a later version is refused", async () => {
    const url = await createDatabase();
    await open({ url });
    await query(url, "insert into mikro_orm_migrations (name) values ('9999-future')");
    await expect(open({ url })).rejects.toThrow(/"9999-future", which this build does not know/);
  });

  test("a later build adds its migration when it serves, and not when it mends or refuses a database", async () => {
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
    await advanceFencing({ url });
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

  test("a database that is not UTF8 is refused", async () => {
    const utf8 = await createDatabase();
    const name = `${new URL(utf8).pathname.slice(1)}_latin`;
    await query(utf8, `create database ${name} template template0 encoding 'LATIN1' locale 'C'`);
    const url = Object.assign(new URL(utf8), { pathname: name }).href;
    await expect(open({ url })).rejects.toThrow(/encoding is LATIN1, and caproute needs UTF8/);
  });
});
