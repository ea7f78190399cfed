import { hash, randomBytes, timingSafeEqual } from "node:crypto";

/** Lets people and secret scanners know a token when they see one. */
const PREFIX = "cpr_";
const SHAPE = new RegExp(`^${PREFIX}[\\w-]{43}$`);
/** The spaces are bounded, because a token that is kept keeps its whole header alive. */
const BEARER = /^bearer {1,64}/i;

export function newSecret(): string {
  return PREFIX + randomBytes(32).toString("base64url");
}

export function couldBeSecret(text: string): boolean {
  return SHAPE.test(text);
}

export function couldBeJwt(text: string): boolean {
  return /^[\w-]+\.[\w-]+\.[\w-]*$/.test(text);
}

/** A secret holds 256 random bits, so a slow or salted hash would add nothing. */
export function hashOf(secret: string): string {
  return hash("sha256", secret, "base64url");
}

/** Compares in constant time. Hashes are all of one length, so the secret's own does not show either. */
export function isSameHash(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(a), Buffer.from(b));
}

/** The token in an `Authorization` header. */
export function bearerOf(authorization: string | undefined = ""): string | undefined {
  const scheme = BEARER.exec(authorization);
  return scheme ? authorization.slice(scheme[0].length) : undefined;
}
