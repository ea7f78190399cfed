import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lockDirectory } from "../../src/store/embedded/directory-lock.js";
import { scratchDirectory } from "../support/scratch.js";
import { open, rowsOf } from "./opened.js";

test("an embedded database opens on a long path and after a half-made start, alone, and keeps its rows", async () => {
  const dataDir = join(scratchDirectory(), "é long name ".repeat(12));
  mkdirSync(join(dataDir, "postgres.new"), { recursive: true });
  writeFileSync(join(dataDir, "postgres.new", "PG_VERSION"), "");

  const first = await open({ dataDir });
  expect(await first.orm.schema.getUpdateSchemaSQL({ wrap: false })).toBe("");
  expect(statSync(join(dataDir, "run")).mode & 0o777).toBe(0o700);
  await expect(open({ dataDir })).rejects.toThrow(/another caproute is using it/);
  await expect(rowsOf(first, "begin; insert into replica values ('lost', now()); select 1 / 0")).rejects.toThrow();
  await rowsOf(first, "insert into replica values ('kept', now())");
  await first.close();

  expect(await rowsOf(await open({ dataDir }), "select id from replica")).toEqual([{ id: "kept" }]);
});

test("two that lock a directory together never both win", async () => {
  for (let round = 0; round < 5; round++) {
    const directory = scratchDirectory();
    const results = await Promise.allSettled([lockDirectory(directory), lockDirectory(directory)]);
    const winners = results.filter((result) => result.status === "fulfilled");
    await Promise.all(winners.map(({ value: unlock }) => unlock()));
    expect(winners.length).toBeLessThan(2);
  }
});

test.each([
  ["17\n", /those of PostgreSQL 17, and this caproute embeds PostgreSQL 19; run the caproute version that wrote them/],
  [undefined, /PG_VERSION is missing or damaged; restore a backup/],
])("a directory whose PG_VERSION is %j is refused with a remedy, and left as it is", async (major, message) => {
  const dataDir = scratchDirectory();
  mkdirSync(join(dataDir, "postgres/base"), { recursive: true });
  if (major) writeFileSync(join(dataDir, "postgres/PG_VERSION"), major);
  await expect(open({ dataDir })).rejects.toThrow(message);
  expect(readdirSync(join(dataDir, "postgres"))).toHaveLength(major ? 2 : 1);
});
