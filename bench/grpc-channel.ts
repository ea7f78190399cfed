import { connect, type IncomingHttpHeaders } from "node:http2";
import { unescape as percentDecoded } from "node:querystring";
import { create, type DescMessage, type MessageInitShape, toBinary } from "@bufbuild/protobuf";

/** As much of a method's descriptor as its path needs. */
export interface Method {
  readonly parent: { readonly typeName: string };
  readonly name: string;
}

/** Unary gRPC on bare HTTP/2. A full client would take as much processor time as the server that it measures. */
export interface Channel {
  /** Sends a frame and answers with the response's message. Any status but OK is thrown. */
  call(method: Method, request: Buffer, onSent?: () => void): Promise<Buffer>;
  close(): void;
}

/** A call that ended with another gRPC status than OK. */
export class CallError extends Error {
  readonly status: number;

  constructor(method: Method, trailers: IncomingHttpHeaders) {
    super(`${method.name} failed (${trailers["grpc-status"]}): ${percentDecoded(String(trailers["grpc-message"]))}`);
    this.status = Number(trailers["grpc-status"]);
  }
}

const PREFIX_BYTES = 5;

export function frame<Schema extends DescMessage>(schema: Schema, message: MessageInitShape<Schema>): Buffer {
  return frameOf(toBinary(schema, create(schema, message)));
}

export function frameOf(bytes: Uint8Array): Buffer {
  const framed = Buffer.allocUnsafe(PREFIX_BYTES + bytes.length);
  framed.writeUInt32BE(bytes.length, framed.writeUInt8(0));
  framed.set(bytes, PREFIX_BYTES);
  return framed;
}

export function pathOf(method: Method): string {
  return `/${method.parent.typeName}/${method.name}`;
}

export function openChannel(port: number, token?: string): Channel {
  const credentials = token === undefined ? {} : { authorization: `Bearer ${token}` };
  // Past the default of 10 MB of unsent requests, Node would fail calls itself.
  const session = connect(`http://127.0.0.1:${port}`, { maxSessionMemory: 1_000 });
  // Each open call reports the same error.
  session.on("error", () => {});
  return {
    close: () => session.destroy(),
    call: (method, request, onSent) =>
      new Promise((resolve, reject) => {
        const stream = session.request({
          ":method": "POST",
          ":path": pathOf(method),
          "content-type": "application/grpc",
          te: "trailers",
          ...credentials,
        });
        let body: Buffer | undefined;
        let status: IncomingHttpHeaders = {};
        const keepStatus = (headers: IncomingHttpHeaders): void => {
          status = headers;
        };
        stream.on("response", keepStatus).on("trailers", keepStatus).on("error", reject);
        stream.on("data", (chunk: Buffer) => {
          body = body ? Buffer.concat([body, chunk]) : chunk;
        });
        stream.on("close", () => {
          if (status["grpc-status"] === "0" && body) resolve(body.subarray(PREFIX_BYTES));
          else reject(new CallError(method, status));
        });
        stream.end(request, onSent);
      }),
  };
}
