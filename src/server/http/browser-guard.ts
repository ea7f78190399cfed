import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { TLSSocket } from "node:tls";
import { cors } from "@connectrpc/connect";
import { isLoopback } from "../../api/loopback.js";
import { Rejection } from "../../core/rejection.js";
import { NAMESPACE_HEADER } from "../../sdk/namespace-header.js";
import type { Route } from "./route.js";

const MCP_HEADERS = ["Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name", "Mcp-Session-Id"];
const ALLOWED_HEADERS = [
  ...cors.allowedHeaders,
  "Authorization",
  "Traceparent",
  "Tracestate",
  NAMESPACE_HEADER,
  ...MCP_HEADERS,
  "A2A-Version",
  "A2A-Extensions",
].join(", ");
const EXPOSED_HEADERS = [...cors.exposedHeaders, "Mcp-Session-Id", "WWW-Authenticate"].join(", ");
/** A tool's schema can have MCP clients copy arguments into headers of these names. */
const MCP_PARAMETER = /\bmcp-param-[\w-]+/gi;

export interface BrowserPolicy {
  /** The origins, beside the server's own, whose pages may call it. */
  readonly corsOrigins: readonly string[];
  /** Whether a request may name the server so. The name is in lower case, without a port or brackets. */
  acceptsHost(name: string): boolean;
}

/**
 * A page can point its own name at this server, and be "same origin". It cannot do so with an address, or with a name
 * without a dot, such as a container's, which nobody can register.
 */
export function hostCheck(listeningOn: string, allowedHosts: readonly string[]): BrowserPolicy["acceptsHost"] {
  const exposed = !isLoopback(listeningOn);
  return (name) =>
    isLoopback(name) || allowedHosts.includes(name) || (exposed && (isIP(name) !== 0 || !name.includes(".")));
}

function parseHost(host: string | undefined): URL {
  // connect-node builds a URL from this header, and throws if it cannot.
  if (host === undefined || /[\s/\\?#@]/.test(host) || !URL.canParse(`http://${host}`)) {
    throw new Rejection(
      "MALFORMED_REQUEST",
      "the Host header is missing or malformed; send the server's host and port",
    );
  }
  return new URL(`http://${host}`);
}

/** Refuses what a foreign web page could have sent, and sets the CORS headers. True if it answered a preflight. */
export function guardAgainstPages(
  request: IncomingMessage,
  response: ServerResponse,
  policy: BrowserPolicy,
  route: Route | undefined,
): boolean {
  const { host, hostname } = parseHost(request.headers.host);
  if (!route?.anyHost && !policy.acceptsHost(hostname.replace(/^\[|\]$/g, ""))) {
    throw new Rejection(
      "HOST_NOT_ALLOWED",
      `Host ${JSON.stringify(host)} is refused, because this server has no authentication; call it by its address, or allow the name with --allowed-host`,
    );
  }
  response.setHeader("vary", "Origin");
  // An image or a script is fetched without an Origin, and its page must not get to see the answer.
  response.setHeader("cross-origin-resource-policy", "same-origin");
  const { origin } = request.headers;
  // A plain port may be behind a proxy that does TLS, but a port with TLS has no plain pages.
  const own = origin === `https://${host}` || (origin === `http://${host}` && !(request.socket instanceof TLSSocket));
  if (origin === undefined || own) return false;
  if (!route?.anyOrigin && !policy.corsOrigins.includes(origin)) {
    throw new Rejection(
      "ORIGIN_NOT_ALLOWED",
      `Origin ${JSON.stringify(origin)} may not call this server; allow it with --cors-origin`,
    );
  }
  response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-expose-headers", EXPOSED_HEADERS);
  if (request.method !== "OPTIONS") return false;
  const parameters = request.headers["access-control-request-headers"]?.match(MCP_PARAMETER) ?? [];
  response.writeHead(204, {
    "access-control-allow-methods": cors.allowedMethods.join(", "),
    "access-control-allow-headers": [ALLOWED_HEADERS, ...parameters].join(", "),
    "access-control-max-age": "7200",
  });
  response.end();
  return true;
}
