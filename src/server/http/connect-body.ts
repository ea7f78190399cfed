import type { DescMessage } from "@bufbuild/protobuf";
import type { UniversalServerRequest } from "@connectrpc/connect/protocol";
import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { type Decoded, tooLarge } from "../shared/decode.js";
import type { Place } from "../shared/place.js";
import type { Site } from "../shared/site.js";
import { readBounded } from "./bounded-body.js";

const ENVELOPE_BYTES = 5;
const EMPTY = { binary: "", JSON: "{}" };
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

/** A request's message as it was sent, and the same request with an empty one. */
interface Taken {
  readonly bytes: Buffer | Rejection;
  readonly format: "binary" | "JSON";
  readonly encoding: string;
  readonly emptied: UniversalServerRequest;
}

function takeFromQuery(request: UniversalServerRequest): Taken {
  const url = new URL(request.url);
  const query = url.searchParams;
  const format = query.get("encoding") === "json" ? "JSON" : "binary";
  const encoding = query.get("compression") ?? "identity";
  const message = query.get("message") ?? "";
  const inBase64 = query.get("base64") === "1";
  const bytes =
    inBase64 && /[^\w\s+/=-]/.test(message)
      ? new Rejection("MALFORMED_REQUEST", "the message is not base64; encode it, or leave out base64=1")
      : Buffer.from(message, inBase64 ? "base64" : "utf8");
  query.set("message", EMPTY[format]);
  query.delete("base64");
  if (ENCODINGS.includes(encoding)) query.delete("compression");
  return { bytes, format, encoding, emptied: { ...request, url: url.href } };
}

async function takeFromBody(
  request: UniversalServerRequest,
  place: Place | Rejection,
  maxBytes: number,
): Promise<Taken> {
  const { header } = request;
  const type = header.get("content-type")?.toLowerCase() ?? "";
  const format = /^[^;]*json/.test(type) ? "JSON" : "binary";
  const prefix = /^application\/(grpc|connect)/.test(type) ? ENVELOPE_BYTES : 0;
  const body = await readBounded(request.body as AsyncIterable<Buffer>, place, {
    contentLength: header.get("content-length"),
    prefix,
    maxBytes,
    tooLarge: (size) => tooLarge(size, maxBytes),
  });
  const stated = ENCODING_HEADERS.map((name) => header.get(name)).find((value) => value !== null);
  header.delete("content-length");
  // connect-node answers one that it does not know with the list of those that it does.
  if (ENCODINGS.includes(header.get("content-encoding") ?? "")) header.delete("content-encoding");
  const empty = Buffer.from(EMPTY[format]);
  const emptied = { ...request, body: inOneChunk(prefix > 0 ? inEnvelope(empty) : empty) };
  if (prefix === 0 || body instanceof Rejection)
    return { bytes: body, format, encoding: stated ?? "identity", emptied };
  const bytes = isOneEnvelope(body)
    ? body.subarray(prefix)
    : new Rejection("MALFORMED_REQUEST", "the body is not one whole frame; send one framed message");
  return { bytes, format, encoding: body[0] === 1 ? (stated ?? "") : "identity", emptied };
}

/**
 * Decodes a request ahead of connect-node, which answers bad bytes with INTERNAL, gives no `ErrorInfo`, turns invalid
 * UTF-8 into other text, and counts no objects. It is always handed an empty message.
 */
export async function decodeAhead(
  request: UniversalServerRequest,
  schema: DescMessage,
  place: Place | Rejection,
  { limits, pipeline }: Site,
): Promise<{ request: UniversalServerRequest; decoded: Decoded }> {
  const { bytes, format, encoding, emptied } =
    request.method === "GET" ? takeFromQuery(request) : await takeFromBody(request, place, limits.messageBytes);
  const handOn = (decoded: Decoded) => ({ request: emptied, decoded });
  if (place instanceof Rejection) return handOn(place);
  if (bytes instanceof Rejection) return handOn(bytes);
  if (!ENCODINGS.includes(encoding))
    return handOn(
      new Rejection("MALFORMED_REQUEST", `the encoding ${quote(encoding)} is not supported; use gzip, br or none`),
    );
  return handOn(await pipeline.reception.read(schema, { bytes, encoding }, format, place));
}
