// A2A's JSON-RPC binding, for one request.
import { A2A_ERROR_CODE, A2AError, VersionNotSupportedError } from "@a2a-js/sdk/errors";
import { type A2ARequestHandler, JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import type { Value } from "@bufbuild/protobuf/wkt";
import { z } from "zod";
import { ANONYMOUS } from "../../api/caller.js";
import type { Callers } from "../../api/callers.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { type JsonRpcCall, messageOf, methodAmong } from "../http/json-rpc.js";
import { localCalls } from "../shared/local-calls.js";
import { shareName } from "../shared/reception.js";
import type { Site } from "../shared/site.js";
import { type Entrance, PROTOCOL_VERSION } from "./card.js";
import { type Fault, protocolFault, rejectionFault } from "./errors.js";
import { operationsFor } from "./operations.js";
import { Outlet } from "./outlet.js";
import { checked, sending } from "./shapes.js";

const { PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND } = A2A_ERROR_CODE;

const METHODS = [
  "SendMessage",
  "SendStreamingMessage",
  "GetTask",
  "ListTasks",
  "CancelTask",
  "SubscribeToTask",
  "GetExtendedAgentCard",
];
const ENVELOPE_BYTES = 16_384;

const envelope = z.looseObject({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string().max(1_024), z.int(), z.null()], "expected a whole number or a short text").optional(),
  method: z.string().min(1),
  params: z.unknown().optional(),
});
const anyParams = z.looseObject({ tenant: z.string().nullish() });

interface Serving {
  readonly site: Site;
  readonly callers: Pick<Callers, "authenticate"> | undefined;
  readonly entrance: Entrance;
}

/** With no header A2A means 0.3, but only if the method is one of 0.3's, which have a slash. */
function checkVersion(stated: string | undefined, method: string): void {
  const version = stated || (method.includes("/") ? "0.3" : PROTOCOL_VERSION);
  if (version !== PROTOCOL_VERSION && !version.startsWith(`${PROTOCOL_VERSION}.`))
    throw new VersionNotSupportedError(`A2A ${quote(version)} is not served; use a client of ${PROTOCOL_VERSION}`);
}

/** Params that no task's input could hold are refused before each step has copied them. */
function checkSize(params: unknown, payloadBytes: number): void {
  if (JSON.stringify(params ?? {}).length > 2 * payloadBytes + ENVELOPE_BYTES)
    throw invalid(
      "params",
      `are far over the ${payloadBytes} bytes that an input may have; send a large part by its url`,
    );
}

/** The SDK would answer a failure itself, with no reason and with an unexpected error's own words. This tells of it first. */
function reporting(operations: A2ARequestHandler, report: (error: unknown) => void): A2ARequestHandler {
  const entries = Object.entries(operations).map(([name, operation]) => [
    name,
    (request: object) => {
      const reply: unknown = operation(request);
      if (reply instanceof Promise) reply.catch(report);
      return reply;
    },
  ]);
  return Object.fromEntries(entries);
}

export async function answerA2a(
  { site, callers, entrance }: Serving,
  { http, decoded, exchange }: JsonRpcCall,
): Promise<void> {
  const { place } = exchange;
  const outlet = new Outlet(...http, place);
  /** The code for a fault of the caller's, until the request is known to be JSON-RPC. */
  let early: number | undefined =
    decoded instanceof Rejection && decoded.reason === "MALFORMED_REQUEST" ? PARSE_ERROR : INVALID_REQUEST;

  async function answer(body: Value): Promise<Fault | undefined> {
    const request = checked(envelope, messageOf(body), "request");
    const { method } = request;
    [outlet.id, early] = [request.id ?? null, undefined];
    checkVersion(exchange.header("a2a-version"), method);
    checkSize(request.params, site.limits.payloadBytes);
    const isSend = method === "SendMessage" || method === "SendStreamingMessage";
    const params = checked(anyParams, request.params ?? {}, "params");
    if (isSend) checked(sending, params, "params");
    const refusal = place?.assign(shareName(params.tenant));
    if (refusal) throw refusal;

    const { principal } =
      (await callers?.authenticate(exchange.header("authorization"), params.tenant ?? ""))?.caller ?? ANONYMOUS;
    const failures: unknown[] = [];
    const operations = operationsFor({ calls: localCalls(site.endpoints, exchange), principal }, entrance);
    const handler = new JsonRpcTransportHandler(reporting(operations, (error) => failures.push(error)));
    const reply = await handler.handle({ ...request, params }, new ServerCallContext());
    if (failures.length > 0) throw failures[0];
    if (Symbol.asyncIterator in reply) await outlet.stream(reply);
    else if (!reply.error) outlet.send(reply, { isRead: /^(Get|List)/.test(method) });
    else {
      const error = reply.error as Fault["error"];
      // All that is left to fail is the SDK's reading of the params.
      if (error.code !== METHOD_NOT_FOUND) throw invalid("params", `are not those of ${method}; check their types`);
      const message = `${quote(method)} is no method of A2A ${PROTOCOL_VERSION}; use one such as SendMessage`;
      return { status: 200, error: { code: error.code, message } };
    }
    return undefined;
  }

  async function invoke(body: object): Promise<object> {
    const fault = await answer(body as Value).catch((error: unknown) => {
      if (error instanceof A2AError) return protocolFault(error);
      throw error;
    });
    if (fault) outlet.fail(fault);
    return {};
  }

  await site.pipeline
    .unary({ method: { name: "A2a" }, message: { method: methodAmong(METHODS, decoded) }, invoke }, decoded, exchange)
    .catch((rejection: Rejection) => outlet.fail(rejectionFault(rejection, early)));
}
