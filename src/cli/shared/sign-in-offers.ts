import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { Code, ConnectError } from "@connectrpc/connect";
import { z } from "zod";
import { SIGN_IN_PATH, type SignInOffer } from "../../core/sign-in-offer.js";
import { describeTransportError } from "./failure.js";

const MOST_CHARACTERS = 2 ** 20;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const OFFERS = z.object({
  issuers: z.array(
    z.object({
      url: z.url({ protocol: /^https?$/ }),
      audience: z.string(),
      clientId: z.string().min(1),
      scopes: z.array(z.string()).optional(),
    }),
  ),
});

/** Node's `fetch` takes no certificates, and follows redirects. */
async function download(server: string, ca: string | undefined, timeoutMs: number): Promise<string> {
  const signal = AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1));
  try {
    const request = (server.startsWith("https:") ? https : http).get(`${server}/${SIGN_IN_PATH}`, { ca, signal });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    let text = "";
    for await (const part of response.setEncoding("utf8")) {
      text += part;
      if (text.length > MOST_CHARACTERS) break;
    }
    return text;
  } catch (error) {
    const failure = signal.aborted ? new ConnectError("", Code.DeadlineExceeded) : ConnectError.from(error);
    throw new Error(describeTransportError(failure, server));
  }
}

/** Where the server says that people sign in. There is at least one. */
export async function offersAt(server: string, ca: string | undefined, timeoutMs: number): Promise<SignInOffer[]> {
  const isLocal = (url: string): boolean => LOOPBACK.test(new URL(url).hostname);
  if (!server.startsWith("https:") && !isLocal(server))
    throw new Error(`${server} is not https, so others could read your token; write --server with https://`);
  const text = await download(server, ca, timeoutMs);
  let offers: SignInOffer[];
  try {
    offers = OFFERS.parse(JSON.parse(text)).issuers;
  } catch {
    throw new Error(`${server} does not say where to sign in; check --server, or use a token`);
  }
  if (offers.length === 0)
    throw new Error(`${server} offers no sign-in; use a token, or start it with --oidc-issuer and --oidc-client-id`);
  const plain = offers.find(({ url }) => !url.startsWith("https:") && !(isLocal(url) && isLocal(server)));
  if (plain) throw new Error(`${server} names the issuer ${plain.url}, which is not https`);
  return offers;
}
