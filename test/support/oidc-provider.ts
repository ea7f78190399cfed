import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";

export type OidcProvider = Awaited<ReturnType<typeof startOidcProvider>>;

export const CLIENT_ID = "caproute-people";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

/** The provider's own pages load fonts from the internet. */
const page = (body: string): string => `<!doctype html><html lang="en"><title>Issuer</title>${body}</html>`;
const ASK_WHO = page(`<form method="post"><label>Login <input name="login"></label>
  <button>Allow</button><button name="deny" value="yes">Deny</button></form>`);

/**
 * A real OpenID provider on loopback, with one public client. Any login is an account of that name. An access token is a
 * JWT if a resource was asked for, and opaque if not. Refresh tokens work once, and a second use ends the login.
 */
export async function startOidcProvider() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state = {
    /** How long the tokens that it issues from now on last. */
    tokenSeconds: 600,
    /** While true, it answers 503. */
    away: false,
    /** The type of each grant that it has answered with tokens. */
    grants: [] as string[],
    revocations: 0,
  };
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const show = (body: (form: string) => string) => (context, form) => {
    context.type = "html";
    context.body = page(body(form));
  };
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT_ID,
        // A native client may come back to any port of loopback.
        application_type: "native",
        redirect_uris: ["http://127.0.0.1/"],
        token_endpoint_auth_method: "none",
        grant_types: ["authorization_code", "refresh_token", DEVICE_GRANT],
      },
    ],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ["the key of a test issuer's cookies"] },
    claims: { email: ["email"], profile: ["name"] },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    clientBasedCORS: () => true,
    renderError: show((error) => JSON.stringify(error)),
    ttl: {
      AccessToken: () => state.tokenSeconds,
      IdToken: () => state.tokenSeconds,
      ...Object.fromEntries(["DeviceCode", "Grant", "Interaction", "RefreshToken", "Session"].map((it) => [it, 3_600])),
    },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true, allowedPolicy: () => true },
      deviceFlow: {
        enabled: true,
        userCodeInputSource: show((form) => form),
        userCodeConfirmSource: show((form) => form),
        successSource: show(() => "Done"),
      },
      resourceIndicators: {
        getResourceServerInfo: (_context, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
      },
    },
  });
  provider.on("grant.success", (context) => state.grants.push(context.oidc.params.grant_type));
  provider.on("grant.revoked", () => state.revocations++);
  provider.use(async (context, next) => {
    await next();
    // Clients would wait five seconds before they first ask.
    if (context.oidc?.route === "device_authorization" && context.status === 200) context.body.interval = 0.1;
  });

  /** One page does for both the login and the consent. */
  async function interact(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === "GET") return void response.writeHead(200, { "content-type": "text/html" }).end(ASK_WHO);
    const form = new URLSearchParams(await text(request));
    const denial = { error: "access_denied", error_description: "The account is <b>locked</b>" };
    if (form.has("deny")) return provider.interactionFinished(request, response, denial);
    const accountId = form.get("login");
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  const answer = provider.callback();
  server.on("request", (request, response) => {
    if (state.away) response.writeHead(503, { "access-control-allow-origin": "*" }).end();
    else if (!request.url?.startsWith("/interaction/")) answer(request, response);
    else interact(request, response).catch((error) => response.writeHead(500).end(String(error)));
  });

  /** Does what a person would in a browser, from that address on. Answers with where they end up. */
  async function visit(start: string | URL, entries: Record<string, string>): Promise<URL> {
    const cookies = new Map<string, string>();
    let [address, body]: [URL, URLSearchParams?] = [new URL(start)];
    for (let step = 0; step < 20 && address.origin === url; step++) {
      const headers = { cookie: [...cookies.values()].join("; ") };
      const response = await fetch(address, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
      for (const [pair] of response.headers.getSetCookie().map((line) => line.split(";")))
        cookies.set(pair.split("=")[0], pair);
      const [html, location] = [await response.text(), response.headers.get("location")];
      if (!location && (!html.includes("<form") || html.includes("deviceInputForm"))) break;
      const hidden = [...html.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((found) => found.slice(1));
      body = location ? undefined : new URLSearchParams(hidden.length > 0 ? hidden : entries);
      address = new URL(location ?? /action="([^"]+)"/.exec(html)?.[1] ?? address, address);
    }
    return address;
  }

  return Object.assign(state, {
    url,
    /** For a server's `issuers`. With the client id as the audience, people send their ID tokens. */
    settings: (audience = CLIENT_ID) => ({ url, audience, clientId: CLIENT_ID }),
    allow: (start: string | URL, login: string) => visit(start, { login }),
    deny: (start: string | URL) => visit(start, { deny: "yes" }),
    async close(): Promise<void> {
      server.closeAllConnections();
      await new Promise((closed) => server.close(closed));
    },
  });
}
