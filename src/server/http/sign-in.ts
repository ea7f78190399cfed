import { type Issuer, offersOf } from "../../api/issuer.js";
import { SIGN_IN_PATH } from "../../core/sign-in-offer.js";
import { documentRoute, type Route } from "./route.js";

/** Tells the console and `caproute login` where people sign in. */
export function signInRoute(issuers: readonly Issuer[]): Route {
  return documentRoute(`/${SIGN_IN_PATH}`, () => ({ issuers: offersOf(issuers) }));
}
