import { randomBytes } from "node:crypto";
import { chmodSync } from "node:fs";
import { tmpdir } from "node:os";
import { bundlePrograms } from "./bundle.js";
import { databasePrefix, findPostgres, query, startPostgres } from "./postgres.js";
import { directoryUntilExit, memoryOrDisk } from "./scratch.js";

const SHARED_CLUSTER = {
  // Autovacuum would visit each of the run's hundreds of databases every minute, long after its test has ended.
  autovacuum_naptime: "1d",
  // This cluster is never crashed, and has no standby. A new database is then copied once, and not to the WAL too.
  full_page_writes: "off",
  wal_level: "minimal",
  max_wal_senders: "0",
};

type Teardown = () => Promise<void>;

/** Each project loads its own copy of this module. */
const run = globalThis as { testRun?: { projects: number; end: Teardown } };

async function startRun(): Promise<Teardown> {
  const given = process.env.DATABASE_URL;
  process.env.TEST_RUN_ID = randomBytes(4).toString("hex");
  process.env.TEST_SCRATCH = directoryUntilExit(tmpdir());
  process.env.TEST_DATABASES = directoryUntilExit(memoryOrDisk());
  // PostgreSQL may run as another user.
  chmodSync(process.env.TEST_DATABASES, 0o711);
  const [cluster] = await Promise.all([
    !given && findPostgres() ? startPostgres({ settings: SHARED_CLUSTER }) : undefined,
    bundlePrograms(),
  ]);
  process.env.TEST_POSTGRES_URL = given || (cluster?.url ?? "");
  return async () => (given ? dropDatabases(given) : cluster?.stop("immediate"));
}

/** Gives the run its scratch directories and one cluster, which workers find in their environment. */
export default async function setUpRun(): Promise<Teardown> {
  run.testRun ??= { projects: 0, end: await startRun() };
  const shared = run.testRun;
  shared.projects++;
  return async () => {
    if (--shared.projects > 0) return;
    delete run.testRun;
    await shared.end();
  };
}

async function dropDatabases(url: string): Promise<void> {
  const ours = "select datname from pg_database where starts_with(datname, $1)";
  for (const { datname } of await query<{ datname: string }>(url, ours, [databasePrefix()])) {
    await query(url, `drop database ${datname} with (force)`);
  }
}
