// At many issuers people type in their own address or number, so such a claim says who they are only once it is verified.
import type { JWTPayload } from "jose";
import type { Issuer } from "../../api/issuer.js";
import { quote } from "../../core/words.js";

export type Trust = Pick<Issuer, "url" | "trustEmail">;

/** OpenID Connect's two claims that have a `_verified` flag, also under a prefix such as `https://example.com/`. */
const NEEDS_FLAG = /(?:^|[/:.])(email|phone_number)$/;

/** Whether a claim must count as missing. `holder` is the object that has it. */
export function isUnverified(holder: JWTPayload, name: string, { trustEmail }: Trust): boolean {
  const kind = NEEDS_FLAG.exec(name)?.[1];
  if (!kind) return false;
  const flag = holder[`${name}_verified`];
  // Some issuers send the flag as text.
  return flag === undefined ? !(trustEmail && kind === "email") : flag !== true && flag !== "true";
}

/** Which claim no binding can use, and why, or empty. It follows from the JWT alone, so it tells nothing of the bindings. */
export function whyUnverified(claims: JWTPayload, issuer: Trust): string {
  const name = Object.keys(claims).find((each) => isUnverified(claims, each, issuer));
  if (!name) return "";
  const canTrust = name.endsWith("email") && claims[`${name}_verified`] === undefined;
  const remedy = canTrust
    ? "if only its issuer's admins can set addresses, serve with --oidc-trust-email, or trust_email in --oidc-file"
    : "verify it at the issuer, and sign in again";
  return `No binding can use the claim ${quote(name)}, since ${quote(`${name}_verified`)} is not true; ${remedy}`;
}
