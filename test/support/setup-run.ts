import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { databasePrefix, findPostgres, query, startPostgres } from "./postgres.js";

const SHARED_CLUSTER = {
  // Autovacuum would visit each of the run's hundreds of databases every minute, long after its test has ended.
  autovacuum_naptime: "1d",
  // This cluster is never crashed.
  full_page_writes: "off",
};

/** Gives the run one scratch directory and one cluster, which workers find in their environment. */
export default async function setUpRun(): Promise<(() => Promise<void>) | undefined> {
  // Each project runs this, and the first one's teardown runs last.
  if (process.env.TEST_RUN_OWNER === String(process.pid)) return undefined;
  const given = process.env.DATABASE_URL;
  const cluster = !given && findPostgres() ? await startPostgres({ settings: SHARED_CLUSTER }) : undefined;
  const scratch = mkdtempSync(join(tmpdir(), "caproute-test-"));
  process.env.TEST_RUN_OWNER = String(process.pid);
  process.env.TEST_RUN_ID = randomBytes(4).toString("hex");
  process.env.TEST_SCRATCH = scratch;
  process.env.TEST_POSTGRES_URL = given || (cluster?.url ?? "");

  return async () => {
    delete process.env.TEST_RUN_OWNER;
    await cluster?.close();
    if (given) await dropDatabases(given);
    rmSync(scratch, { recursive: true, force: true });
  };
}

async function dropDatabases(url: string): Promise<void> {
  const ours = "select datname from pg_database where starts_with(datname, $1)";
  for (const { datname } of await query<{ datname: string }>(url, ours, [databasePrefix()])) {
    await query(url, `drop database ${datname} with (force)`);
  }
}
