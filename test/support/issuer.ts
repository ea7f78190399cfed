import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, type JWK, type JWTHeaderParameters, SignJWT } from "jose";

export type TestIssuer = Awaited<ReturnType<typeof startIssuer>>;

async function newKey(alg: string) {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  const jwk: JWK = { ...(await exportJWK(publicKey)), kid: randomUUID(), alg, use: "sig" };
  return { privateKey, jwk };
}

interface IssuerOptions {
  readonly audience?: string;
  readonly alg?: string;
  readonly tls?: { cert: string | Buffer; key: string | Buffer };
}

/** A small issuer on loopback that signs any claims. Give a server `issuers: [issuer.settings]`. The caller closes it. */
export async function startIssuer({ audience = "caproute", alg = "ES256", tls }: IssuerOptions = {}) {
  let signing = await newKey(alg);
  const state = {
    /** The keys that it publishes. */
    keys: [signing.jwk],
    /** While true, it answers 503. */
    away: false,
    /** Replaces fields of its discovery document. */
    discovery: {} as Record<string, unknown>,
    requests: [] as { path: string; authorization: string | undefined }[],
  };
  const answer: RequestListener = ({ url: path = "", headers }, response) => {
    state.requests.push({ path, authorization: headers.authorization });
    const documents: Record<string, object> = {
      "/.well-known/openid-configuration": { issuer: url, jwks_uri: `${url}/keys`, ...state.discovery },
      "/keys": { keys: state.keys },
    };
    const status = state.away ? 503 : documents[path] ? 200 : 404;
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify(status === 200 ? documents[path] : {}));
  };
  const server = tls ? createTlsServer(tls, answer) : createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return Object.assign(state, {
    url,
    audience,
    settings: { url, audience },
    /** A JWT for ten minutes. The claims replace the defaults, and one that is undefined is left out. */
    sign(claims: Record<string, unknown> = {}, header: Partial<JWTHeaderParameters> = {}): Promise<string> {
      const iat = Math.floor(Date.now() / 1_000);
      return new SignJWT({ iss: url, aud: audience, iat, exp: iat + 600, jti: randomUUID(), ...claims })
        .setProtectedHeader({ alg, kid: signing.jwk.kid as string, ...header })
        .sign(signing.privateKey);
    },
    /** Signs with a new key from now on, and publishes it after the others. */
    async rotate(): Promise<void> {
      signing = await newKey(alg);
      state.keys.push(signing.jwk);
    },
    async close(): Promise<void> {
      server.closeAllConnections();
      await new Promise((closed) => server.close(closed));
    },
  });
}
