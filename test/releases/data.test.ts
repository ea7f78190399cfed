import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { clusterIn } from "../../src/store/embedded/data-directory.js";
import type { DatabaseLocation } from "../../src/store/open.js";
import { open, rowsOf } from "../db/opened.js";
import { createDatabase, findPostgres, query, startPostgres } from "../support/postgres.js";
import { runCli } from "../support/process.js";
import { requiresOwnPostgres, requiresPostgres } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { adminOf, expectWorkToCarryOn } from "./carry-on.js";
import { expectAnswers } from "./reads.js";
import { loadIntoEmbedded, loadIntoPostgres, releases, serveDump } from "./release.js";

/** Migrates, and reads every row of every entity. */
async function rowsIn(location: DatabaseLocation): Promise<Record<string, object[]>> {
  const database = await open(location);
  const tables: Record<string, object[]> = {};
  for (const { className, tableName, primaryKeys } of Object.values(database.orm.getMetadata().getAll())) {
    const rows = await database.orm.em.fork().find(className, {});
    const keyOf = (row: object): string => JSON.stringify(primaryKeys.map((key) => Reflect.get(row, key)));
    tables[tableName] = rows.map((row) => ({ ...row })).sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  }
  await database.close();
  return tables;
}

describe.each(releases())("a database of $version", ({ dump, reads, keepsakes }) => {
  let embedded: string;
  beforeAll(async () => {
    embedded = (await loadIntoEmbedded(dump)).dataDir;
  });

  function copyOf(directory: string): string {
    const copy = scratchDirectory();
    cpSync(directory, copy, { recursive: true });
    return copy;
  }

  async function expectEveryRow(location: DatabaseLocation): Promise<void> {
    const counts: Record<string, { length: number }> = {};
    for (const [, table = ""] of dump.matchAll(/^INSERT INTO public\."?(?!mikro_orm|caproute_migration)(\w+)/gm))
      counts[table] = { length: (counts[table]?.length ?? 0) + 1 };
    expect(counts).toHaveProperty("lease");
    expect(await rowsIn(location)).toMatchObject(counts);
  }

  async function expectWhole(storage: Parameters<typeof serveDump>[0]): Promise<void> {
    const server = await serveDump(storage);
    await expectAnswers(server, reads);
    await expectWorkToCarryOn(server, keepsakes);
  }

  async function expectEachRestoreAbove(
    token: bigint,
    restore: () => Promise<Parameters<typeof serveDump>[0]>,
  ): Promise<void> {
    let last = token;
    for (const which of ["first", "second"]) {
      const restored = await serveDump(await restore());
      await expectAnswers(restored, reads);
      const { fencingToken } = await adminOf(restored).grant("job:after-the-restore");
      expect(fencingToken, `the ${which} restore`).toBeGreaterThan(last);
      last = fencingToken;
      await expectWorkToCarryOn(restored, keepsakes);
      await restored.close();
    }
  }

  test.runIf(requiresPostgres())("opens whole on PostgreSQL, and its work carries on", async () => {
    const storage = await loadIntoPostgres(dump);
    await expectEveryRow({ url: storage.databaseUrl });
    await expectWhole(storage);
  });

  test("opens whole embedded, and so does each restore of its backup, with fencing tokens that never repeat", async () => {
    const dataDir = copyOf(embedded);
    await expectEveryRow({ dataDir });
    const backup = join(scratchDirectory(), "caproute.tgz");
    execFileSync("tar", ["-czf", backup, "-C", dataDir, "."]);
    const original = await serveDump({ dataDir });
    const { fencingToken } = await adminOf(original).grant("job:after-the-backup");
    await original.close();

    await expectEachRestoreAbove(fencingToken, async () => {
      const copy = scratchDirectory();
      execFileSync("tar", ["-xzf", backup, "-C", copy]);
      return { dataDir: copy };
    });
  });

  test("finds the PostgreSQL version that wrote its directory (another needs a migration of the files)", () => {
    expect(readFileSync(join(clusterIn(embedded), "PG_VERSION"), "utf8")).toBe("19\n");
  });

  test.runIf(requiresOwnPostgres())(
    "is restored whole by pg_restore, with fencing tokens that never repeat",
    async () => {
      const cluster = await startPostgres();
      onTestFinished(cluster.close);
      const storage = await loadIntoPostgres(dump, cluster.url);
      const original = await serveDump(storage);
      await expectAnswers(original, reads);
      const file = join(scratchDirectory(), "caproute.dump");
      const run = (program: string, ...args: string[]) => execFileSync(join(findPostgres() ?? "", program), args);
      run("pg_dump", "--format=custom", `--file=${file}`, storage.databaseUrl);
      const { fencingToken } = await adminOf(original).grant("job:after-the-backup");
      await original.close();

      await expectEachRestoreAbove(fencingToken, async () => {
        const databaseUrl = await cluster.createDatabase();
        run("pg_restore", "--no-owner", "--single-transaction", `--dbname=${databaseUrl}`, file);
        return { databaseUrl };
      });
    },
  );

  test.runIf(requiresPostgres())("moves whole from embedded to PostgreSQL, and is then served only there", async () => {
    const dataDir = copyOf(embedded);
    const source = await open({ dataDir });
    // More rows than one page of the copy holds.
    await rowsOf(source, "insert into replica select n, now() - interval '1 day' from generate_series(1, 2100) n");
    await source.close();
    writeFileSync(join(dataDir, "secret-key"), "");
    const before = await rowsIn({ dataDir });
    const move = (url: string, from = dataDir) =>
      runCli(["database", "move", "--data-dir", from, "--database-url", url]);
    const refusal = (cause: string) => ({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });

    const [used, url] = [(await loadIntoPostgres(dump)).databaseUrl, await createDatabase()];
    expect(await move(url, scratchDirectory())).toMatchObject(refusal("holds no embedded database"));
    expect(await move(used)).toMatchObject(refusal("already holds caproute's data"));
    expect(await query(used, "select from replica where id = '1'")).toEqual([]);
    expect(await move(url)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Moved \d+ rows.*--secret-key-file/s),
    });

    expect(await rowsIn({ url })).toEqual(before);
    await expectWhole({ databaseUrl: url });
    await expect(open({ dataDir })).rejects.toThrow(/was moved to PostgreSQL at .*caproute_test/);
  });
});
