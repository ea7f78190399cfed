import { resolve } from "node:path";
import type { EntitySchema } from "@mikro-orm/core";
import type { Logger } from "pino";
import type { Database } from "./database.js";
import { Disk } from "./disk.js";
import { embeddedGauge } from "./embedded/room.js";
import { type Expectation, migrate } from "./migrate.js";
import { createOrm } from "./orm.js";
import { serverGauge } from "./postgres/room.js";
import { parseDatabaseUrl } from "./postgres/url.js";
import { transactional, withSession } from "./session.js";
import { createShares } from "./shares.js";
import { createTeardown } from "./teardown.js";
import { asRejection, isDiskFull } from "./unavailable.js";

/** A PostgreSQL server, or the directory of an embedded database. */
export type DatabaseLocation = { readonly url: string } | { readonly dataDir: string };

function describe(error: unknown): string {
  if (error instanceof Error && error.cause && asRejection(error)) return describe(error.cause);
  // A host with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError) return describe(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.name === "KnexTimeoutError" ? "it did not answer in time" : error.message;
}

/** Without the password. */
export function nameOf(location: DatabaseLocation): string {
  if ("url" in location) return `the database at ${parseDatabaseUrl(location.url).label}`;
  return `the data directory ${resolve(location.dataDir)}`;
}

/** Connects and migrates. A failure leaves nothing open, and its message is one line without the password. */
export async function openDatabase(
  location: DatabaseLocation,
  entities: EntitySchema[],
  log: Logger,
  expected: Expectation = "any",
): Promise<Database> {
  const target = "url" in location ? parseDatabaseUrl(location.url) : { dataDir: resolve(location.dataDir) };
  const teardown = createTeardown();
  try {
    const address =
      "url" in target
        ? target
        : { socketDir: await (await import("./embedded/start.js")).startEmbedded(target.dataDir, teardown, log) };
    const orm = await createOrm(address, entities, log);
    teardown.add(() => orm.close(true));
    const migrations = await withSession(orm, (session) => migrate(orm, session, expected, log));
    if (migrations.length > 0) log.info({ migrations }, "migrated the database");
    const noticeFullDisk = (error: unknown): never => {
      if (isDiskFull(error)) disk.stopWrites(error.cause);
      throw error;
    };
    const lend: Database["withSession"] = (work) => withSession(orm, work).catch(noticeFullDisk);
    const disk: Disk = new Disk("dataDir" in target ? embeddedGauge(target.dataDir) : serverGauge(lend), log);
    return {
      orm,
      embedded: "dataDir" in target,
      disk,
      shares: createShares("dataDir" in target),
      withSession: lend,
      query: (text, values, timeoutMs) => lend((session) => session.query(text, values, timeoutMs)),
      transactional: (work) => transactional(orm, work).catch(noticeFullDisk),
      close: teardown.run,
    };
  } catch (error) {
    await teardown.run();
    throw new Error(`cannot use ${nameOf(location)}: ${describe(error)}`);
  }
}
