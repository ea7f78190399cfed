import { lookup } from "node:dns/promises";
import type { Tracer } from "@opentelemetry/api";
import { newSecret } from "../control/identity/secret.js";
import type { Ring } from "../control/triggers/connections/keyring.js";
import type { Live } from "../core/live.js";
import { inProcessTransport } from "../server/in-process.js";
import { type OpenPorts, openPorts, type PortOptions } from "../server/ports.js";
import { requireFreePorts } from "../server/shared/listener.js";
import { ENTITIES } from "../store/entities/all.js";
import { whenOutdated } from "../store/newer.js";
import { openDatabase } from "../store/open.js";
import { createTeardown } from "../store/teardown.js";
import { startApplication } from "./application.js";
import { startStarters } from "./starters.js";

interface RunningServer extends OpenPorts {
  /** Resolves with the reason once a later build has migrated the database. The server must then be closed. */
  readonly outdated: Promise<string>;
}

export interface ServerOptions extends PortOptions {
  /** A PostgreSQL URL. Without one, an embedded database is kept in `dataDir`. */
  readonly databaseUrl?: string | undefined;
  readonly dataDir?: string | undefined;
  /** The tokens for all namespaces. `auth: "token"` needs one. */
  readonly adminTokens?: Live<readonly string[]> | undefined;
  /** Encrypts the secrets of connections. Without it, an embedded database gets a key in `dataDir` when it needs one. */
  readonly ring?: Live<Ring> | undefined;
  /** Gives a new database two agents that take anything. */
  readonly starter: boolean;
  /** From `startTelemetry`. Without one, no spans are made. */
  readonly tracer?: Tracer | undefined;
}

function withToken(tokens: Live<readonly string[]> | undefined, token: string): Live<readonly string[]> {
  return {
    get current() {
      return [...(tokens?.current ?? []), token];
    },
    onChange: tokens?.onChange,
  };
}

/** Starts one replica. A failure leaves nothing open, and its message is one line for the operator. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { databaseUrl: url, dataDir, log } = options;
  const location = url !== undefined ? { url } : dataDir !== undefined ? { dataDir } : undefined;
  if (!location) throw new Error("a server needs a database URL or a data directory");
  // Looked up once, so that both ports and the loopback check mean the same address.
  const { address: host } = await lookup(options.host).catch(() => {
    throw new Error(`cannot find the address of --host ${JSON.stringify(options.host)}`);
  });
  await requireFreePorts(host, { "--http-port": options.httpPort, "--grpc-port": options.grpcPort });

  const teardown = createTeardown();
  try {
    const database = await openDatabase(location, ENTITIES, log);
    teardown.add(() => database.close());
    // The starter agents have a token of their own, so that no rotation ends their streams.
    const ownToken = newSecret();
    const adminTokens = withToken(options.adminTokens, ownToken);
    const application = await startApplication({ ...options, adminTokens, database });
    teardown.add(() => application.close());
    const { events, endpoints } = application;
    teardown.add(await startStarters({ database, events, log }, inProcessTransport(endpoints, ownToken)));
    const ports = await openPorts(application, { ...options, host });
    teardown.add(() => ports.close());
    const closed = new AbortController();
    teardown.add(async () => closed.abort());
    // Nobody else can reach an embedded database.
    const outdated = new Promise<string>((resolve) => {
      if (!database.embedded) void whenOutdated(database, closed.signal).then((reason) => reason && resolve(reason));
    });
    let closing: Promise<void> | undefined;
    return { ...ports, outdated, close: () => (closing ??= teardown.run()) };
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
