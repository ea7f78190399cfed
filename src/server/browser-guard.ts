import type { IncomingMessage, ServerResponse } from "node:http";
import { BlockList, isIP } from "node:net";
import { cors } from "@connectrpc/connect";
import { Rejection } from "../core/rejection.js";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

const ALLOWED_HEADERS = [...cors.allowedHeaders, "Authorization"].join(", ");
const EXPOSED_HEADERS = cors.exposedHeaders.join(", ");

export interface BrowserPolicy {
  /** The origins, beside the server's own, whose pages may call it. */
  readonly corsOrigins: readonly string[];
  /** Refuse any other name for this machine: a page can point its own name at 127.0.0.1, and be "same origin". */
  readonly loopbackHostsOnly: boolean;
}

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family === 0 ? host.toLowerCase() === "localhost" : LOOPBACK.check(host, family === 6 ? "ipv6" : "ipv4");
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
export function guardAgainstPages(request: IncomingMessage, response: ServerResponse, policy: BrowserPolicy): boolean {
  const { host, hostname } = parseHost(request.headers.host);
  if (policy.loopbackHostsOnly && !isLoopback(hostname.replace(/^\[|\]$/g, ""))) {
    throw new Rejection(
      "HOST_NOT_ALLOWED",
      `Host ${JSON.stringify(host)} is refused, because this server has no authentication; call it as localhost or 127.0.0.1`,
    );
  }
  response.setHeader("vary", "Origin");
  const { origin } = request.headers;
  if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return false;
  if (!policy.corsOrigins.includes(origin)) {
    throw new Rejection(
      "ORIGIN_NOT_ALLOWED",
      `Origin ${JSON.stringify(origin)} may not call this server; allow it with --cors-origin`,
    );
  }
  response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-expose-headers", EXPOSED_HEADERS);
  if (request.method !== "OPTIONS") return false;
  response.writeHead(204, {
    "access-control-allow-methods": cors.allowedMethods.join(", "),
    "access-control-allow-headers": ALLOWED_HEADERS,
    "access-control-max-age": "7200",
  });
  response.end();
  return true;
}
