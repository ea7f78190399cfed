// `npm run record-release` keeps what this test makes. Otherwise it only shows that a record made now would be whole.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findPostgres, query, startPostgres } from "../support/postgres.js";
import { ROOT } from "../support/process.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { expectWorkToCarryOn } from "./carry-on.js";
import { putEveryRow } from "./every-row.js";
import { common, readAll } from "./reads.js";
import { loadIntoPostgres, RELEASES, serveDump } from "./release.js";
import { currentSurface } from "./surface.js";

/** Plain statements, without the comments, settings and psql commands that differ between versions of pg_dump. */
function dumpOf(url: string): string {
  const flags = ["--column-inserts", "--no-owner", "--no-privileges"];
  const text = execFileSync(join(findPostgres() ?? "", "pg_dump"), [...flags, url], { encoding: "utf8" });
  return text
    .replace(/^(--|\\|SET |SELECT pg_catalog\.set_config).*\n/gm, "")
    .replace(/\n{2,}/g, "\n")
    .trimStart();
}

async function emptyColumns(url: string): Promise<string[]> {
  const columns = await query<{ table_name: string; column_name: string }>(
    url,
    "select table_name, column_name from information_schema.columns where table_schema = 'public' order by 1, 2",
  );
  const probes = columns.map(
    ({ table_name: table, column_name: column }) =>
      `select '${table}.${column}' as name where not exists (select from "${table}" where "${column}" is not null)`,
  );
  return (await query<{ name: string }>(url, probes.join(" union all "))).map(({ name }) => name);
}

async function keep(dump: string, answers: object): Promise<void> {
  const folder = join(RELEASES, JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version);
  if (existsSync(folder)) throw new Error(`${folder} is already recorded; raise the version in package.json`);
  const surface = await currentSurface();
  mkdirSync(folder);
  writeFileSync(join(folder, "dump.sql"), dump);
  writeFileSync(join(folder, "answers.json"), `${JSON.stringify(answers, null, 1)}\n`);
  writeFileSync(join(folder, "surface.txt"), `${surface.join("\n")}\n`);
  const image = ["build", "--exclude-source-info", "--output", join(folder, "contract.binpb")];
  execFileSync(join(ROOT, "node_modules/.bin/buf"), image, { cwd: ROOT });
}

test.runIf(requiresOwnPostgres())("a dump made now has a value in every column (if not: every-row.ts)", async () => {
  const cluster = await startPostgres();
  onTestFinished(cluster.close);
  const databaseUrl = await cluster.createDatabase();
  const keepsakes = await putEveryRow(await serveDump({ databaseUrl }));
  const dump = dumpOf(databaseUrl);
  const [first, second] = [await loadIntoPostgres(dump, cluster.url), await loadIntoPostgres(dump, cluster.url)];
  expect(await emptyColumns(first.databaseUrl)).toEqual([]);

  const server = await serveDump(first);
  const reads = common(await readAll(server), await readAll(await serveDump(second)));
  await expectWorkToCarryOn(server, keepsakes);
  if (process.env.RECORD_RELEASE) await keep(dump, { keepsakes, reads });
});
