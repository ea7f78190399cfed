import { resolve } from "node:path";
import type { Logger } from "pino";
import type { Issuer } from "../api/issuer.js";
import { parseDatabaseUrl } from "../store/postgres/url.js";
import { startTelemetry } from "../telemetry/start.js";
import { chooseIssuers, type IssuerSettings } from "./issuers.js";
import { chooseProtection, type Protection, type ProtectionSettings } from "./protection.js";
import { chooseRing, type KeySettings } from "./secret-key.js";
import { type ServerOptions, startServer } from "./server.js";
import { keepTickShape } from "./tick-shape.js";

/** What `caproute serve` was told. */
export interface ServeSettings
  extends Omit<ServerOptions, "auth" | "adminTokens" | "metricsTokens" | "ring" | "tls" | "log">,
    ProtectionSettings,
    KeySettings,
    IssuerSettings {
  readonly dataDir: string;
}

/** What the operator is told of a server that is ready. */
interface Serving extends Pick<Protection, "auth" | "warnings"> {
  readonly url: string;
  readonly grpcPort: number;
  readonly database: string;
  readonly issuers: readonly Issuer[];
}

function databaseOf({ databaseUrl, dataDir }: ServeSettings): string {
  if (databaseUrl === undefined) return `embedded, in ${resolve(dataDir)}`;
  return `PostgreSQL at ${parseDatabaseUrl(databaseUrl).label}`;
}

/** The listeners stay, because npm passes on the Ctrl-C that the terminal has already delivered. */
function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((signalled) => process.on("SIGTERM", signalled).on("SIGINT", signalled));
}

/** Runs a server as this process's whole job, until SIGTERM or SIGINT, or until a later build takes over its database. */
export async function runServer(
  settings: ServeSettings,
  log: Logger,
  onReady: (serving: Serving) => void,
): Promise<void> {
  keepTickShape();
  const ended = new AbortController();
  const following = { log, signal: ended.signal };
  const issuers = chooseIssuers(settings);
  const protection = chooseProtection(issuers.length > 0 ? { ...settings, auth: "token" } : settings, following);
  const { auth, adminTokens, metricsTokens, tls } = protection;
  const ring = chooseRing(settings, following);
  const telemetry = await startTelemetry({ service: "caproute", warn: (text) => log.warn(text), activeSpans: false });
  const server = await startServer({
    ...settings,
    tracer: telemetry?.tracer,
    issuers,
    auth,
    adminTokens,
    metricsTokens,
    ring,
    tls,
    log,
  });
  const stopped = stopSignal();
  const { url, grpcPort } = server;
  onReady({ url, grpcPort, database: databaseOf(settings), auth, issuers, warnings: protection.warnings });
  const cause = await Promise.race([
    stopped.then((signal) => ({ signal })),
    server.outdated.then((reason) => ({ reason })),
  ]);
  log.info(cause, "shutting down");
  await server.close();
  ended.abort();
  await telemetry?.close();
  log.info("stopped");
  if ("reason" in cause) throw new Error(`stopped using the database: ${cause.reason}`);
}
