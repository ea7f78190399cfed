import type { ServerResponse } from "node:http";
import type { DescMethodServerStreaming, DescMethodUnary, Message } from "@bufbuild/protobuf";
import {
  Code,
  ConnectError,
  type ConnectRouter,
  createConnectRouter,
  createContextKey,
  createContextValues,
  type HandlerContext,
} from "@connectrpc/connect";
import { createAsyncIterable, type UniversalHandler, type UniversalServerResponse } from "@connectrpc/connect/protocol";
import {
  compressionBrotli,
  compressionGzip,
  universalRequestFromNodeRequest,
  universalResponseToNodeResponse,
} from "@connectrpc/connect-node";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { type Endpoint, isRead } from "../../api/endpoint.js";
import { Rejection } from "../../core/rejection.js";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import type { RpcSystem } from "../shared/call-span.js";
import { dropDistantDeadline } from "../shared/deadline.js";
import type { Decoded } from "../shared/decode.js";
import { CallExchange } from "../shared/exchange.js";
import { toFailure } from "../shared/failure.js";
import type { Pipeline } from "../shared/pipeline.js";
import type { Place } from "../shared/place.js";
import type { Site } from "../shared/site.js";
import { decodeAhead } from "./connect-body.js";
import { inPlace } from "./place.js";
import { sendProblem } from "./problem.js";
import type { Route } from "./route.js";

const DECODED = createContextKey<Decoded | undefined>(undefined);
const PLACE = createContextKey<Place | undefined>(undefined);
const RESPONSE = createContextKey<ServerResponse | undefined>(undefined);

class ConnectExchange extends CallExchange {
  constructor(private readonly context: HandlerContext) {
    super(context.values.get(PLACE));
  }

  get system(): RpcSystem {
    return this.context.protocolName === "connect" ? "connectrpc" : "grpc";
  }

  header(name: string): string | undefined {
    return this.context.requestHeader.get(name) ?? undefined;
  }

  cutOff(): void {
    this.context.values.get(RESPONSE)?.destroy();
  }

  protected hasEnded(): boolean {
    return this.context.signal.aborted;
  }

  protected onEnd(listener: () => void): void {
    this.context.signal.addEventListener("abort", listener, { once: true });
  }
}

function toConnectError(rejection: Rejection): ConnectError {
  const { code, message, info } = toFailure(rejection);
  return new ConnectError(message, code, undefined, [{ desc: ErrorInfoSchema, value: info }]);
}

function addEndpoint(router: ConnectRouter, endpoint: Endpoint, pipeline: Pipeline): void {
  const { method } = endpoint;

  function errorOf(error: unknown, { signal, requestHeader }: HandlerContext): ConnectError {
    const rejection = pipeline.reject(error, method.name, { header: (name) => requestHeader.get(name) ?? undefined });
    const late = signal.reason instanceof ConnectError && signal.reason.code === Code.DeadlineExceeded;
    if (!late || rejection.reason !== "CALL_CANCELLED") return toConnectError(rejection);
    return toConnectError(
      new Rejection("DEADLINE_PASSED", "the call's deadline has passed; give it one beyond its max_wait"),
    );
  }

  async function unary(message: Message, context: HandlerContext): Promise<Message> {
    try {
      const request = context.values.get(DECODED) ?? message;
      return (await pipeline.unary(endpoint, request, new ConnectExchange(context))) as Message;
    } catch (error) {
      throw errorOf(error, context);
    }
  }

  async function* stream(message: Message, context: HandlerContext): AsyncIterable<Message> {
    const exchange = new ConnectExchange(context);
    // It starts when its first reply is asked for, which can be after its caller has left.
    exchange.place?.retain();
    let [isRetained, isSending] = [true, false];
    function release(): void {
      if (isRetained) exchange.place?.release();
      isRetained = false;
    }
    // connect-node waits for ever on a write whose socket this side has destroyed.
    exchange.signal.addEventListener("abort", () => isSending && release());
    try {
      const request = context.values.get(DECODED) ?? message;
      for await (const response of pipeline.stream(endpoint, request, exchange)) {
        const size = encodedSizeAtMost(method.output, response);
        const refusal = exchange.place?.refusalToSend(size);
        if (refusal) throw refusal;
        exchange.place?.sending(size);
        isSending = true;
        yield response as Message;
        isSending = false;
        exchange.place?.sending(0);
      }
    } catch (error) {
      throw errorOf(error, context);
    } finally {
      release();
    }
  }

  if (method.methodKind === "unary") router.rpc(method as DescMethodUnary, unary);
  else router.rpc(method as DescMethodServerStreaming, stream);
}

/** Counts a unary reply until it has left. The answer to a read is refused if there is no room for it. */
async function counted(
  response: UniversalServerResponse,
  place: Place,
  read: boolean,
): Promise<UniversalServerResponse> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of response.body ?? []) chunks.push(chunk);
  const size = chunks.reduce((sum, { length }) => sum + length, 0);
  const refusal = read ? place.refusalToSend(size) : undefined;
  if (refusal) throw refusal;
  place.sending(size);
  return { ...response, body: createAsyncIterable(chunks) };
}

function toRoute(handler: UniversalHandler, site: Site): Route {
  const remedy =
    handler.method.methodKind === "unary"
      ? "application/json, application/proto or application/grpc-web"
      : "application/connect+json, application/connect+proto or application/grpc-web";
  return {
    path: handler.requestPath,
    methods: handler.allowedMethods,
    async handle(incoming, outgoing) {
      const type = incoming.headers["content-type"] ?? "";
      if (incoming.method === "POST" && !handler.supportedContentType(type)) {
        const message = `Content-Type ${JSON.stringify(type)} is not supported; send ${remedy}`;
        return sendProblem(outgoing, new Rejection("MALFORMED_REQUEST", message), 415);
      }
      dropDistantDeadline(incoming.headers);
      const response = await inPlace(site.pipeline, handler.method.name, [incoming, outgoing], async (place) => {
        const values = createContextValues();
        const raw = universalRequestFromNodeRequest(incoming, outgoing, undefined, values);
        const { request, decoded } = await decodeAhead(raw, handler.method.input, place, site);
        values.set(DECODED, decoded);
        if (place instanceof Rejection) return handler(request);
        values.set(PLACE, place).set(RESPONSE, outgoing);
        const answer = await handler(request);
        return handler.method.methodKind === "unary" ? counted(answer, place, isRead(handler)) : answer;
      });
      // A GET is an answer about this moment.
      if (incoming.method === "GET") outgoing.setHeader("cache-control", "no-store");
      await universalResponseToNodeResponse(response, outgoing);
    },
  };
}

/** A route for each endpoint, speaking Connect and gRPC-Web. */
export function connectRoutes(site: Site): Route[] {
  const router = createConnectRouter({
    grpc: false,
    readMaxBytes: site.limits.messageBytes,
    binaryOptions: { readUnknownFields: false },
    jsonOptions: { ignoreUnknownFields: false },
    acceptCompression: [compressionGzip, compressionBrotli],
  });
  for (const endpoint of site.endpoints) addEndpoint(router, endpoint, site.pipeline);
  return router.handlers.map((handler) => toRoute(handler, site));
}
