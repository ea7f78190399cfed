// What the console's sign-in and `caproute login` share. They load it only when they talk to an issuer.
import { decodeJwt } from "jose/jwt/decode";
import * as oidc from "openid-client";
import { DEFAULT_SCOPES, type SignInOffer } from "../core/sign-in-offer.js";

const TIMEOUT_SECONDS = 10;
/** How much of a token's life passes before it is renewed, and before it is given up. Some issuers date theirs back. */
const [RENEW_AFTER, EXPIRE_AFTER] = [0.75, 0.9];

/** A person who has signed in. The times are by this machine's clock, which may differ from the issuer's. */
export interface Login {
  readonly offer: SignInOffer;
  /** What the server gets. */
  readonly token: string;
  readonly renewAt: number;
  readonly expiresAt: number;
  /** Only the issuer gets this. */
  readonly refreshToken?: string | undefined;
}

/** Asking again would not help: the person has to sign in anew. */
export class Refused extends Error {}

/** Runs `talk` with the issuer's configuration. An error names the issuer and the cause. */
export async function withIssuer<Result>(
  { url, clientId }: SignInOffer,
  talk: (issuer: oidc.Configuration) => Promise<Result>,
): Promise<Result> {
  // Only an issuer on loopback gets this far without https.
  const execute = url.startsWith("http:") ? [oidc.allowInsecureRequests] : [];
  try {
    const options = { execute, timeout: TIMEOUT_SECONDS };
    return await talk(await oidc.discovery(new URL(url), clientId, undefined, oidc.None(), options));
  } catch (error) {
    if (error instanceof Refused) throw error;
    const isAnswer = error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError;
    if (isAnswer) {
      const mayPass = error instanceof oidc.ResponseBodyError && (error.status === 429 || error.status >= 500);
      const why = error.error_description ? `${error.error_description} (${error.error})` : error.error;
      throw new (mayPass ? Error : Refused)(`${url} refused: ${why}`);
    }
    const { message, cause } = error as Error;
    const detail = cause instanceof Error ? cause.message : cause instanceof Response ? cause.status : "";
    const what = error instanceof TypeError ? "could not be reached" : "gave no usable answer";
    throw new Error(`${url} ${what}: ${message}${detail && ` (${detail})`}`);
  }
}

/** RFC 8707 takes only a URI. `api:` is the scheme of Entra and Okta, which go by the scope, and Entra refuses this. */
export function resourceOf({ audience, clientId }: SignInOffer): Record<string, string> {
  return audience !== clientId && URL.canParse(audience) && !audience.startsWith("api:") ? { resource: audience } : {};
}

/** What starts either flow. Auth0 and Ory read `audience`, and OAuth has the others ignore it. */
export function requestOf(offer: SignInOffer, issuer: oidc.Configuration): { scope: string } & Record<string, string> {
  const { scopes_supported: known = DEFAULT_SCOPES } = issuer.serverMetadata();
  const scopes = offer.scopes ?? DEFAULT_SCOPES.filter((scope) => known.includes(scope));
  return {
    scope: [...new Set(["openid", ...scopes])].join(" "),
    ...(offer.audience !== offer.clientId && { audience: offer.audience }),
    ...resourceOf(offer),
  };
}

/** In milliseconds, or nothing if the server would not take it. This only chooses a token: the server verifies it. */
function lifeOf(token: string, { url, audience }: SignInOffer): number | undefined {
  try {
    const { iss, aud, exp, iat = Date.now() / 1_000 } = decodeJwt(token);
    if (iss !== url || ![aud].flat().includes(audience) || !exp) return undefined;
    // `iat` is rounded down to a second.
    return Math.max(1, 1_000 * (exp - iat - 1));
  } catch {
    // An access token need not be a JWT.
    return undefined;
  }
}

/** Takes the access token if it is a JWT for the server's audience, and else the ID token if that is. */
export function loginOf(offer: SignInOffer, tokens: oidc.TokenEndpointResponse, lastRefreshToken?: string): Login {
  const [now, refreshToken] = [Date.now(), tokens.refresh_token ?? lastRefreshToken];
  for (const token of [tokens.access_token, tokens.id_token ?? ""]) {
    const life = lifeOf(token, offer);
    if (life)
      return { offer, token, refreshToken, renewAt: now + RENEW_AFTER * life, expiresAt: now + EXPIRE_AFTER * life };
  }
  throw new Refused(
    `${offer.url} gave no JWT for the audience "${offer.audience}"; have it issue access tokens for that, or make the server's audience the client id, "${offer.clientId}"`,
  );
}

/** An issuer may end the whole login if a refresh token is used twice, so run one of these at a time. */
export async function renew({ offer, refreshToken }: Login): Promise<Login> {
  if (!refreshToken) throw new Refused(`${offer.url} gave no refresh token`);
  return withIssuer(offer, async (issuer) =>
    loginOf(offer, await oidc.refreshTokenGrant(issuer, refreshToken, resourceOf(offer)), refreshToken),
  );
}

/** Has the issuer end the refresh token, if it has a way to. */
export async function revoke({ offer, refreshToken }: Login): Promise<void> {
  if (!refreshToken) return;
  await withIssuer(offer, async (issuer) => {
    if (issuer.serverMetadata().revocation_endpoint)
      await oidc.tokenRevocation(issuer, refreshToken, { token_type_hint: "refresh_token" });
  });
}
