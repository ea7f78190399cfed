import type { IncomingMessage, ServerResponse } from "node:http";
import type { Value } from "@bufbuild/protobuf/wkt";
import { traceparentOf } from "../../api/traceparent.js";
import type { Toolbox } from "../../control/tools/toolbox.js";
import { invalid, type Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { HttpExchange } from "../http/exchange.js";
import { jsonRpcRoute, messageOf, methodAmong, textAt } from "../http/json-rpc.js";
import type { Route } from "../http/route.js";
import { toFailure } from "../shared/failure.js";
import { localCalls } from "../shared/local-calls.js";
import { shareName } from "../shared/reception.js";
import type { Site } from "../shared/site.js";
import { outletOf } from "./outlet.js";

const PATH = "/mcp";
const METHODS = [
  "initialize",
  "ping",
  "server/discover",
  "tools/list",
  "tools/call",
  "notifications/initialized",
  "notifications/cancelled",
];
const [PARSE_ERROR, INVALID_REQUEST] = [-32700, -32600];
/** Below the minute after which clients commonly give up, so that they hear why a task could not start. */
const DEFAULT_WAIT_SECONDS = 30;
const MOST_WAIT_SECONDS = 86_400;

/** A stock client can be given a URL and little else. */
function settingsIn({ searchParams }: URL): { namespace: string; maxWaitMs: number } {
  const wait = searchParams.get("queue_seconds") ?? String(DEFAULT_WAIT_SECONDS);
  if (!/^\d+$/.test(wait) || Number(wait) > MOST_WAIT_SECONDS)
    throw invalid("queue_seconds", `is ${quote(wait)}; give a whole number from 0 to ${MOST_WAIT_SECONDS}`);
  return { namespace: searchParams.get("namespace") ?? "", maxWaitMs: 1_000 * Number(wait) };
}

function sendRpcError(outgoing: ServerResponse, code: number, rejection: Rejection): void {
  const { message, info } = toFailure(rejection);
  outgoing.writeHead(400, { "content-type": "application/json" });
  outgoing.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message, data: { reason: info.reason } } }));
}

/** Serves MCP and keeps no sessions. The library and the tools are loaded by the first request, since many servers get none. */
export function mcpRoute(site: Site, loadToolbox: () => Promise<Toolbox>): Route {
  const { pipeline, endpoints } = site;
  let loading: Promise<Toolbox> | undefined;

  async function answer(
    [incoming, outgoing]: [IncomingMessage, ServerResponse],
    headers: Headers,
    body: Value,
    outer: HttpExchange,
    traceparent: string | undefined,
  ): Promise<object> {
    const message = messageOf(body);
    const url = new URL(incoming.url ?? PATH, `http://${incoming.headers.host}`);
    const { namespace, maxWaitMs } = settingsIn(url);
    const refusal = outer.place?.assign(shareName(namespace));
    if (refusal) throw refusal;
    loading ??= loadToolbox();
    const [toolbox, { answerMcp }] = await Promise.all([loading, import("./protocol.js")]);
    const request = new Request(url, { method: "POST", headers, signal: outer.signal });
    const calls = localCalls(endpoints, outer).with({ headers: { traceparent } });
    const outlet = outletOf(outgoing, outer.place);
    return toolbox(calls.exchange, namespace, async (offer) => {
      await answerMcp(request, message, {
        offer,
        calls: localCalls(endpoints, offer.call.exchange),
        pipeline,
        outlet,
        maxWaitMs,
      });
      return outgoing.end();
    });
  }

  return jsonRpcRoute(site, PATH, "Mcp", async ({ http, headers, decoded, exchange }) => {
    const [, outgoing] = http;
    const traceparent = traceparentOf(textAt(decoded, "params", "_meta", "traceparent"));
    const message = { method: methodAmong(METHODS, decoded), traceparent };
    const invoke = (body: object) => answer(http, headers, body as Value, exchange, traceparent);
    await pipeline
      .unary({ method: { name: "Mcp" }, message, invoke }, decoded, exchange)
      .catch((rejection: Rejection) => {
        // A call whose token was revoked meanwhile has been told so in its result.
        if (outgoing.writableEnded) return;
        if (rejection.reason !== "MALFORMED_REQUEST" || outgoing.headersSent) throw rejection;
        sendRpcError(outgoing, rejection === decoded ? PARSE_ERROR : INVALID_REQUEST, rejection);
      });
  });
}
