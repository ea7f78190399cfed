import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { Socket } from "node:net";
import type { Live } from "../../core/live.js";
import { Rejection } from "../../core/rejection.js";
import { type Listener, listen, type TlsIdentity } from "../shared/listener.js";
import type { Pipeline } from "../shared/pipeline.js";
import { type BrowserPolicy, guardAgainstPages } from "./browser-guard.js";
import { sendProblem } from "./problem.js";
import { createRouteTable, type Route } from "./route.js";

const SERVER_OPTIONS = {
  // Longer than the 60 s for which proxies commonly keep an idle connection, so that they close it first.
  keepAliveTimeout: 65_000,
  // For receiving a request; a wait or a stream may answer for as long as it needs.
  requestTimeout: 60_000,
  // TCP probes find a caller that vanished, which must not keep its place in the queue.
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
  // The guard answers this, with a message.
  requireHostHeader: false,
};

const IDLE_SWEEP_MS = 20;

interface HttpOptions extends BrowserPolicy {
  readonly routes: readonly Route[];
  readonly pipeline: Pipeline;
  readonly tls: Live<TlsIdentity> | undefined;
}

/** Serves a table of routes over HTTP/1.1. */
export async function listenHttp(options: HttpOptions, host: string, port: number): Promise<Listener> {
  const findRoute = createRouteTable(options.routes);

  async function dispatch(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader("x-content-type-options", "nosniff");
    if (options.pipeline.draining) response.setHeader("connection", "close");
    const route = findRoute(path);
    if (guardAgainstPages(request, response, options, route)) return;
    if (!route) {
      const message = `nothing is served at ${JSON.stringify(path)}; an RPC's path is like /caproute.v1.RoutingService/Lease`;
      return sendProblem(response, new Rejection("UNKNOWN_ROUTE", message), 404);
    }
    if (!route.methods.includes(request.method ?? "")) {
      response.setHeader("allow", route.methods.join(", "));
      const message = `${route.path} does not take ${request.method}; use ${route.methods.join(" or ")}`;
      return sendProblem(response, new Rejection("UNKNOWN_ROUTE", message), 405);
    }
    await route.handle(request, response);
  }

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const path = request.url?.split("?", 1)[0] ?? "";
    dispatch(path, request, response).catch((error: unknown) => {
      if (request.socket.destroyed) return;
      const rejection = options.pipeline.reject(error, path, { header: (name) => request.headers[name]?.toString() });
      if (response.headersSent) response.destroy();
      else sendProblem(response, rejection);
    });
  }

  const { tls } = options;
  const secure = tls && createTlsServer({ ...SERVER_OPTIONS, ...tls.current }, serve);
  tls?.onChange?.(() => secure?.setSecureContext(tls.current));
  const server = secure ?? createServer(SERVER_OPTIONS, serve);
  // closeAllConnections() would miss those that are still in their TLS handshake.
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  return {
    port: await listen(server, host, port, "--http-port"),
    async close() {
      // Node closes only the connections that are idle now, and not those whose last answer is still being written.
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
      await once(server.close(), "close");
      clearInterval(sweep);
    },
    destroy() {
      for (const socket of sockets) socket.destroy();
    },
  };
}
