import { constants } from "node:http2";
import { create, type DescMessage, toBinary } from "@bufbuild/protobuf";
import { anyPack } from "@bufbuild/protobuf/wkt";
import {
  Metadata,
  type Server,
  type ServerUnaryCall,
  type ServerWritableStream,
  type StatusObject,
  type sendUnaryData,
} from "@grpc/grpc-js";
import { type Endpoint, isRead } from "../../api/endpoint.js";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import { StatusSchema } from "../../gen/google/rpc/status_pb.js";
import type { RpcSystem } from "../shared/call-span.js";
import type { Decoded } from "../shared/decode.js";
import { CallExchange } from "../shared/exchange.js";
import { type Failure, toFailure } from "../shared/failure.js";
import type { Body } from "../shared/reception.js";
import type { Site } from "../shared/site.js";
import type { Undecoded } from "./internals.js";

type UnaryCall = ServerUnaryCall<Undecoded, Buffer>;
type StreamCall = ServerWritableStream<Undecoded, Buffer>;

class GrpcExchange extends CallExchange {
  constructor(private readonly call: UnaryCall | StreamCall) {
    super(call.request.place);
  }

  get system(): RpcSystem {
    return "grpc";
  }

  header(name: string): string | undefined {
    return this.call.metadata.get(name)[0]?.toString();
  }

  cutOff(): void {
    const { stream } = this.call.request;
    stream.close(constants.NGHTTP2_ENHANCE_YOUR_CALM);
    // The reset itself may wait behind a full socket.
    stream.destroy();
  }

  /** A GetTask measured 11 kB, and a Lease 14 kB. */
  protected override waitBytes(): number {
    return 13_000;
  }

  protected hasEnded(): boolean {
    return this.call.cancelled;
  }

  protected onEnd(listener: () => void): void {
    this.call.once("cancelled", listener);
  }
}

const asIs = (bytes: Buffer): Buffer => bytes;

/** Resolves when the message has left or the call has ended, so that a stream holds one message at a time. */
function write(call: StreamCall, message: Buffer): Promise<void> {
  return new Promise((resolve) => {
    function done(): void {
      call.off("close", done);
      resolve();
    }
    call.on("close", done).write(message, done);
  });
}

function encode(schema: DescMessage, init: object): Buffer {
  const bytes = toBinary(schema, create(schema, init as Record<string, unknown>));
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

const encoded = new WeakMap<object, Buffer>();

/** A frozen message is one that many streams send. */
function encodeOnce(schema: DescMessage, message: object): Buffer {
  if (!Object.isFrozen(message)) return encode(schema, message);
  const bytes = encoded.get(message) ?? encode(schema, message);
  encoded.set(message, bytes);
  return bytes;
}

export function toStatus({ code, message, info }: Failure): StatusObject {
  const metadata = new Metadata();
  const details = [anyPack(ErrorInfoSchema, info)];
  metadata.set("grpc-status-details-bin", encode(StatusSchema, { code, message, details }));
  return { code, details: message, metadata };
}

/** Serves one endpoint on a grpc-js server. */
export function registerEndpoint(server: Server, endpoint: Endpoint, { pipeline }: Site): void {
  const { name, parent, input, output, methodKind } = endpoint.method;
  const statusOf = (error: unknown, { metadata }: UnaryCall | StreamCall): StatusObject =>
    toStatus(toFailure(pipeline.reject(error, name, { header: (key) => metadata.get(key)[0]?.toString() })));

  const repeatable = isRead(endpoint) || methodKind !== "unary";

  function read({ request }: UnaryCall | StreamCall): Decoded | Promise<Decoded> {
    const body = request.body as Body;
    request.body = undefined;
    return pipeline.reception.read(input, body, "binary", request.place);
  }

  function toSend(response: object, { request: { place } }: UnaryCall | StreamCall): Buffer {
    const bytes = methodKind === "unary" ? encode(output, response) : encodeOnce(output, response);
    const refusal = repeatable ? place.refusalToSend(bytes.length) : undefined;
    if (refusal) throw pipeline.turnedAway(name, refusal);
    place.sending(bytes.length);
    return bytes;
  }

  async function unary(call: UnaryCall, respond: sendUnaryData<Buffer>): Promise<void> {
    call.request.place.retain();
    try {
      let request = read(call);
      if (request instanceof Promise) request = await request;
      respond(null, toSend(await pipeline.unary(endpoint, request, new GrpcExchange(call)), call));
    } catch (error) {
      respond(statusOf(error, call));
    } finally {
      call.request.place.release();
    }
  }

  async function stream(call: StreamCall): Promise<void> {
    const { place } = call.request;
    place.retain();
    try {
      for await (const response of pipeline.stream(endpoint, await read(call), new GrpcExchange(call))) {
        await write(call, toSend(response, call));
        place.sending(0);
      }
      call.end();
    } catch (error) {
      if (!call.cancelled) call.emit("error", statusOf(error, call));
    } finally {
      place.release();
    }
  }

  const definition = {
    path: `/${parent.typeName}/${name}`,
    requestStream: false,
    responseStream: methodKind !== "unary",
    // The intake has left it undecoded.
    requestDeserialize: asIs,
    responseSerialize: asIs,
    // Only a client uses these two.
    requestSerialize: asIs,
    responseDeserialize: asIs,
  };
  server.addService({ [name]: definition }, { [name]: definition.responseStream ? stream : unary });
}
