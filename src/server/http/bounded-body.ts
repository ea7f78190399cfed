import type { Rejection } from "../../core/rejection.js";
import type { Share } from "../shared/capacity.js";

interface Bounds {
  readonly contentLength: string | null | undefined;
  /** Bytes of framing, which do not count. */
  readonly prefix?: number;
  readonly maxBytes: number;
  /** The most that it takes of the replica's capacity. Unset means its whole size. */
  readonly maxShare?: number;
  tooLarge(size: number): Rejection;
}

/** Reads to the end even after a refusal, keeping nothing: a client that is cut off never sees the refusal. */
export async function readBounded(
  body: AsyncIterable<Uint8Array>,
  share: Share,
  { contentLength, prefix = 0, maxBytes, maxShare = maxBytes, tooLarge }: Bounds,
): Promise<Buffer | Rejection> {
  const declared = Number(contentLength) || 0;
  const chunks: Uint8Array[] = [];
  let size = 0;
  let refusal: Rejection | undefined;
  for await (const chunk of body) {
    size += chunk.length;
    const expected = Math.max(size, declared) - prefix;
    if (expected <= maxBytes) refusal ??= share.growTo(Math.min(expected, maxShare));
    if (expected <= maxBytes && !refusal) {
      chunks.push(chunk);
    } else {
      chunks.length = 0;
      share.release();
    }
  }
  return size - prefix > maxBytes ? tooLarge(size - prefix) : (refusal ?? Buffer.concat(chunks));
}
