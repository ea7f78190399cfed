import { promisify } from "node:util";
import { brotliDecompress, gunzip } from "node:zlib";
import type { DescMessage } from "@bufbuild/protobuf";
import type { UniversalServerRequest } from "@connectrpc/connect/protocol";
import { Rejection } from "../../core/rejection.js";
import { type Decoded, decode, tooLarge } from "../shared/decode.js";
import type { Site } from "../shared/site.js";
import { readBounded } from "./bounded-body.js";

const ENVELOPE_BYTES = 5;
const ENCODING_HEADERS = ["content-encoding", "connect-content-encoding", "grpc-encoding"];
const INFLATERS = new Map<string, (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>>([
  ["gzip", promisify(gunzip)],
  ["br", promisify(brotliDecompress)],
]);

function isOneEnvelope(bytes: Buffer): boolean {
  return (
    bytes.length >= ENVELOPE_BYTES && bytes.readUInt8(0) <= 1 && bytes.readUInt32BE(1) === bytes.length - ENVELOPE_BYTES
  );
}

function inEnvelope(message: Buffer): Buffer {
  const prefix = Buffer.alloc(ENVELOPE_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

async function* inOneChunk(body: Uint8Array): AsyncIterable<Uint8Array> {
  yield body;
}

/** Undefined for an encoding that is not supported, which connect-node explains. */
async function inflate(bytes: Buffer, encoding: string, maxBytes: number): Promise<Buffer | Rejection | undefined> {
  if (encoding === "identity" || bytes.length === 0) return bytes;
  return INFLATERS.get(encoding)?.(bytes, { maxOutputLength: maxBytes }).catch((error: NodeJS.ErrnoException) =>
    error.code === "ERR_BUFFER_TOO_LARGE"
      ? new Rejection(
          "MESSAGE_TOO_LARGE",
          `the request inflates to more than ${maxBytes} bytes; send less in one call, or raise --message-bytes`,
          { limit: String(maxBytes) },
        )
      : new Rejection("MALFORMED_REQUEST", `the request is not valid ${encoding}: ${error.message}`),
  );
}

/**
 * Decodes a POST body ahead of connect-node, which answers bad bytes with INTERNAL, gives no `ErrorInfo`, and turns
 * invalid UTF-8 into other text. It is then handed an empty message. A GET and a broken frame are left to it.
 */
export async function decodeAhead(
  request: UniversalServerRequest,
  schema: DescMessage,
  { limits, pipeline }: Site,
): Promise<{ request: UniversalServerRequest; decoded?: Decoded }> {
  if (request.method !== "POST") return { request };
  const { header } = request;
  const type = header.get("content-type")?.toLowerCase() ?? "";
  const format = /^[^;]*json/.test(type) ? "JSON" : "binary";
  const prefix = /^application\/(grpc|connect)/.test(type) ? ENVELOPE_BYTES : 0;
  const withBody = (body: Uint8Array): UniversalServerRequest => ({ ...request, body: inOneChunk(body) });
  const share = pipeline.capacity.share();
  try {
    let content = await readBounded(request.body as AsyncIterable<Uint8Array>, share, {
      contentLength: header.get("content-length"),
      prefix,
      maxBytes: limits.messageBytes,
      tooLarge: (size) => tooLarge(size, limits.messageBytes),
    });
    if (!(content instanceof Rejection)) {
      const body = content;
      if (prefix > 0 && !isOneEnvelope(body)) return { request: withBody(body) };
      const stated = ENCODING_HEADERS.map((name) => header.get(name)).find((value) => value !== null);
      const encoding = prefix === 0 ? (stated ?? "identity") : body[0] === 1 ? (stated ?? "") : "identity";
      // Until it has been inflated, a body may turn out to be of any size.
      const refusal = INFLATERS.has(encoding)
        ? share.growTo(Math.min(1_024 * body.length, limits.messageBytes))
        : undefined;
      const plain = refusal ?? (await inflate(body.subarray(prefix), encoding, limits.messageBytes));
      if (!plain) return { request: withBody(body) };
      content = plain;
    }
    const decoded = content instanceof Rejection ? content : decode(schema, content, format, limits);
    const empty = Buffer.from(format === "JSON" ? "{}" : "");
    header.delete("content-length");
    header.delete("content-encoding");
    return { request: withBody(prefix > 0 ? inEnvelope(empty) : empty), decoded };
  } finally {
    share.release();
  }
}
