import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type IncomingMessage, get as plainGet } from "node:http";
import { get as secureGet } from "node:https";
import type { JSONWebKeySet } from "jose";
import { allowInsecureRequests, customFetch, discovery } from "openid-client";
import { type Issuer, isOnLoopback, isSecureUrl } from "../../api/issuer.js";
import { quote } from "../../core/words.js";

const MOST_BYTES = 2 ** 20;

/** Node's own `fetch` cannot be given a private CA. Redirects are not followed. */
async function get(address: string, { ca }: Issuer, signal: AbortSignal, token?: string): Promise<Response> {
  const url = new URL(address);
  const headers = {
    accept: "application/json, */*",
    "user-agent": "caproute",
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const request = (url.protocol === "https:" ? secureGet : plainGet)(url, { ca, headers, signal, agent: false });
  try {
    // An error after the headers reaches the response too.
    const [response] = (await once(request.on("error", Boolean), "response")) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`${url.origin}${url.pathname} answered ${response.statusCode}`);
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > MOST_BYTES) throw new Error(`${url.origin}${url.pathname} sent more than ${MOST_BYTES} bytes`);
      chunks.push(chunk);
    }
    return new Response(Buffer.concat(chunks), { headers: { "content-type": "application/json" } });
  } finally {
    request.destroy();
  }
}

/** Where an issuer says that its keys are. */
export async function discoverKeysUrl(issuer: Issuer, signal: AbortSignal): Promise<string> {
  const url = new URL(issuer.url);
  const found = await discovery(url, issuer.audience, undefined, undefined, {
    [customFetch]: (address) => get(address, issuer, signal),
    execute: url.protocol === "http:" ? [allowInsecureRequests] : [],
  });
  const address = String(found.serverMetadata().jwks_uri ?? "");
  const keys = URL.canParse(address) ? new URL(address) : undefined;
  if (keys && (isOnLoopback(url) ? isSecureUrl(keys) : keys.protocol === "https:")) return address;
  throw new Error(`its discovery document's jwks_uri ${quote(address)} is not an https address`);
}

export async function fetchKeys(address: string, issuer: Issuer, signal: AbortSignal): Promise<JSONWebKeySet> {
  const token = issuer.tokenFile && (await readFile(issuer.tokenFile, "utf8")).trim();
  return (await (await get(address, issuer, signal, token)).json()) as JSONWebKeySet;
}
