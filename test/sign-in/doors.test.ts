import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AgentCard } from "@a2a-js/sdk";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { decodeJwt } from "jose";
import { afterAll, afterEach, describe, expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { loginOf, resourceOf } from "../../src/sdk/login.js";
import { ADMIN_TOKEN } from "../authority/tokens-support.js";
import { failing, printing } from "../cli/served.js";
import { CLIENT_ID, type OidcProvider } from "../support/oidc-provider.js";
import { runCli, startCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer } from "../support/server.js";
import { bind, twoIssuers } from "./company.js";

const PAGE = "https://app.example.com";
const { api, plain, options } = await twoIssuers();
const server = await startTestServer({ ...options, corsOrigins: [PAGE] });
afterAll(() => server.close());
afterEach(() => void Object.assign(api, { away: false }));

/** A person's own machine. */
function machine() {
  const env = { CAPROUTE_SERVER: server.url, XDG_CONFIG_HOME: scratchDirectory() };
  const folder = join(env.XDG_CONFIG_HOME, "caproute", "logins");
  const file = () => join(folder, readdirSync(folder)[0]);
  const stored = () => JSON.parse(readFileSync(file(), "utf8"));
  return {
    folder,
    file,
    stored,
    run: (command: string, more = {}) => runCli(command.split(" "), { env: { ...env, ...more } }),
    change: (fields: object) =>
      writeFileSync(file(), JSON.stringify({ ...stored(), login: { ...stored().login, ...fields } })),
    async login(issuer: OidcProvider, account?: string) {
      const child = startCli(["login", "--issuer", issuer.url], { env });
      const [, address] = await child.waitFor(/Open (\S+)\n/, "stderr");
      await (account ? issuer.allow(address, account) : issuer.deny(address));
      return child.exited;
    },
  };
}

describe("caproute login", () => {
  test("a login is private, goes only to its server, is renewed once for commands that race, and is revoked", async () => {
    const { namespace } = await bind(server, api, "ana", Role.VIEWER);
    const { login, run, file, folder, stored, change } = machine();
    expect(await login(api, "ana")).toMatchObject(printing(0, `as user:ana, with a role in ${namespace}.`));
    expect([file(), folder].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
    expect(decodeJwt(stored().login.token).aud).toBe(server.url);
    expect(await run("tokens whoami")).toMatchObject(printing(0, "user:ana"));
    for (const other of [{ CAPROUTE_SERVER: `http://localhost:${server.httpPort}` }, { CAPROUTE_TOKEN: "" }])
      expect(await run("tokens whoami", other)).toMatchObject(failing("TOKEN_MISSING"));
    expect(await run("tokens whoami", { CAPROUTE_TOKEN: ADMIN_TOKEN })).toMatchObject(printing(0, "token:admin"));

    api.away = true;
    change({ renewAt: 0 });
    expect(await run("tokens whoami")).toMatchObject(printing(0, "user:ana"));
    change({ renewAt: 0, expiresAt: 0 });
    expect(await run("tokens whoami")).toMatchObject(failing("cannot renew the login"));
    api.away = false;

    // As a command that was killed leaves it.
    mkdirSync(`${file()}.lock`);
    utimesSync(`${file()}.lock`, 0, 0);
    const before = api.grants.length;
    const raced = await Promise.all([1, 2, 3].map(() => run("tokens whoami")));
    expect(raced).toMatchObject([1, 2, 3].map(() => printing(0, "user:ana")));
    expect(api.grants.slice(before)).toEqual(["refresh_token"]);

    change({ renewAt: 0, expiresAt: 0 });
    const [path, copy] = [file(), readFileSync(file())];
    expect(await run("logout")).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(folder)).toEqual([]);
    expect(await run("logout")).toMatchObject(printing(0, "not logged in"));
    writeFileSync(path, copy);
    expect(await run("tokens whoami")).toMatchObject(failing('(invalid_grant)); run "caproute login" again'));
  });

  test("an ID token does where access tokens are opaque, and works as soon as a binding matches", async () => {
    const { login, run, stored, change } = machine();
    expect(await login(plain, "bo")).toMatchObject(failing("NO_BINDING"));
    await bind(server, plain, "bo", Role.CALLER);
    change({ renewAt: 0, expiresAt: 0 });
    expect(await run("tokens whoami")).toMatchObject(printing(0, "user:bo"));
    expect(decodeJwt(stored().login.token).aud).toBe(CLIENT_ID);
    await bind(server, plain, "bo", Role.VIEWER, "zoo");
    expect(await run("tokens whoami -n zoo")).toMatchObject(printing(0, "viewer"));
  });

  test("a login that cannot be made says why", async () => {
    const { login, run } = machine();
    expect(await login(api)).toMatchObject(failing("(access_denied)"));
    expect(await run("login")).toMatchObject(failing(`several issuers; give --issuer one of ${api.url}, ${plain.url}`));
    // The same server, by an address that does not count as loopback.
    expect(await run(`login --server http://[::ffff:127.0.0.1]:${server.httpPort}`)).toMatchObject(
      failing("is not https"),
    );
    expect(await run(`login --server ${server.url}/other`)).toMatchObject(failing("does not say where to sign in"));
    expect(() => loginOf(api.settings("caproute"), { access_token: "opaque", token_type: "bearer" })).toThrow(
      'no JWT for the audience "caproute"',
    );
  });

  test("a resource is asked for only where an issuer can take it", () => {
    const audiences = ["https://caproute.example.com", "urn:caproute", "api://default", "caproute", CLIENT_ID];
    const asked = audiences.flatMap((audience) => resourceOf(api.settings(audience)).resource ?? []);
    expect(asked).toEqual(audiences.slice(0, 2));
  });
});

test("the official MCP client finds the issuer, registers, signs in and lists the tools", async () => {
  const { namespace } = await bind(server, api, "cy", Role.CALLER);
  const kept: Record<string, unknown> = {};
  const keep = (name: string) => (value: unknown) => void Object.assign(kept, { [name]: value });
  const redirectUrl = `${server.url}/never-opened`;
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("address"),
  };
  const open = () =>
    new StreamableHTTPClientTransport(new URL(`/mcp?namespace=${namespace}`, server.url), { authProvider });
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  const first = open();
  await expect(client.connect(first)).rejects.toThrow(UnauthorizedError);
  await first.finishAuth((await api.allow(kept.address, "cy")).searchParams);
  await client.connect(open());
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("delegate");
});

