import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { HealthImplementation } from "grpc-health-check";
import type { Live } from "../../core/live.js";
import { type Listener, listen, type TlsIdentity } from "../shared/listener.js";
import type { Site } from "../shared/site.js";
import { registerEndpoint } from "./calls.js";
import { createIntake } from "./intake.js";
import { dropDistantDeadlines, LiveCredentials } from "./internals.js";
import { addReflection } from "./reflection.js";

const HEALTH_POLL_MS = 250;

interface GrpcListener extends Listener {
  /** Tells health watchers at once, without waiting for the next poll. */
  reportHealth(): void;
}

/** Serves the endpoints over gRPC, with health and reflection. */
export async function listenGrpc(
  site: Site,
  host: string,
  port: number,
  tls: Live<TlsIdentity> | undefined,
): Promise<GrpcListener> {
  const intake = createIntake(site);
  const server = new Server({
    interceptors: [intake.interceptor],
    // Room above the limit, so that a compressed request that is somewhat too large gets our refusal, with its remedy.
    "grpc.max_receive_message_length": Math.min(2 * site.limits.messageBytes, 2 ** 31 - 1),
    // Channelz keeps records of every call, and nothing serves them.
    "grpc.enable_channelz": 0,
    // A caller that vanished without closing its connection must not keep its place in the queue.
    "grpc.keepalive_time_ms": 30_000,
    "grpc.keepalive_timeout_ms": 20_000,
  });
  dropDistantDeadlines(server);
  for (const endpoint of site.endpoints) registerEndpoint(server, endpoint, site);
  const services = [...new Set(site.endpoints.map(({ method }) => method.parent))];
  addReflection(server, services);

  const health = new HealthImplementation();
  health.addToServer(server);
  let reported: boolean | undefined;
  function reportHealth(): void {
    if (site.ready() === reported) return;
    reported = site.ready();
    for (const name of ["", ...services.map(({ typeName }) => typeName)]) {
      health.setStatus(name, reported ? "SERVING" : "NOT_SERVING");
    }
  }
  reportHealth();

  const credentials = tls ? new LiveCredentials(tls) : ServerCredentials.createInsecure();
  // The sockets are ours because, with channelz off, grpc-js's forceShutdown() closes none of them.
  const injector = server.createConnectionInjector(credentials);
  const sockets = new Set<Socket>();
  const acceptor = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    injector.injectConnection(socket);
  });
  const bound = await listen(acceptor, host, port, "--grpc-port");
  const poll = setInterval(reportHealth, HEALTH_POLL_MS);
  return {
    port: bound,
    reportHealth,
    async close() {
      clearInterval(poll);
      intake.endStandardStreams();
      await Promise.all([once(acceptor.close(), "close"), new Promise((resolve) => server.tryShutdown(resolve))]);
    },
    destroy() {
      for (const socket of sockets) socket.destroy();
    },
  };
}
