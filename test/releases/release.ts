// What is kept of each release, in a folder named after its version.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "@bufbuild/protobuf";
import { PGlite } from "@electric-sql/pglite";
import { onTestFinished } from "vitest";
import { clusterIn } from "../../src/store/embedded/data-directory.js";
import { WITH_TOKENS } from "../authority/tokens-support.js";
import { createDatabase, query } from "../support/postgres.js";
import { ROOT } from "../support/process.js";
import type { Registration } from "../support/registration.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";
import type { Removal } from "./removals.js";

export const RELEASES = join(ROOT, "test/releases");
export const NAMESPACE = "released";
export const EVENT = { action: "opened", issue: { title: "Crash on save" } };

/** What a dump's users held when it was taken. The tokens open nothing but that dump. */
export interface Keepsakes {
  readonly tokens: { readonly caller: string; readonly revoked: string };
  readonly registration: Registration;
  readonly leaseId: string;
  readonly tasks: { readonly runningLeaseId: string; readonly queuedTaskId: string };
  readonly webhookPath: string;
  readonly approvalId: string;
}

export interface Read {
  readonly rpc: string;
  readonly request: JsonObject;
  readonly response: JsonObject;
}

export interface Release {
  readonly version: string;
  readonly folder: string;
  readonly dump: string;
  readonly keepsakes: Keepsakes;
  /** What that release answered on its dump. */
  readonly reads: readonly Read[];
  readonly surface: readonly string[];
  readonly removals: readonly Removal[];
}

export function releases(): Release[] {
  return readdirSync(RELEASES)
    .filter((name) => /^\d+\.\d+\.\d+$/.test(name))
    .map((version) => {
      const folder = join(RELEASES, version);
      const text = (name: string): string => readFileSync(join(folder, name), "utf8");
      const surface = text("surface.txt").trimEnd().split("\n");
      const listed = `${folder}.removed.json`;
      const removals = existsSync(listed) ? JSON.parse(readFileSync(listed, "utf8")) : [];
      return { version, folder, dump: text("dump.sql"), surface, removals, ...JSON.parse(text("answers.json")) };
    });
}

export async function loadIntoPostgres(dump: string, clusterUrl?: string): Promise<{ databaseUrl: string }> {
  const databaseUrl = await createDatabase(clusterUrl);
  await query(databaseUrl, dump);
  return { databaseUrl };
}

export async function loadIntoEmbedded(dump: string): Promise<{ dataDir: string }> {
  const dataDir = scratchDirectory();
  const database = await PGlite.create(clusterIn(dataDir));
  await database.exec(dump).finally(() => database.close());
  return { dataDir };
}

/** A server that prunes nothing, however old the dump has become, until the end of the test. */
export async function serveDump(storage: TestServerOptions): Promise<TestServer> {
  const limits = { historyHours: 1_000_000, offlineInstanceSeconds: 2 ** 31 - 1 };
  const server = await startTestServer({ ...WITH_TOKENS, ...storage, limits });
  onTestFinished(server.close);
  return server;
}
