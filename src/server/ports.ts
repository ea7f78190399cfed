import type { Tracer } from "@opentelemetry/api";
import type { Logger } from "pino";
import type { Callers } from "../api/callers.js";
import type { Endpoint } from "../api/endpoint.js";
import type { Issuer } from "../api/issuer.js";
import type { Toolbox } from "../control/tools/toolbox.js";
import type { Intake } from "../control/triggers/intake/intake.js";
import type { Limits } from "../core/limits.js";
import type { Live } from "../core/live.js";
import type { Monitor } from "../operations/metrics/monitor.js";
import { a2aRoutes } from "./a2a/route.js";
import { listenGrpc } from "./grpc/server.js";
import { hostCheck } from "./http/browser-guard.js";
import { connectRoutes } from "./http/connect.js";
import { consoleRoutes } from "./http/console.js";
import { metricsRoute } from "./http/metrics-route.js";
import { openApiRoute } from "./http/openapi.js";
import { probeRoutes } from "./http/probes.js";
import { listenHttp } from "./http/server.js";
import { signInRoute } from "./http/sign-in.js";
import { webhookRoute } from "./http/webhooks.js";
import { protectedResource } from "./mcp/protected-resource.js";
import { mcpRoute } from "./mcp/route.js";
import { formatAddress, type Listener, type TlsIdentity } from "./shared/listener.js";
import { createPipeline } from "./shared/pipeline.js";
import type { Site } from "./shared/site.js";

/** How long a shutdown waits for the calls in flight, and then for their answers to leave. */
const DRAIN_MS = 10_000;
const FLUSH_MS = 2_000;

/** What the ports need of the application. */
export interface Served {
  readonly endpoints: readonly Endpoint[];
  /** Says whose share a call counts against. Without it, that is the namespace which the call states. */
  readonly callers?: Pick<Callers, "authenticate">;
  /** Without one, there is no `/metrics`. */
  readonly monitor?: Monitor;
  /** Without one, calls have no spans. */
  readonly tracer?: Tracer | undefined;
  /** Without one, there are no webhooks. */
  readonly intake?: Intake;
  /** Without one, there is no `/mcp`. */
  readonly loadToolbox?: () => Promise<Toolbox>;
  ready(): boolean;
  diskIsFull?(): boolean;
  endWaits(): void;
}

export interface PortOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly grpcPort: number;
  /** 0 takes any free port. */
  readonly httpPort: number;
  readonly auth: "none" | "token";
  /** Whose JWTs are accepted. They need `auth: "token"`. */
  readonly issuers?: readonly Issuer[];
  /** Without it, both ports speak plain text. */
  readonly tls?: Live<TlsIdentity> | undefined;
  /** Tokens that read `/metrics`, and nothing else. */
  readonly metricsTokens?: Live<readonly string[]> | undefined;
  /** Leaves `/metrics` open when calls need tokens. */
  readonly publicMetrics?: boolean;
  /** More names, in lower case, by which a server without authentication may be called. */
  readonly allowedHosts?: readonly string[];
  /** Origins such as `https://app.example.com`, whose pages may call the HTTP port. */
  readonly corsOrigins: readonly string[];
  /** The address, without a last slash, by which clients reach the HTTP port. Unset means the one that each came by. */
  readonly publicUrl?: string | undefined;
  readonly limits: Limits;
  readonly log: Logger;
}

export interface OpenPorts {
  readonly grpcPort: number;
  readonly httpPort: number;
  /** The HTTP port's base URL. */
  readonly url: string;
  /** Shuts down gracefully. */
  close(): Promise<void>;
}

async function finishesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, ms, false);
  });
  return Promise.race([work.then(() => true), late]).finally(() => clearTimeout(timer));
}

async function closeListener(listener: Listener): Promise<void> {
  if (!(await finishesWithin(listener.close(), FLUSH_MS))) listener.destroy();
}

/** Serves an application on both ports. */
export async function openPorts(application: Served, options: PortOptions): Promise<OpenPorts> {
  const { host, limits, log, corsOrigins, auth, tls } = options;
  const pipeline = createPipeline(limits, log, application);
  const site: Site = {
    endpoints: application.endpoints,
    pipeline,
    issuers: options.issuers ?? [],
    limits,
    ready: () => !pipeline.draining && application.ready(),
    diskIsFull: () => application.diskIsFull?.() ?? false,
  };
  const routes = [...connectRoutes(site), ...probeRoutes(site), ...(await consoleRoutes(site.issuers))];
  routes.push(openApiRoute(site, auth === "token"), signInRoute(site.issuers));
  const { callers } = application;
  routes.push(...a2aRoutes(site, { callers, needsToken: auth === "token", publicUrl: options.publicUrl }));
  if (application.intake) routes.push(webhookRoute(site, application.intake));
  if (application.loadToolbox)
    routes.push(...protectedResource(mcpRoute(site, application.loadToolbox), site.issuers, options.publicUrl));
  if (application.monitor)
    routes.push(
      metricsRoute(site, application.monitor, auth === "token" && !options.publicMetrics, options.metricsTokens),
    );
  // A page that points its own name at this server has no token, so with tokens any name will do.
  const acceptsHost = auth === "none" ? hostCheck(host, options.allowedHosts ?? []) : () => true;
  const http = await listenHttp({ routes, pipeline, corsOrigins, acceptsHost, tls }, host, options.httpPort);
  const grpc = await listenGrpc(site, host, options.grpcPort, tls).catch(async (error: unknown) => {
    await closeListener(http);
    throw error;
  });

  return {
    grpcPort: grpc.port,
    httpPort: http.port,
    url: `${tls ? "https" : "http"}://${formatAddress(host, http.port)}`,
    async close() {
      const drained = pipeline.drain();
      grpc.reportHealth();
      application.endWaits();
      if (!(await finishesWithin(drained, DRAIN_MS))) log.warn("calls were still in flight at the end of the shutdown");
      // Connections close last: a grpc-js client that sends a keepalive after GOAWAY drops its calls in flight.
      await Promise.all([grpc, http].map(closeListener));
    },
  };
}
