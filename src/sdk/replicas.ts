import type { Transport } from "@connectrpc/connect";
import { installHint } from "../files/optional.js";
import { inOrderFor } from "./affinity.js";
import {
  type CaprouteError,
  cancelled,
  clientClosed,
  errorFrom,
  invalidOption,
  isTransient,
  SILENCE,
} from "./error.js";
import type { Link } from "./link.js";
import { affinityOf, NAMESPACE_HEADER } from "./namespace-header.js";
import { headersWith, type Settings } from "./options.js";
import { withTraceOf } from "./trace-headers.js";

const MOST_ROUTES = 4_096;

/** A timer of over 24.8 days would overflow, and end the call at once. */
const timerMs = (timeoutMs: number | undefined): number | undefined => timeoutMs && Math.min(timeoutMs, 2 ** 31 - 1);

function importGrpcLink() {
  return import("./grpc-link.js").catch((error: unknown) => {
    const hint = installHint(error, "@grpc/grpc-js");
    throw hint ? invalidOption("protocol", `is "grpc", which needs another package; ${hint}, or use "connect"`) : error;
  });
}

interface Replica {
  readonly origin: string;
  readonly link: Link;
  /** Many calls which fail together count once. */
  failures: number;
}

/** What all the calls in one namespace share. */
interface Route {
  readonly order: readonly Replica[];
  readonly headers: Headers;
}

/**
 * Makes one attempt at each call, on the first replica in its namespace's order that has not failed. Staying on one
 * keeps a namespace's turns on one server, which then has nothing to catch up on.
 */
export function replicaTransport(settings: Settings, closing: AbortSignal): Transport {
  const { urls, protocol, ca } = settings;
  const routes = new Map<string, Route>();
  const avoided = new Set<Replica>();
  let replicas: Replica[] = [];

  closing.addEventListener("abort", () => {
    for (const { link } of replicas) link.close();
  });

  async function open(): Promise<void> {
    const { openLink } = await (protocol === "grpc" ? importGrpcLink() : import("./connect-link.js"));
    if (replicas.length === 0)
      replicas = urls.map((url) => ({ origin: url.origin, link: openLink(url, ca), failures: 0 }));
  }

  function routeOf(namespace: string): Route {
    let route = routes.get(namespace);
    if (!route) {
      const headers = headersWith(new Headers({ [NAMESPACE_HEADER]: namespace }), settings.headers);
      route = { order: inOrderFor(namespace, replicas), headers };
      if (routes.size >= MOST_ROUTES) routes.clear();
      routes.set(namespace, route);
    }
    return route;
  }

  /** Once every replica has failed, all but the latest get another chance. */
  function avoid(replica: Replica): void {
    replica.failures++;
    avoided.add(replica);
    if (avoided.size < replicas.length) return;
    avoided.clear();
    if (replicas.length > 1) avoided.add(replica);
  }

  async function attempt<Reply>(
    request: object,
    extra: Parameters<typeof headersWith>[1],
    signal: AbortSignal | undefined,
    send: (link: Link, headers: Headers, failure: (cause: unknown) => CaprouteError) => Promise<Reply>,
  ): Promise<Reply> {
    if (replicas.length === 0) await open();
    const route = routeOf(affinityOf(request));
    const headers = headersWith(route.headers, withTraceOf(request, extra));
    const replica = route.order.find((candidate) => !avoided.has(candidate));
    if (!replica || closing.aborted) throw clientClosed();
    if (signal?.aborted) throw cancelled(signal);
    const { origin, link, failures } = replica;
    const failure = (cause: unknown): CaprouteError => {
      if (closing.aborted) return clientClosed();
      const isSilent = signal?.reason === SILENCE;
      if (signal?.aborted && !isSilent) return cancelled(signal);
      const error = errorFrom(isSilent ? SILENCE : cause, origin);
      if (failures === replica.failures && (isTransient(error) || error.reason === "TLS_FAILED")) {
        avoid(replica);
        if (error.reason === "NO_ANSWER") link.reconnect();
      }
      return error;
    };
    try {
      return await send(link, headers, failure);
    } catch (cause) {
      throw failure(cause);
    }
  }

  return {
    unary: (method, signal, timeoutMs, extra, input) =>
      attempt(input, extra, signal, (link, headers) => link.unary(method, signal, timerMs(timeoutMs), headers, input)),
    async stream(method, signal, timeoutMs, extra, input) {
      // Only the server streams, so there is one request, and it names the namespace.
      const { value: request } = await input[Symbol.asyncIterator]().next();
      async function* requests(): typeof input {
        yield request;
      }
      return attempt(request, extra, signal, async (link, headers, failure) => {
        const response = await link.stream(method, signal, timerMs(timeoutMs), headers, requests());
        async function* messages(): typeof response.message {
          try {
            yield* response.message;
          } catch (cause) {
            throw failure(cause);
          }
        }
        return { ...response, message: messages() };
      });
    },
  };
}
