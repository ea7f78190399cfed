/** Where a server lists its offers as `{"issuers": […]}`, below its address. It needs no token. */
export const SIGN_IN_PATH = "sign-in.json";

/** An issuer that people can sign in at. None of this is secret. */
export interface SignInOffer {
  readonly url: string;
  readonly audience: string;
  readonly clientId: string;
  /** Unset means those of `DEFAULT_SCOPES` that the issuer has. */
  readonly scopes?: readonly string[] | undefined;
}

/** The scope that asks for a refresh token. */
export const OFFLINE_ACCESS = "offline_access";
export const DEFAULT_SCOPES: readonly string[] = ["openid", "profile", "email", OFFLINE_ACCESS];
