import { decodeJwt, errors, type JWTPayload, type JWTVerifyGetKey, type JWTVerifyOptions, jwtVerify } from "jose";
import type { Issuer } from "../../api/issuer.js";
import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";

/** Public keys only: with a shared secret, whoever can check a JWT can make one. */
const ALGORITHMS = [
  "RS256",
  "RS384",
  "RS512",
  "PS256",
  "PS384",
  "PS512",
  "ES256",
  "ES384",
  "ES512",
  "EdDSA",
  "Ed25519",
];
/** An issuer whose clock is ahead gives a fresh JWT an `nbf` in the future. An expiry gets no such allowance. */
const CLOCK_SKEW_SECONDS = 30;

/** What a signature has vouched for. */
export type Claims = JWTPayload & { readonly iss: string; readonly exp: number };

export function badJwt(problem: string): Rejection {
  return new Rejection("TOKEN_INVALID", `the JWT ${problem}`);
}

export function jwtExpired(): Rejection {
  return new Rejection("TOKEN_EXPIRED", "the JWT has expired; get a fresh one from its issuer");
}

/** What a JWT says of its issuer. That only chooses among the issuers of the settings. */
export function statedIssuer(jwt: string): string | Rejection {
  try {
    const { iss } = decodeJwt(jwt);
    return typeof iss === "string" ? iss : badJwt("names no issuer; it needs an iss claim");
  } catch {
    return badJwt("is malformed; send it whole, as its issuer gave it");
  }
}

function refusalOf(error: unknown, { audience }: Issuer): Rejection {
  if (error instanceof errors.JWTExpired) return jwtExpired();
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === "aud")
      return badJwt(`is not for this server's audience; ask its issuer for one with the aud ${quote(audience)}`);
    if (error.claim === "exp") return badJwt("has no expiry; it needs an exp claim, in seconds");
    if (error.reason === "check_failed" && error.claim === "nbf")
      return badJwt("is not valid yet (nbf); check the clocks");
    return badJwt(`has a bad ${error.claim} claim`);
  }
  if (error instanceof errors.JOSEAlgNotAllowed)
    return badJwt(`is not signed with an accepted algorithm; use ${ALGORITHMS.join(", ")}`);
  if (error instanceof errors.JWSSignatureVerificationFailed)
    return badJwt("has a signature that its issuer's key did not make");
  return badJwt(`cannot be verified: ${quote((error as Error).message)}`);
}

/** An issuer that gives its keys no ids has several that fit while it rotates. */
async function verifyWithAny(jwt: string, keys: JWTVerifyGetKey, options: JWTVerifyOptions): Promise<JWTPayload> {
  try {
    return (await jwtVerify(jwt, keys, options)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      try {
        return (await jwtVerify(jwt, key, options)).payload;
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

const NO_KEYS: JWTVerifyGetKey = () => Promise.reject(new errors.JWKSNoMatchingKey());

/** Checks a JWT against these keys alone. Gives undefined if its key is not among them. */
export async function verifyJwt(jwt: string, issuer: Issuer, keys = NO_KEYS): Promise<Claims | Rejection | undefined> {
  try {
    return (await verifyWithAny(jwt, keys, {
      algorithms: ALGORITHMS,
      issuer: issuer.url,
      audience: issuer.audience,
      requiredClaims: ["exp"],
      clockTolerance: CLOCK_SKEW_SECONDS,
    })) as Claims;
  } catch (error) {
    return error instanceof errors.JWKSNoMatchingKey ? undefined : refusalOf(error, issuer);
  }
}
