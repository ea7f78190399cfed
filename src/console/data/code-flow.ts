// The authorization code flow with PKCE. It is loaded only when someone signs in at an issuer.
import * as oidc from "openid-client";
import { OFFLINE_ACCESS, type SignInOffer } from "../../core/sign-in-offer.js";
import { type Login, loginOf, requestOf, resourceOf, withIssuer } from "../../sdk/login.js";

export { Refused, renew, revoke } from "../../sdk/login.js";

/** What the tab remembers while it is at the issuer. */
export interface Attempt {
  readonly offer: SignInOffer;
  readonly checks: { pkceCodeVerifier: string; expectedState: string; expectedNonce: string };
  /** The address that was asked for. */
  readonly address: string;
}

/** With `anew`, the issuer asks who is there even if it knows. */
export function begin(offer: SignInOffer, anew: boolean): Promise<{ attempt: Attempt; url: URL }> {
  return withIssuer(offer, async (issuer) => {
    const [verifier, state, nonce] = [oidc.randomPKCECodeVerifier(), oidc.randomState(), oidc.randomNonce()];
    const request = requestOf(offer, issuer);
    // OpenID Connect gives a refresh token only with consent. Entra needs none, and may demand an admin's if asked.
    const consent = request.scope.split(" ").includes(OFFLINE_ACCESS) && !issuer.serverMetadata().cloud_instance_name;
    const prompt = [anew && "login", consent && "consent"].filter(Boolean).join(" ");
    const url = oidc.buildAuthorizationUrl(issuer, {
      ...request,
      ...(prompt && { prompt }),
      redirect_uri: location.origin + location.pathname,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    });
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
    return { attempt: { offer, checks, address: location.href }, url };
  });
}

export function finish({ offer, checks }: Attempt, answer: URL): Promise<Login> {
  return withIssuer(offer, async (issuer) =>
    loginOf(offer, await oidc.authorizationCodeGrant(issuer, answer, checks, resourceOf(offer))),
  );
}
