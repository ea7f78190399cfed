import type { IncomingMessage } from "node:http";
import { TLSSocket } from "node:tls";

/**
 * The server's address without a last slash: `--public-url`, or the one by which this caller came. Its Host has passed
 * the guard, and no cache may keep an answer that holds it, so a false one misleads only its sender. A proxy's word can
 * add TLS and nothing else.
 */
export function ownAddress({ headers, socket }: IncomingMessage, publicUrl: string | undefined): string {
  const isSecure = socket instanceof TLSSocket || /^https\b/i.test(String(headers["x-forwarded-proto"]));
  return publicUrl ?? new URL(`${isSecure ? "https" : "http"}://${headers.host}`).origin;
}
