import type { IncomingMessage } from "node:http";
import { type JsonValue, toJson } from "@bufbuild/protobuf";
import { type Value, ValueSchema } from "@bufbuild/protobuf/wkt";
import { universalRequestFromNodeRequest } from "@connectrpc/connect-node";
import type { Exchange } from "../../api/endpoint.js";
import type { Toolbox } from "../../control/tools/toolbox.js";
import { Rejection } from "../../core/rejection.js";
import { decodeAhead } from "../http/connect-body.js";
import { HttpExchange } from "../http/exchange.js";
import { inPlace } from "../http/place.js";
import { sendProblem } from "../http/problem.js";
import type { Route } from "../http/route.js";
import type { Site } from "../shared/site.js";
import type { McpAnswer } from "./protocol.js";

const PATH = "/mcp";

function messageOf(body: Value): JsonValue {
  // A batch would be many calls in one place in flight.
  if (body.kind.case !== "structValue")
    throw new Rejection("MALFORMED_REQUEST", "the request is not a JSON object; send one JSON-RPC message at a time");
  try {
    return toJson(ValueSchema, body);
  } catch {
    throw new Rejection("MALFORMED_REQUEST", "the request holds a number that is out of range; send it as text");
  }
}

/** Serves MCP without sessions. The library and the tools are loaded by the first request, since many servers get none. */
export function mcpRoute(site: Site, loadToolbox: () => Promise<Toolbox>): Route {
  const { pipeline } = site;
  let loading: Promise<Toolbox> | undefined;

  async function answer(incoming: IncomingMessage, headers: Headers, body: Value, outer: Exchange): Promise<object> {
    const message = messageOf(body);
    loading ??= loadToolbox();
    const [toolbox, { answerMcp }] = await Promise.all([loading, import("./protocol.js")]);
    const request = new Request(`http://${incoming.headers.host}${PATH}`, {
      method: "POST",
      headers,
      signal: outer.signal,
    });
    return toolbox(outer, (tools) => answerMcp(request, message, tools, pipeline));
  }

  return {
    path: PATH,
    methods: ["POST"],
    async handle(incoming, outgoing) {
      if (!/^application\/json\s*(;|$)/i.test(incoming.headers["content-type"] ?? ""))
        return sendProblem(outgoing, new Rejection("MALFORMED_REQUEST", "send Content-Type: application/json"), 415);
      await inPlace(pipeline, "Mcp", [incoming, outgoing], async (arrival) => {
        const place = arrival instanceof Rejection ? undefined : arrival;
        const raw = universalRequestFromNodeRequest(incoming, outgoing, undefined, undefined);
        // Read as a protobuf Value, the body meets an RPC's limits on size, depth and objects.
        const { decoded } = await decodeAhead(raw, ValueSchema, arrival, site);
        const { status, headers, body } = (await pipeline.unary(
          {
            method: { name: "Mcp" },
            invoke: (value, exchange) => answer(incoming, raw.header, value as Value, exchange),
          },
          decoded,
          new HttpExchange(incoming, outgoing, place),
        )) as McpAnswer;
        place?.sending(body.length);
        outgoing.writeHead(status, headers).end(body);
      });
    },
  };
}
