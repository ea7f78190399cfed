import type { IncomingMessage, ServerResponse } from "node:http";
import { type JsonObject, toJson } from "@bufbuild/protobuf";
import { type Value, ValueSchema } from "@bufbuild/protobuf/wkt";
import { universalRequestFromNodeRequest } from "@connectrpc/connect-node";
import { Rejection } from "../../core/rejection.js";
import type { Decoded } from "../shared/decode.js";
import type { Site } from "../shared/site.js";
import { decodeAhead } from "./connect-body.js";
import { HttpExchange } from "./exchange.js";
import { inPlace } from "./place.js";
import { sendProblem } from "./problem.js";
import type { Route } from "./route.js";

/** A request that has been read in its place. It has yet to go through the pipeline. */
export interface JsonRpcCall {
  readonly http: [IncomingMessage, ServerResponse];
  readonly headers: Headers;
  /** A protobuf Value, or why there is none. */
  readonly decoded: Decoded;
  readonly exchange: HttpExchange;
}

export function messageOf(body: Value): JsonObject {
  // A batch would be many calls in one place in flight.
  if (body.kind.case !== "structValue")
    throw new Rejection("MALFORMED_REQUEST", "the request is not a JSON object; send one JSON-RPC message at a time");
  try {
    return toJson(ValueSchema, body) as JsonObject;
  } catch {
    throw new Rejection("MALFORMED_REQUEST", "the request holds a number that is out of range; send it as text");
  }
}

/** The text at this path of a request's body, if there is any. */
export function textAt(decoded: Decoded, ...path: string[]): string | undefined {
  let value = decoded instanceof Rejection ? undefined : (decoded as Value);
  for (const key of path) value = value?.kind.case === "structValue" ? value.kind.value.fields[key] : undefined;
  return value?.kind.case === "stringValue" ? value.kind.value : undefined;
}

/** A request's method, if it is one of these. Any other is the caller's own text, which must not name a span. */
export function methodAmong(known: readonly string[], decoded: Decoded): string | undefined {
  const method = textAt(decoded, "method");
  return known.find((name) => name === method);
}

/** `name` is what its calls are counted under. */
export function jsonRpcRoute(
  site: Site,
  path: string,
  name: string,
  serve: (call: JsonRpcCall) => Promise<void>,
): Route {
  return {
    path,
    methods: ["POST"],
    async handle(...http) {
      const [incoming, outgoing] = http;
      if (!/^application\/json\s*(;|$)/i.test(incoming.headers["content-type"] ?? ""))
        return sendProblem(outgoing, new Rejection("MALFORMED_REQUEST", "send Content-Type: application/json"), 415);
      await inPlace(site.pipeline, name, http, async (arrival) => {
        const raw = universalRequestFromNodeRequest(incoming, outgoing, undefined, undefined);
        // Read as a protobuf Value, the body meets an RPC's limits on size, depth and objects.
        const { decoded } = await decodeAhead(raw, ValueSchema, arrival, site);
        const exchange = new HttpExchange(incoming, outgoing, arrival instanceof Rejection ? undefined : arrival);
        await serve({ http, headers: raw.header, decoded, exchange });
      });
    },
  };
}
