import type { DescMessage } from "@bufbuild/protobuf";
import { createAsyncIterable, encodeEnvelope, type UniversalServerRequest } from "@connectrpc/connect/protocol";
import { type Decoded, decode, tooLarge } from "./decode.js";

const ENVELOPE_BYTES = 5;

/** Reads to the end even past the limit, keeping nothing: a client that is cut off never sees the refusal. */
async function readBody(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<{ bytes: Buffer; size: number }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
  }
  return { bytes: Buffer.concat(chunks), size };
}

function isOnePlainEnvelope(bytes: Buffer): boolean {
  return bytes.length >= ENVELOPE_BYTES && bytes[0] === 0 && bytes.readUInt32BE(1) === bytes.length - ENVELOPE_BYTES;
}

/**
 * Decodes a POST body ahead of connect-node, which answers bad bytes with INTERNAL, gives no `ErrorInfo`, and turns
 * invalid UTF-8 into other text. It is then handed an empty message. A compressed body and a GET are left to it.
 */
export async function decodeAhead(
  request: UniversalServerRequest,
  schema: DescMessage,
  maxBytes: number,
): Promise<{ request: UniversalServerRequest; decoded?: Decoded }> {
  if (request.method !== "POST" || request.header.has("content-encoding")) return { request };
  const type = request.header.get("content-type")?.toLowerCase() ?? "";
  const format = /^[^;]*json/.test(type) ? "JSON" : "binary";
  const prefix = /^application\/(grpc|connect)/.test(type) ? ENVELOPE_BYTES : 0;
  const { bytes, size } = await readBody(request.body as AsyncIterable<Uint8Array>, maxBytes + prefix);
  const withBody = (body: Uint8Array): UniversalServerRequest => ({ ...request, body: createAsyncIterable([body]) });

  const fits = size === bytes.length;
  if (fits && prefix > 0 && !isOnePlainEnvelope(bytes)) return { request: withBody(bytes) };
  const decoded = fits ? decode(schema, bytes.subarray(prefix), format) : tooLarge(size - prefix, maxBytes);
  const empty = Buffer.from(format === "JSON" ? "{}" : "");
  request.header.delete("content-length");
  return { request: withBody(prefix > 0 ? encodeEnvelope(0, empty) : empty), decoded };
}
