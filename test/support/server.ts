import { pino } from "pino";
import { DEFAULT_LIMITS, type Limits } from "../../src/core/limits.js";
import { chooseRing } from "../../src/replica/secret-key.js";
import { startServer } from "../../src/replica/server.js";
import { hasPostgres } from "./postgres.js";
import { migratedDatabase, migratedDataDir } from "./templates.js";

type ServerOptions = Parameters<typeof startServer>[0];
type Storage = Pick<ServerOptions, "databaseUrl" | "dataDir">;

export interface TestServerOptions extends Partial<Omit<ServerOptions, "limits">> {
  /** The kind of new database, unless `databaseUrl` or `dataDir` names one. Unset means PostgreSQL if the run has it. */
  readonly database?: "postgres" | "embedded";
  readonly limits?: Partial<Limits>;
  readonly adminToken?: string;
  readonly secretKey?: string | undefined;
}

/** Pass `databaseUrl` or `dataDir` back to `startTestServer` for a replica or a restart. */
export type TestServer = Awaited<ReturnType<typeof startServer>> & Storage;

/** Starts a server in this process, on free loopback ports. The caller closes it. TEST_LOG=debug shows its log. */
export async function startTestServer(options: TestServerOptions = {}): Promise<TestServer> {
  const { database: _, limits, adminToken, ...overrides } = options;
  const storage = await storageFor(options);
  const server = await startServer({
    host: "127.0.0.1",
    grpcPort: 0,
    httpPort: 0,
    auth: "none",
    corsOrigins: [],
    starter: false,
    adminTokens: adminToken ? { current: [adminToken] } : undefined,
    ring: chooseRing({ secretKey: "a key that keeps tests from making a key file", ...options }),
    log: pino({ level: process.env.TEST_LOG ?? "error" }, process.stderr),
    ...overrides,
    ...storage,
    limits: { ...DEFAULT_LIMITS, ...limits },
  });
  return Object.assign(server, storage);
}

async function storageFor({ database, databaseUrl, dataDir }: TestServerOptions): Promise<Storage> {
  if (databaseUrl !== undefined || dataDir !== undefined) return { databaseUrl, dataDir };
  const onPostgres = database === "postgres" || (database === undefined && hasPostgres());
  return onPostgres ? { databaseUrl: await migratedDatabase() } : { dataDir: await migratedDataDir() };
}
