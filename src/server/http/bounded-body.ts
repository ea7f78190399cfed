import { Rejection } from "../../core/rejection.js";
import type { Place } from "../shared/place.js";
import { namespaceAtStart } from "../shared/reception.js";

interface Bounds {
  readonly contentLength: string | null | undefined;
  /** Bytes of framing, which do not count. */
  readonly prefix?: number;
  readonly maxBytes: number;
  tooLarge(size: number): Rejection;
}

/** Reads to the end even after a refusal, keeping nothing: a client that is cut off never sees the refusal. */
export async function readBounded(
  body: AsyncIterable<Buffer>,
  place: Place | Rejection,
  { contentLength, prefix = 0, maxBytes, tooLarge }: Bounds,
): Promise<Buffer | Rejection> {
  if (place instanceof Rejection) {
    for await (const _ of body);
    return place;
  }
  const declared = Number(contentLength) || 0;
  const chunks: Buffer[] = [];
  let size = 0;
  let refusal: Rejection | undefined;
  for await (const chunk of body) {
    if (size === 0) refusal ??= place.assign(namespaceAtStart(chunk.subarray(prefix)));
    size += chunk.length;
    const expected = Math.max(size, declared) - prefix;
    if (expected <= maxBytes) refusal ??= place.growTo(expected);
    if (expected <= maxBytes && !refusal) {
      chunks.push(chunk);
    } else {
      chunks.length = 0;
      place.vacate();
    }
  }
  return size - prefix > maxBytes ? tooLarge(size - prefix) : (refusal ?? Buffer.concat(chunks));
}
