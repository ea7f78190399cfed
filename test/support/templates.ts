// Databases that have had their migrations but no server yet. Each is a copy of one that the run makes on first use.
import { cpSync, existsSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseLocation } from "../../src/store/open.js";
import { createDatabase, databasePrefix, query } from "./postgres.js";
import { databaseRoot } from "./scratch.js";

async function migrate(location: DatabaseLocation): Promise<void> {
  // Loaded here, since most workers find the template made.
  const { pino } = await import("pino");
  const { ENTITIES } = await import("../../src/store/entities/all.js");
  const { openDatabase } = await import("../../src/store/open.js");
  await (await openDatabase(location, ENTITIES, pino({ level: "silent" }))).close();
}

async function postgresTemplate(clusterUrl: string): Promise<string> {
  const template = `${databasePrefix()}template`;
  const exists = async () =>
    (await query(clusterUrl, "select from pg_database where datname = $1", [template])).length > 0;
  if (await exists()) return template;
  const url = await createDatabase(clusterUrl);
  await migrate({ url });
  await query(clusterUrl, `alter database ${new URL(url).pathname.slice(1)} rename to ${template}`).catch(
    async (error: unknown) => {
      // Another worker may have finished its own first.
      if (!(await exists())) throw error;
    },
  );
  return template;
}

let template: Promise<string> | undefined;

/** The URL of a new database in the run's cluster. `createDatabase` gives an empty one. */
export async function migratedDatabase(): Promise<string> {
  const clusterUrl = process.env.TEST_POSTGRES_URL;
  if (!clusterUrl) return createDatabase();
  template ??= postgresTemplate(clusterUrl);
  return createDatabase(clusterUrl, await template);
}

const newDataDir = (): string => mkdtempSync(join(databaseRoot(), "d"));

async function embeddedTemplate(): Promise<string> {
  const template = join(databaseRoot(), "embedded-template");
  if (existsSync(template)) return template;
  const dataDir = newDataDir();
  await migrate({ dataDir });
  try {
    renameSync(dataDir, template);
  } catch (error) {
    if (!existsSync(template)) throw error;
  }
  return template;
}

/** Fills a directory, by default a new one, with an embedded database. */
export async function migratedDataDir(dataDir: string = newDataDir()): Promise<string> {
  cpSync(await embeddedTemplate(), dataDir, { recursive: true });
  return dataDir;
}
