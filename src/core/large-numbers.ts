export const TOO_LARGE = "is a whole number too large to carry exactly; send it as text";

/**
 * Whether a double may be what is left of a 64-bit integer. Both ends count, since 2^53 + 1 rounds to 2^53 and
 * 2^64 - 1 to 2^64. A larger one, such as 1e300, is taken for the floating-point number that it is.
 */
export function mayBeRounded(value: number): boolean {
  const size = Math.abs(value);
  return size >= 2 ** 53 && size <= 2 ** 64;
}

/** The same for a number in JSON text, where an integer of any length shows whether a double keeps its digits. */
export function losesDigits(written: string): boolean {
  const value = Number(written);
  if (mayBeRounded(value) || !Number.isFinite(value)) return true;
  if (Number.isSafeInteger(value) || /[.e]/i.test(written)) return false;
  // JavaScript and Go write the double 1e20 in full, and that loses nothing.
  const kept = value.toExponential().replace(/\.|e.*/g, "");
  return written !== kept.padEnd(written.length, "0");
}
