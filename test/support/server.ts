import { cpSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { DEFAULT_LIMITS, type Limits } from "../../src/core/limits.js";
import { startServer } from "../../src/replica/server.js";
import { createDatabase, hasPostgres } from "./postgres.js";
import { scratchDirectory, scratchRoot } from "./scratch.js";

type ServerOptions = Parameters<typeof startServer>[0];
type Storage = Pick<ServerOptions, "databaseUrl" | "dataDir">;

export interface TestServerOptions extends Partial<Omit<ServerOptions, "limits">> {
  /** The kind of new database, unless `databaseUrl` or `dataDir` names one. Unset means PostgreSQL if the run has it. */
  readonly database?: "postgres" | "embedded";
  readonly limits?: Partial<Limits>;
}

/** Pass `databaseUrl` or `dataDir` back to `startTestServer` for a replica or a restart. */
export type TestServer = Awaited<ReturnType<typeof startServer>> & Storage;

/** Starts a server in this process, on free loopback ports. The caller closes it. TEST_LOG=debug shows its log. */
export async function startTestServer(options: TestServerOptions = {}): Promise<TestServer> {
  const { database: _, limits, ...overrides } = options;
  const storage = await storageFor(options);
  const server = await startServer({
    host: "127.0.0.1",
    grpcPort: 0,
    httpPort: 0,
    auth: "none",
    corsOrigins: [],
    starter: false,
    secretKey: "a key that keeps tests from making a key file",
    log: pino({ level: process.env.TEST_LOG ?? "error" }, process.stderr),
    ...overrides,
    ...storage,
    limits: { ...DEFAULT_LIMITS, ...limits },
  });
  return Object.assign(server, storage);
}

async function storageFor({ database, databaseUrl, dataDir, starter, auth }: TestServerOptions): Promise<Storage> {
  if (databaseUrl !== undefined || dataDir !== undefined) return { databaseUrl, dataDir };
  if (database === "postgres" || (database === undefined && hasPostgres())) {
    return { databaseUrl: await createDatabase() };
  }
  const directory = scratchDirectory();
  // These two settings shape a database at its first start, which the template has behind it.
  if (!starter && (auth ?? "none") === "none") cpSync(await embeddedTemplate(), directory, { recursive: true });
  return { dataDir: directory };
}

// A first start of the embedded database takes about ten times as long as a later one.
export async function embeddedTemplate(): Promise<string> {
  const template = join(scratchRoot(), "embedded-template");
  if (existsSync(template)) return template;
  const dataDir = scratchDirectory();
  await (await startTestServer({ dataDir })).close();
  try {
    renameSync(dataDir, template);
  } catch (error) {
    // Another worker may have finished its own first.
    if (!existsSync(template)) throw error;
  }
  return template;
}
