import { resolve } from "node:path";
import { destination, pino } from "pino";
import { formatAddress } from "../server/shared/listener.js";
import { parseDatabaseUrl } from "../store/postgres/url.js";
import { startTelemetry } from "../telemetry/start.js";
import { chooseIssuers, type IssuerSettings } from "./issuers.js";
import { chooseProtection, type Protection, type ProtectionSettings } from "./protection.js";
import { chooseRing, type KeySettings } from "./secret-key.js";
import { type RunningServer, type ServerOptions, startServer } from "./server.js";
import { keepTickShape } from "./tick-shape.js";

/** What `caproute serve` was told. */
export interface ServeSettings
  extends Omit<ServerOptions, "auth" | "adminTokens" | "metricsTokens" | "ring" | "tls" | "log">,
    ProtectionSettings,
    KeySettings,
    IssuerSettings {
  readonly dataDir: string;
  readonly logLevel: string;
}

function banner(
  server: RunningServer,
  { databaseUrl, dataDir, issuers = [] }: ServeSettings,
  { auth, warnings }: Protection,
): string {
  const host = new URL(server.url).hostname.replace(/^\[|\]$/g, "");
  return [
    `caproute is serving: HTTP ${server.url}, gRPC ${formatAddress(host, server.grpcPort)}`,
    `  database: ${databaseUrl === undefined ? `embedded, in ${resolve(dataDir)}` : `PostgreSQL at ${parseDatabaseUrl(databaseUrl).label}`}`,
    `  auth:     ${auth === "none" ? "none, so every caller is an admin" : "token, sent as Authorization: Bearer"}`,
    ...issuers.map(({ url, audience }) => `  issuer:   ${url}, for the audience ${audience}`),
    ...warnings.map((warning) => `  WARNING:  ${warning}`),
    "",
  ].join("\n");
}

/** The listeners stay, because npm passes on the Ctrl-C that the terminal has already delivered. */
function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((signalled) => process.on("SIGTERM", signalled).on("SIGINT", signalled));
}

/** Runs a server as this process's whole job, until SIGTERM or SIGINT, or until a later build takes over its database. */
export async function runServer(settings: ServeSettings): Promise<void> {
  keepTickShape();
  const log = pino({ level: settings.logLevel }, destination({ dest: 2, sync: true }));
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
  log.info({ url: server.url, grpcPort: server.grpcPort, auth, limits: settings.limits }, "serving");
  for (const warning of protection.warnings) log.warn(warning);
  process.stdout.write(banner(server, { ...settings, issuers }, protection));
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
