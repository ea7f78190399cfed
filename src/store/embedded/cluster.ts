// The embedded database's files: their creation, and what they need before they are served.
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import type { Logger } from "pino";
import { embeddedGauge, requireRoomToCreate } from "./room.js";
import { syncParents, syncTree } from "./sync.js";

/** The major version of the PostgreSQL in PGlite. */
const MAJOR = "19";
const LARGE_TABLE_BYTES = 4 * 1024 * 1024;

/** Builds the cluster under another name, so that a start that is cut off half-way leaves nothing to be opened. */
async function createCluster(path: string): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  requireRoomToCreate(draft);
  const db = await PGlite.create(draft);
  await dropTemplates(db).finally(() => db.close());
  await syncTree(draft);
  await rename(draft, path);
}

/** Nothing can connect to the template databases to vacuum them, so they would let transaction ids wrap around. */
async function dropTemplates(db: PGlite): Promise<void> {
  const { rows } = await db.query<{ datname: string }>(
    "select datname from pg_database where datname in ('template0', 'template1')",
  );
  for (const { datname } of rows) {
    await db.query("update pg_database set datistemplate = false where datname = $1", [datname]);
    await db.exec(`drop database ${datname}`);
  }
}

/** Does before any call waits for it what 0.1.0 never did. A table's first vacuum reads all of it. */
export async function catchUpOnUpkeep(db: PGlite, cluster: string, log: Logger): Promise<void> {
  if (!(await embeddedGauge(cluster).hasRoom())) return;
  await dropTemplates(db);
  const { rows } = await db.query<{ name: string }>(`select oid::regclass::text as name from pg_class
    where relkind = 'r' and reltuples < 0 and pg_total_relation_size(oid) > ${LARGE_TABLE_BYTES}`);
  for (const { name } of rows) {
    if (!(await embeddedGauge(cluster).hasRoom())) return;
    log.info({ table: name }, "vacuuming a table for the first time");
    await db.exec(`vacuum (freeze, analyze) ${name}`);
    await db.exec("checkpoint");
  }
}

async function requireOwnMajor(cluster: string): Promise<void> {
  const mark = join(cluster, "PG_VERSION");
  const major = existsSync(mark) ? (await readFile(mark, "utf8")).trim() : "";
  // PGlite would make a new database over the files that are there.
  if (!/^\d+(\.\d+)?$/.test(major))
    throw new Error("postgres/PG_VERSION is missing or damaged; restore a backup, or give another --data-dir");
  if (major === MAJOR) return;
  throw new Error(
    `its files are those of PostgreSQL ${major}, and this caproute embeds PostgreSQL ${MAJOR}; run the caproute ` +
      'version that wrote them, whose "caproute database move" can take the data to a PostgreSQL server',
  );
}

/** Leaves a cluster at `path` that this build can open, and that is on the disk in full. */
export async function prepareCluster(path: string, log: Logger): Promise<void> {
  if (existsSync(path)) {
    await requireOwnMajor(path);
    // PostgreSQL takes a cleanly closed cluster for synced. One that 0.1.0 wrote, or that was just unpacked, is not.
    await syncTree(path);
  } else {
    log.info({ path }, "creating the embedded database, which takes a few seconds");
    await createCluster(path);
  }
  await syncParents(path);
}
