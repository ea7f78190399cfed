// What this tab calls the server with: a pasted token, or a login at an issuer. Both go when the tab does.
import { Code, ConnectError } from "@connectrpc/connect";
import type { SignInOffer } from "../../core/sign-in-offer.js";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import type { Login } from "../../sdk/login.js";
import type { Attempt } from "./code-flow.js";

const [TOKEN_KEY, LOGIN_KEY, ATTEMPT_KEY] = ["caproute.token", "caproute.login", "caproute.attempt"];
const RETRY_MS = 5_000;

const loadFlow = () => import("./code-flow.js");

function take<Value>(key: string): Value | undefined {
  const text = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  return text === null ? undefined : JSON.parse(text);
}

// A login is in storage only during a reload. A duplicated tab gets a copy of the storage, and an issuer ends a login
// whose refresh token is used twice.
let login = take<Login>(LOGIN_KEY);
addEventListener("pagehide", () => login && sessionStorage.setItem(LOGIN_KEY, JSON.stringify(login)));
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) login = take(LOGIN_KEY);
});
let renewing: Promise<Error | undefined> | undefined;
let hasSignedOut = false;

export function credentialKind(): "login" | "token" | undefined {
  return login ? "login" : sessionStorage.getItem(TOKEN_KEY) ? "token" : undefined;
}

/** Answers with why it failed, if it did. */
async function renew(old: Login): Promise<Error | undefined> {
  let flow: Awaited<ReturnType<typeof loadFlow>> | undefined;
  try {
    flow = await loadFlow();
    const next = await flow.renew(old);
    if (login === old) login = next;
    else void flow.revoke(next).catch(() => {});
    return undefined;
  } catch (error) {
    if (flow && error instanceof flow.Refused) {
      if (login === old) login = { ...old, refreshToken: undefined, renewAt: old.expiresAt };
      return new ConnectError("Your sign-in has ended. Sign in again to go on where you were.", Code.Unauthenticated);
    }
    if (login === old) login = { ...old, renewAt: Math.min(old.expiresAt, Date.now() + RETRY_MS) };
    const { message } = error as Error;
    const info = { desc: ErrorInfoSchema, value: {} };
    return new ConnectError(`Your sign-in could not be renewed: ${message}.`, Code.Unavailable, undefined, [info]);
  }
}

/** Empty if there is none. A login that is due is renewed in the background; only one that has expired is waited for. */
export async function currentToken(): Promise<string> {
  if (login && Date.now() >= login.renewAt) {
    renewing ??= renew(login).finally(() => {
      renewing = undefined;
    });
    const failure = Date.now() >= login.expiresAt && (await renewing);
    if (failure) throw failure;
  }
  return login?.token ?? sessionStorage.getItem(TOKEN_KEY) ?? "";
}

export function signOut(): void {
  const old = login;
  login = undefined;
  sessionStorage.removeItem(TOKEN_KEY);
  if (!old) return;
  hasSignedOut = true;
  // The tab has forgotten it, whether or not the issuer can be told.
  void loadFlow()
    .then((flow) => flow.revoke(old))
    .catch(() => {});
}

export function signInWithToken(token: string): void {
  signOut();
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** Leaves for the issuer, which sends the tab back to `finishSignIn`. */
export async function signInAt(offer: SignInOffer): Promise<void> {
  if (!isSecureContext) throw new Error("Signing in needs https. Open the console by its https address.");
  const { attempt, url } = await (await loadFlow()).begin(offer, hasSignedOut);
  login = undefined;
  sessionStorage.removeItem(TOKEN_KEY);
  sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify(attempt));
  location.assign(url);
}

/** If the address holds an issuer's answer, puts back the address that was asked for, and signs in. */
export async function finishSignIn(): Promise<void> {
  const answer = new URL(location.href);
  if (!answer.searchParams.has("code") && !answer.searchParams.has("error")) return;
  const attempt = take<Attempt>(ATTEMPT_KEY);
  history.replaceState(null, "", attempt?.address ?? location.pathname);
  // Anyone can write such a link, so nothing of it is shown or sent.
  if (attempt?.checks.expectedState !== answer.searchParams.get("state"))
    throw new Error("That sign-in was not started in this tab. Sign in again.");
  login = await (await loadFlow()).finish(attempt, answer);
}