test("a page can read the challenge of /mcp, and any page its metadata", async () => {
  const metadata = `${server.url}/.well-known/oauth-protected-resource/mcp`;
  const post = (headers: object) =>
    fetch(`${server.url}/mcp`, {
      method: "POST",
      body: "{}",
      headers: { "content-type": "application/json", ...headers },
    });
  const { status, headers } = await post({ origin: PAGE });
  expect([status, headers.get("www-authenticate")]).toEqual([401, `Bearer resource_metadata="${metadata}"`]);
  expect(headers.get("access-control-expose-headers")).toContain("WWW-Authenticate");
  expect((await post({ authorization: "Bearer old" })).headers.get("www-authenticate")).toContain("invalid_token");

  const origin = "https://other.example.com";
  expect((await post({ origin })).status).toBe(403);
  const preflight = await fetch(metadata, { method: "OPTIONS", headers: { origin } });
  expect(preflight.headers.get("access-control-allow-headers")).toContain("Mcp-Protocol-Version");
  const response = await fetch(metadata, { headers: { origin } });
  expect(response.headers.get("access-control-allow-origin")).toBe(origin);
  expect(await response.json()).toMatchObject({ resource: server.url, authorization_servers: [api.url, plain.url] });
});

test("the A2A card names each issuer that people use as a scheme that is enough by itself", async () => {
  const card = AgentCard.fromJSON(await (await fetch(`${server.url}/.well-known/agent-card.json`)).json());
  expect(card.securityRequirements.map(({ schemes }) => Object.keys(schemes))).toEqual([
    ["bearer"],
    ["oidc"],
    ["oidc2"],
  ]);
  const discovery = await fetch(card.securitySchemes.oidc.scheme.value.openIdConnectUrl);
  expect(await discovery.json()).toMatchObject({ issuer: api.url });
});
