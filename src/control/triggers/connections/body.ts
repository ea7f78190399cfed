// Passes over an event's bytes, of which there can be 25 MiB.
import { type Hash, type Hmac, timingSafeEqual } from "node:crypto";
import type { Sliced } from "../../../core/slices.js";

const STEP_BYTES = 128 * 1024;
const FORM_FIELD = "payload=";

export function* digestOf(hash: Hash | Hmac, bytes: Buffer): Sliced<Buffer> {
  for (let at = 0; at < bytes.length; at += STEP_BYTES) {
    hash.update(bytes.subarray(at, at + STEP_BYTES));
    yield;
  }
  return hash.digest();
}

export function isSameSignature(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** The JSON of a body that may be a form. The body tells its encoding, because Content-Type is not signed. */
export function* outOfForm(body: Buffer): Sliced<Buffer> {
  if (body.toString("latin1", 0, FORM_FIELD.length) !== FORM_FIELD) return body;
  const value = body.subarray(FORM_FIELD.length, body.includes("&") ? body.indexOf("&") : undefined);
  const parts: Buffer[] = [];
  for (let at = 0; at < value.length; yield) {
    const text = value.toString("latin1", at, at + STEP_BYTES);
    // An escape stays in one part.
    const whole = at + text.length < value.length ? text.replace(/%.?$/, "") : text;
    const decoded = whole.replace(/\+|%([\da-f]{2})/gi, (_, hex?: string) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " ",
    );
    parts.push(Buffer.from(decoded, "latin1"));
    at += whole.length;
  }
  return Buffer.concat(parts);
}
