import type { DescMessage } from "@bufbuild/protobuf";
import type { UniversalServerRequest } from "@connectrpc/connect/protocol";
import { Rejection } from "../../core/rejection.js";
import { type Decoded, tooLarge } from "../shared/decode.js";
import type { Place } from "../shared/place.js";
import type { Site } from "../shared/site.js";
import { readBounded } from "./bounded-body.js";

const ENVELOPE_BYTES = 5;
const ENCODING_HEADERS = ["content-encoding", "connect-content-encoding", "grpc-encoding"];
const ENCODINGS = ["identity", "gzip", "br"];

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

/** connect-node reads a GET's message from the URL, where a compressed one may turn out to be of any size. */
function refusalOfGet({ url }: UniversalServerRequest, place: Place, maxBytes: number): Rejection | undefined {
  const compression = new URL(url).searchParams.get("compression") ?? "identity";
  return place.growTo(compression === "identity" ? url.length : maxBytes);
}

/**
 * Decodes a POST body ahead of connect-node, which answers bad bytes with INTERNAL, gives no `ErrorInfo`, and turns
 * invalid UTF-8 into other text. It is then handed an empty message. A GET and an unknown encoding are left to it.
 */
export async function decodeAhead(
  request: UniversalServerRequest,
  schema: DescMessage,
  place: Place | Rejection,
  { limits, pipeline }: Site,
): Promise<{ request: UniversalServerRequest; decoded?: Decoded | undefined }> {
  if (request.method !== "POST") {
    const refusal = place instanceof Rejection ? place : refusalOfGet(request, place, limits.messageBytes);
    if (refusal) throw refusal;
    return { request };
  }
  const { header } = request;
  const type = header.get("content-type")?.toLowerCase() ?? "";
  const format = /^[^;]*json/.test(type) ? "JSON" : "binary";
  const prefix = /^application\/(grpc|connect)/.test(type) ? ENVELOPE_BYTES : 0;
  const withBody = (body: Uint8Array): UniversalServerRequest => ({ ...request, body: inOneChunk(body) });
  const empty = Buffer.from(format === "JSON" ? "{}" : "");

  function handOn(decoded: Decoded): { request: UniversalServerRequest; decoded: Decoded } {
    header.delete("content-length");
    header.delete("content-encoding");
    return { request: withBody(prefix > 0 ? inEnvelope(empty) : empty), decoded };
  }

  const body = await readBounded(request.body as AsyncIterable<Buffer>, place, {
    contentLength: header.get("content-length"),
    prefix,
    maxBytes: limits.messageBytes,
    tooLarge: (size) => tooLarge(size, limits.messageBytes),
  });
  if (body instanceof Rejection) return handOn(body);
  if (prefix > 0 && !isOneEnvelope(body))
    return handOn(new Rejection("MALFORMED_REQUEST", "the body is not one whole frame; send one framed message"));
  const stated = ENCODING_HEADERS.map((name) => header.get(name)).find((value) => value !== null);
  const encoding = prefix === 0 ? (stated ?? "identity") : body[0] === 1 ? (stated ?? "") : "identity";
  if (!ENCODINGS.includes(encoding) && body.length > prefix) return { request: withBody(body) };
  return handOn(
    await pipeline.reception.read(schema, { bytes: body.subarray(prefix), encoding }, format, place as Place),
  );
}
