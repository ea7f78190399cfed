// A receiver of OTLP traces, over HTTP with protobuf and over gRPC. Neither Debian nor conda-forge has a collector.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";

type Attributes = Record<string, unknown>;

export interface ReceivedSpan {
  readonly name: string;
  readonly traceId: string;
  readonly spanId: string;
  /** Empty for a root. */
  readonly parentId: string;
  readonly kind: string;
  /** In milliseconds since 1970. */
  readonly start: number;
  readonly end: number;
  readonly attributes: Attributes;
  readonly links: { traceId: string; spanId: string }[];
  readonly failed: boolean;
  readonly statusMessage: string;
  readonly resource: Attributes;
}

export interface OtlpReceiver {
  readonly spans: ReceivedSpan[];
  /** Every request, whatever its path. Search the bodies for what must not be sent. */
  readonly requests: { path: string; headers: Record<string, unknown>; body: Buffer }[];
  /** The variables that make a process send here, promptly. */
  env(protocol?: "http/protobuf" | "grpc"): Record<string, string>;
  /** The first span that fits, once it has come. */
  span(fits: (span: ReceivedSpan) => boolean): Promise<ReceivedSpan>;
  close(): Promise<void>;
}

const KINDS = ["UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"];
const GRPC_PATH = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";
const EMPTY = Buffer.alloc(0);

/** The values of a message's field. The numbers below are those of opentelemetry/proto/trace/v1/trace.proto. */
function all(message: Buffer | undefined, field: number): Buffer[] {
  const reader = new BinaryReader(message ?? EMPTY);
  const values: Buffer[] = [];
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    const value = type === WireType.LengthDelimited ? reader.bytes() : reader.skip(type);
    if (number === field) values.push(Buffer.from(value));
  }
  return values;
}

const one = (message: Buffer | undefined, field: number): Buffer | undefined => all(message, field)[0];
const text = (message: Buffer | undefined, field: number, as: BufferEncoding = "utf8") =>
  one(message, field)?.toString(as) ?? "";
const whole = (varint: Buffer | undefined) => (varint ? Number(new BinaryReader(varint).int64()) : 0);
const millis = (nanos: Buffer | undefined) => Number((nanos?.readBigUInt64LE() ?? 0n) / 1_000n) / 1_000;

function anyValue(value: Buffer | undefined): unknown {
  if (one(value, 1)) return text(value, 1);
  if (one(value, 2)) return whole(one(value, 2)) === 1;
  if (one(value, 3)) return whole(one(value, 3));
  return one(value, 4)?.readDoubleLE() ?? all(one(value, 5), 1).map(anyValue);
}

function attributesOf(pairs: Buffer[]): Attributes {
  return Object.fromEntries(pairs.map((pair) => [text(pair, 1), anyValue(one(pair, 2))]));
}

function spansIn(request: Buffer): ReceivedSpan[] {
  return all(request, 1).flatMap((ofResource) => {
    const resource = attributesOf(all(one(ofResource, 1), 1));
    const spans = all(ofResource, 2).flatMap((ofScope) => all(ofScope, 2));
    return spans.map((span) => ({
      traceId: text(span, 1, "hex"),
      spanId: text(span, 2, "hex"),
      parentId: text(span, 4, "hex"),
      name: text(span, 5),
      kind: KINDS[whole(one(span, 6))] ?? "",
      start: millis(one(span, 7)),
      end: millis(one(span, 8)),
      attributes: attributesOf(all(span, 9)),
      links: all(span, 13).map((link) => ({ traceId: text(link, 1, "hex"), spanId: text(link, 2, "hex") })),
      failed: whole(one(one(span, 15), 3)) === 2,
      statusMessage: text(one(span, 15), 2),
      resource,
    }));
  });
}

/** Listens on two free loopback ports. The caller closes it. */
export async function startOtlpReceiver(): Promise<OtlpReceiver> {
  const spans: ReceivedSpan[] = [];
  const requests: OtlpReceiver["requests"] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  function receive(path: string, headers: Record<string, unknown>, body: Buffer): void {
    requests.push({ path, headers, body });
    if (path === "/v1/traces" || path === GRPC_PATH) spans.push(...spansIn(body));
    arrivals.emit("request");
  }

  const http = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (body) receive(request.url ?? "", request.headers, body);
    response.writeHead(200, { "content-type": "application/x-protobuf" }).end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");

  const grpc = new Server();
  const same = (bytes: Buffer) => bytes;
  const exportSpans: handleUnaryCall<Buffer, Buffer> = ({ metadata, request }, reply) => {
    receive(GRPC_PATH, metadata.getMap(), request);
    reply(null, EMPTY);
  };
  grpc.register(GRPC_PATH, exportSpans, same, same, "unary");
  const grpcPort = await promisify(grpc.bindAsync.bind(grpc))("127.0.0.1:0", ServerCredentials.createInsecure());

  return {
    spans,
    requests,
    env: (protocol = "http/protobuf") => ({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${protocol === "grpc" ? grpcPort : (http.address() as AddressInfo).port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_BSP_SCHEDULE_DELAY: "20",
    }),
    async span(fits) {
      for (;;) {
        const found = spans.find(fits);
        if (found) return found;
        await once(arrivals, "request");
      }
    },
    async close() {
      grpc.forceShutdown();
      http.closeAllConnections();
      await once(http.close(), "close");
    },
  };
}
