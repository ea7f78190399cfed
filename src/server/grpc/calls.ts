import { once } from "node:events";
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
import type { Endpoint } from "../../api/endpoint.js";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import { StatusSchema } from "../../gen/google/rpc/status_pb.js";
import { type Decoded, decode } from "../shared/decode.js";
import { CallExchange } from "../shared/exchange.js";
import { type Failure, toFailure } from "../shared/failure.js";
import type { Site } from "../shared/site.js";

type UnaryCall = ServerUnaryCall<Decoded, Buffer>;
type StreamCall = ServerWritableStream<Decoded, Buffer>;

class GrpcExchange extends CallExchange {
  constructor(private readonly call: UnaryCall | StreamCall) {
    super();
  }

  header(name: string): string | undefined {
    return this.call.metadata.get(name)[0]?.toString();
  }

  protected hasEnded(): boolean {
    return this.call.cancelled;
  }

  protected onEnd(listener: () => void): void {
    this.call.once("cancelled", listener);
  }
}

const asIs = (bytes: Buffer): Buffer => bytes;

function encode(schema: DescMessage, init: object): Buffer {
  const bytes = toBinary(schema, create(schema, init as Record<string, unknown>));
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function toStatus({ code, message, info }: Failure): StatusObject {
  const metadata = new Metadata();
  const details = [anyPack(ErrorInfoSchema, info)];
  metadata.set("grpc-status-details-bin", encode(StatusSchema, { code, message, details }));
  return { code, details: message, metadata };
}

/** Serves one endpoint on a grpc-js server. */
export function registerEndpoint(server: Server, endpoint: Endpoint, { pipeline, limits }: Site): void {
  const { name, parent, input, output, methodKind } = endpoint.method;
  const statusOf = (error: unknown): StatusObject => toStatus(toFailure(pipeline.reject(error, name)));

  async function unary(call: UnaryCall, respond: sendUnaryData<Buffer>): Promise<void> {
    try {
      respond(null, encode(output, await pipeline.unary(endpoint, call.request, new GrpcExchange(call))));
    } catch (error) {
      respond(statusOf(error));
    }
  }

  async function stream(call: StreamCall): Promise<void> {
    const exchange = new GrpcExchange(call);
    try {
      for await (const response of pipeline.stream(endpoint, call.request, exchange)) {
        if (!call.write(encode(output, response))) await once(call, "drain", { signal: exchange.signal });
      }
      call.end();
    } catch (error) {
      if (!call.cancelled) call.emit("error", statusOf(error));
    }
  }

  const definition = {
    path: `/${parent.typeName}/${name}`,
    requestStream: false,
    responseStream: methodKind !== "unary",
    // A deserializer that throws is answered INTERNAL by grpc-js, without the cause.
    requestDeserialize: (bytes: Buffer): Decoded => decode(input, bytes, "binary", limits),
    responseSerialize: asIs,
    // Only a client uses these two.
    requestSerialize: asIs,
    responseDeserialize: asIs,
  };
  server.addService({ [name]: definition }, { [name]: definition.responseStream ? stream : unary });
}
