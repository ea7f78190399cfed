// Hashes that spread work. Every replica and every release must get the same ones, or affinity keys would move.

/** Scrambles two 32-bit numbers into one. */
export function mix(a: number, b: number): number {
  let hash = Math.imul(a ^ (a >>> 16), 0x7feb352d) + b;
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
  hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
  return (hash ^ (hash >>> 15)) | 0;
}

export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return mix(hash, text.length);
}

/** A number between 0 and 1, and neither. */
export function fractionOf(hash: number): number {
  return ((hash >>> 0) + 0.5) / 2 ** 32;
}
