import { resolve } from "node:path";
import { destination, pino } from "pino";
import { isLoopback } from "./browser-guard.js";
import { formatAddress } from "./listener.js";
import { type RunningServer, type ServerOptions, startServer } from "./server.js";

/** What `caproute serve` was told. */
export interface ServeSettings extends Omit<ServerOptions, "auth" | "log"> {
  readonly auth?: "none" | "token";
  readonly dataDir: string;
  readonly logLevel: string;
}

function chooseAuth({ auth, host }: ServeSettings): "none" {
  if (auth === "token") throw new Error("--auth token is not available in this version; use --auth none on loopback");
  if (auth === undefined && !isLoopback(host)) {
    throw new Error(
      `--host ${JSON.stringify(host)} is not loopback, so anyone who can reach it would be an admin; add --auth none to accept that`,
    );
  }
  return "none";
}

function banner(server: RunningServer, { databaseUrl, dataDir }: ServeSettings): string {
  const host = new URL(server.url).hostname.replace(/^\[|\]$/g, "");
  return [
    `caproute is serving: HTTP ${server.url}, gRPC ${formatAddress(host, server.grpcPort)}`,
    `  database: ${databaseUrl === undefined ? `embedded, in ${resolve(dataDir)}` : "PostgreSQL"}`,
    "  auth:     none, so every caller is an admin",
    "",
  ].join("\n");
}

/** The listeners stay, because npm passes on the Ctrl-C that the terminal has already delivered. */
function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((signalled) => process.on("SIGTERM", signalled).on("SIGINT", signalled));
}

/** Runs a server as this process's whole job, until SIGTERM or SIGINT. */
export async function runServer(settings: ServeSettings): Promise<void> {
  const auth = chooseAuth(settings);
  const log = pino({ level: settings.logLevel }, destination({ dest: 2, sync: true }));
  const server = await startServer({ ...settings, auth, log });
  const stopped = stopSignal();
  log.info({ url: server.url, grpcPort: server.grpcPort, auth, limits: settings.limits }, "serving");
  process.stdout.write(banner(server, settings));
  log.info({ signal: await stopped }, "shutting down");
  await server.close();
  log.info("stopped");
}
