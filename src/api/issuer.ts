import type { SignInOffer } from "../core/sign-in-offer.js";
import { isLoopback } from "./loopback.js";

/** An OpenID Connect issuer that the server's settings trust. Nothing else can name one. */
export interface Issuer {
  /** Exactly as its JWTs give it in `iss`. */
  readonly url: string;
  /** What its JWTs must have in `aud`. */
  readonly audience: string;
  /** The public client that people sign in with. Without one, the issuer serves only workloads. */
  readonly clientId?: string | undefined;
  /** What a sign-in asks for. */
  readonly scopes?: readonly string[] | undefined;
  /** It vouches for every `email` that comes without `email_verified`. */
  readonly trustEmail?: boolean | undefined;
  /** Where its keys are. Unset means where its discovery document says. */
  readonly jwksUrl?: string | undefined;
  /** PEM certificates to trust for it, in place of the system's. */
  readonly ca?: string | undefined;
  /** A file with a bearer token that `jwksUrl` asks for, read at each fetch. */
  readonly tokenFile?: string | undefined;
}

/** What anyone may know of the issuers that people sign in at. */
export function offersOf(issuers: readonly Issuer[]): SignInOffer[] {
  return issuers.flatMap(({ url, audience, clientId, scopes }) =>
    clientId ? { url, audience, clientId, scopes } : [],
  );
}

/** Where MCP and A2A clients are sent. They bring their own client id, so any issuer may do if none is for people. */
export function advertised(issuers: readonly Issuer[]): readonly Issuer[] {
  const offers = offersOf(issuers);
  return offers.length > 0 ? offers : issuers;
}

export function isOnLoopback({ hostname }: URL): boolean {
  return isLoopback(hostname.replace(/^\[|\]$/g, ""));
}

/** Whether nobody on a network could change what this address answers. */
export function isSecureUrl(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isOnLoopback(url));
}
