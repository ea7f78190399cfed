import { afterAll } from "vitest";
import type { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { type Address, freshNamespace } from "../support/clients.js";
import { type OidcProvider, startOidcProvider } from "../support/oidc-provider.js";
import { freePort } from "../support/ports.js";

/**
 * Two real issuers for the tests of one file, and the options of a server that trusts them. `api` gives access tokens
 * for the server's address. `plain` gives opaque ones, so its people send their ID tokens.
 */
export async function twoIssuers() {
  const [api, plain, httpPort] = await Promise.all([startOidcProvider(), startOidcProvider(), freePort()]);
  afterAll(() => Promise.all([api.close(), plain.close()]));
  const workloads = { url: `${plain.url}/workloads`, audience: "caproute" };
  const issuers = [workloads, api.settings(`http://127.0.0.1:${httpPort}`), plain.settings()];
  return { api, plain, options: { ...WITH_TOKENS, httpPort, issuers } };
}

/** A new namespace, or the one named, in which that account has a role. */
export async function bind(server: Address, issuer: OidcProvider, sub: string, role: Role, namespace?: string) {
  const admin = await freshNamespace(server, { token: ADMIN_TOKEN, namespace });
  const binding = { name: sub, issuer: issuer.url, claims: { sub }, role, principal: "user:{sub}" };
  await admin.tokens.putBinding({ binding });
  return admin;
}
