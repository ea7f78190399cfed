import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, onTestFinished, test } from "vitest";
import { checkpoints } from "../../src/operations/upkeep/checkpoints.js";
import type { Job } from "../../src/operations/upkeep/job.js";
import { vacuums } from "../../src/operations/upkeep/vacuums.js";
import { clusterIn } from "../../src/store/embedded/data-directory.js";
import { freshNamespace } from "../support/clients.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer } from "../support/server.js";
import { open, rowsOf } from "./opened.js";

/** Runs one round, and answers with its number of steps. */
async function round(job: Job): Promise<number> {
  let steps = 0;
  for await (const _ of job.run()) steps++;
  return steps;
}

test("upkeep takes over a database that never had any, and keeps its files, statistics and ids in bounds", async () => {
  const dataDir = scratchDirectory();
  // As 0.1.0 left it: with its templates, and never vacuumed.
  const old = await PGlite.create(clusterIn(dataDir));
  await old.exec(`create table churn (id serial primary key, filler text);
    insert into churn (filler) select repeat('x', 1000) from generate_series(1, 20000); delete from churn`);
  await old.close();

  const database = await open({ dataDir });
  const value = async (expression: string) =>
    ((await rowsOf(database, `select (${expression})::float8 as value`)) as [{ value: number }])[0].value;
  expect(await value("pg_relation_size('churn')")).toBe(0);

  const sizes = [];
  for (let pass = 0; pass < 25; pass++) {
    await rowsOf(
      database,
      `delete from churn; insert into churn (filler) select repeat('x', 1000) from generate_series(1, 5000);
        select pg_stat_force_next_flush()`,
    );
    await round(vacuums(database));
    await round(checkpoints(database));
    sizes.push(await value("pg_total_relation_size('churn')"));
    const toReplay = await value("select pg_current_wal_insert_lsn() - redo_lsn from pg_control_checkpoint()");
    expect(toReplay).toBeLessThanOrEqual(8 * 2 ** 20);
  }
  expect(Math.max(...sizes)).toBeLessThan(2.5 * (sizes[0] ?? 0));
  expect(await value("pg_current_wal_insert_lsn() - '0/0'")).toBeGreaterThan(10 * 16 * 2 ** 20);
  expect(readdirSync(join(clusterIn(dataDir), "pg_wal")).filter((name) => name.length === 24).length).toBeLessThan(7);
  expect(await value("select count(*) from pg_stats where tablename = 'churn'")).toBe(2);
  expect(await round(vacuums(database))).toBe(0);

  await rowsOf(database, "begin; select pg_current_xact_id(); commit;".repeat(1_000));
  const oldest = "select max(age(datfrozenxid)) from pg_database";
  expect(await value(oldest)).toBeGreaterThan(1_000);
  await round(vacuums(database, 500));
  expect(await value(oldest)).toBeLessThan(500);
});

test("a server checkpoints and vacuums its embedded database by itself", async () => {
  const server = await startTestServer({ database: "embedded" });
  onTestFinished(server.close);
  const { admin } = await freshNamespace(server);
  const cluster = clusterIn(server.dataDir ?? "");
  const visibilityMaps = () => readdirSync(join(cluster, "base/5")).filter((name) => name.endsWith("_vm")).length;
  const control = () => readFileSync(join(cluster, "global/pg_control"), "hex");
  const [mapsBefore, controlBefore] = [visibilityMaps(), control()];
  const capabilities = Array.from({ length: 1_000 }, (_, at) => `job:${"long".repeat(25)}-${at}`);
  await admin.applyFleet({ agents: Array.from({ length: 25 }, (_, at) => ({ name: `agent-${at}`, capabilities })) });
  await expect.poll(visibilityMaps).toBeGreaterThan(mapsBefore);
  await expect.poll(control).not.toBe(controlBefore);
});
