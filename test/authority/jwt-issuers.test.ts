import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SignJWT, UnsecuredJWT } from "jose";
import { pino } from "pino";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { discoverKeysUrl } from "../../src/control/identity/issuer-fetch.js";
import { IssuerKeys, KEYS_REFRESH_MS } from "../../src/control/identity/issuer-keys.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { chooseIssuers } from "../../src/replica/issuers.js";
import { selfSigned } from "../server/certificate.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import type { Fleet } from "../support/fleet.js";
import { startIssuer, type TestIssuer } from "../support/issuer.js";
import { startServerProcess } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { eventually } from "../support/waits.js";
import { bind, signIn } from "./jwt-support.js";
import { ADMIN_TOKEN, rootOf, WITH_TOKENS } from "./tokens-support.js";

function fileWith(text: string, name = "issuers.yaml"): string {
  const path = join(scratchDirectory(), name);
  writeFileSync(path, text);
  return path;
}

async function ownIssuer(options?: Parameters<typeof startIssuer>[0]): Promise<TestIssuer> {
  const issuer = await startIssuer(options);
  onTestFinished(() => issuer.close());
  return issuer;
}

const fetchesOf = ({ requests }: TestIssuer): number => requests.filter(({ path }) => path === "/keys").length;

describe("a server with several issuers", () => {
  const NAMES = ["steady", "rotating", "flooded", "leaving", "late", "vouching", "stranger"] as const;
  const issuers = {} as Record<(typeof NAMES)[number], TestIssuer>;
  let server: TestServer;
  let root: Fleet;

  beforeAll(async () => {
    for (const name of NAMES) issuers[name] = await startIssuer();
    issuers.late.away = true;
    const { stranger: _, ...trusted } = issuers;
    // The embedded database, since the other tests of JWTs have PostgreSQL.
    const settings = Object.values(trusted).map((issuer) => ({
      ...issuer.settings,
      trustEmail: issuer === issuers.vouching,
    }));
    server = await startTestServer({ ...WITH_TOKENS, issuers: settings, database: "embedded" });
    root = await rootOf(server);
    for (const name of NAMES) await bind(root, issuers[name], { name, role: Role.VIEWER, principal: `${name}:{sub}` });
  });
  afterAll(() => Promise.all([server, ...Object.values(issuers)].map((each) => each.close())));

  const call = async (token: string | Promise<string>) => connect(server, { token: await token }).tokens.getCaller({});
  const claims = (more: object = {}) => ({ sub: "ana", team: root.namespace, ...more });
  const now = (): number => Math.floor(Date.now() / 1_000);
  const bare = () => claims({ iss: issuers.steady.url, aud: "caproute", exp: now() + 60 });
  const kid = (): string => issuers.steady.keys[0]?.kid ?? "";

  test.each<[string, () => Promise<string> | string, string]>([
    ["that has just expired", () => issuers.steady.sign(claims({ exp: now() - 1 })), "has expired"],
    ["without an expiry", () => issuers.steady.sign(claims({ exp: undefined })), "has no expiry"],
    ["that is not valid yet", () => issuers.steady.sign(claims({ nbf: now() + 300 })), "not valid yet"],
    ["for another audience", () => issuers.steady.sign(claims({ aud: "other" })), 'the aud "caproute"'],
    ["without an audience", () => issuers.steady.sign(claims({ aud: undefined })), 'the aud "caproute"'],
    ["without an issuer", () => issuers.steady.sign(claims({ iss: undefined })), "names no issuer"],
    ["without a signature", () => new UnsecuredJWT(bare()).encode(), "accepted algorithm"],
    [
      "signed with the public key as a secret",
      () =>
        new SignJWT(bare())
          .setProtectedHeader({ alg: "HS256", kid: kid() })
          .sign(Buffer.from(JSON.stringify(issuers.steady.keys[0]))),
      "accepted algorithm",
    ],
    ["signed by another trusted issuer", () => issuers.rotating.sign(bare(), { kid: kid() }), "did not make"],
    ["that is no JSON", () => "abc.def.ghi", "malformed"],
    ["that no binding matches", () => issuers.steady.sign(claims({ team: "other" })), "no binding"],
  ])("says why it refuses a JWT %s", async (_, make, why) => {
    const { message } = await failureOf(call(make()));
    expect(message).toContain(why);
    expect(message).not.toContain(root.namespace);
  });

  test("takes an email only if it is verified or the settings trust its issuer, and says so", async () => {
    const own = await rootOf(server);
    const callAs = async (name: "steady" | "vouching", more = {}, namespace = own.namespace) => {
      const token = await issuers[name].sign({ email: "ana@acme.com", ...more });
      return connect(server, { token, namespace }).tokens.getCaller({});
    };
    for (const name of ["steady", "vouching"] as const)
      await bind(own, issuers[name], { name, claims: { email: "*@acme.com" }, principal: `${name}:{email}` });
    const refusal = await failureOf(callAs("steady"));
    expect(refusal).toMatchObject({
      reason: "NO_BINDING",
      message: expect.stringMatching(/email_verified.*trust_email/),
    });
    expect((await failureOf(callAs("steady", {}, "nowhere"))).message).toBe(refusal.message);
    expect((await callAs("steady", { email_verified: true })).principal).toBe("steady:ana@acme.com");
    expect((await callAs("vouching")).principal).toBe("vouching:ana@acme.com");
    expect((await failureOf(callAs("vouching", { email_verified: false }))).message).toContain("verify it");
  });

  test("fetches no address that a JWT or a binding names, and takes no key from a JWT", async () => {
    const { stranger, steady } = issuers;
    const pointers = { jku: `${stranger.url}/keys`, x5u: `${stranger.url}/keys`, jwk: stranger.keys[0] };
    expect((await failureOf(call(stranger.sign(claims())))).message).toContain("not among this server's issuers");
    const posing = stranger.sign(claims({ iss: steady.url }), pointers);
    expect((await failureOf(call(posing))).message).toContain("does not publish");
    expect(stranger.requests).toEqual([]);
  });

  test("takes a new key at its first use, and ends the calls of one that was withdrawn", async () => {
    const { rotating } = issuers;
    const old = await signIn(server, rotating, root);
    const changes = old.audit.watch({})[Symbol.asyncIterator]();
    await changes.next();
    await rotating.rotate();
    await call(rotating.sign(claims()));
    await old.tokens.getCaller({});
    await rotating.rotate();
    rotating.keys.shift();
    await call(rotating.sign(claims()));
    expect(await failureOf(changes.next())).toMatchObject({ reason: "TOKEN_INVALID" });
    expect((await failureOf(old.tokens.getCaller({}))).message).toContain("does not publish");
  });

  test("does not pass a flood of unknown keys on to the issuer, and serves others meanwhile", async () => {
    const { flooded } = issuers;
    const started = performance.now();
    for (let round = 0; round < 10; round++) {
      const bad = Array.from({ length: 10 }, (_, n) =>
        failureOf(call(flooded.sign(claims(), { kid: `${round}-${n}` }))),
      );
      await call(flooded.sign(claims()));
      expect(await Promise.all(bad)).toMatchObject(Array(10).fill({ reason: "TOKEN_INVALID" }));
    }
    expect(fetchesOf(flooded)).toBeLessThanOrEqual(5 + (performance.now() - started) / 5_000);
  });

  test("goes on with the keys that it has while an issuer is away", async () => {
    const { leaving } = issuers;
    await call(leaving.sign(claims()));
    leaving.away = true;
    const unknown = call(leaving.sign(claims(), { kid: "new" }));
    expect(await failureOf(unknown)).toMatchObject({ reason: "ISSUER_UNAVAILABLE" });
    expect(await call(leaving.sign(claims()))).toMatchObject({ principal: "leaving:ana" });
  });

  test("started although an issuer was down, and takes its JWTs once it is back", async () => {
    const { late } = issuers;
    expect(await failureOf(call(late.sign(claims())))).toMatchObject({ reason: "ISSUER_UNAVAILABLE" });
    late.away = false;
    expect(await call(late.sign(claims()))).toMatchObject({ principal: "late:ana" });
  });
});

describe("an issuer's keys", () => {
  afterEach(() => vi.useRealTimers());

  function keysOf(settings: ConstructorParameters<typeof IssuerKeys>[0]): IssuerKeys {
    const keys = new IssuerKeys(settings, pino({ level: "silent" }));
    onTestFinished(() => keys.close());
    return keys;
  }

  test("are read again unasked, so one that is withdrawn stops working", async () => {
    const issuer = await ownIssuer();
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const keys = keysOf(issuer.settings);
    await keys.lookForNew();
    const before = keys.current;
    issuer.keys.pop();
    vi.advanceTimersByTime(KEYS_REFRESH_MS);
    await eventually(() => expect(keys.current).not.toBe(before));
  });

  test.each([
    [{ jwks_uri: "http://keys.invalid/keys" }, "not an https address"],
    [{ jwks_uri: undefined }, "not an https address"],
    [{ issuer: "https://other.invalid" }, "issuer does not match"],
  ])("are not looked for where discovery says %o", async (discovery, why) => {
    const issuer = Object.assign(await ownIssuer(), { discovery });
    await expect(discoverKeysUrl(issuer.settings, AbortSignal.timeout(20_000))).rejects.toThrow(why);
  });

  test("come from a given address with a private CA and a token, as in a cluster", async () => {
    const { tlsCert, tlsKey } = selfSigned();
    const issuer = await ownIssuer({ tls: { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) } });
    await expect(keysOf(issuer.settings).lookForNew()).rejects.toMatchObject({ reason: "ISSUER_UNAVAILABLE" });
    const token_file = fileWith("the-pod's-token\n", "token");
    const cluster = { url: "https://cluster.invalid", audience: "caproute", jwks_url: `${issuer.url}/keys` };
    const oidcFile = fileWith(JSON.stringify({ issuers: [{ ...cluster, ca_file: tlsCert, token_file }] }));
    for (const settings of chooseIssuers({ oidcFile })) await keysOf(settings).lookForNew();
    expect(issuer.requests).toEqual([{ path: "/keys", authorization: "Bearer the-pod's-token" }]);
  });
});

describe("the settings", () => {
  const flags = { oidcIssuer: "https://login.invalid", oidcAudience: "caproute" };
  const one = "issuers:\n  - url: https://login.invalid\n    audience: caproute\n";

  test.each([
    [{ ...flags, auth: "none" as const }, "--auth none checks nobody"],
    [{ oidcIssuer: flags.oidcIssuer }, "needs --oidc-audience"],
    [{ oidcAudience: "caproute" }, "need --oidc-issuer"],
    [{ ...flags, oidcIssuer: "http://login.invalid" }, "is not https"],
    [{ ...flags, oidcIssuer: "http://127.0.0.1.invalid" }, "is not https"],
    [{ ...flags, oidcIssuer: "login.invalid" }, "not a plain URL"],
    [{ ...flags, oidcFile: "issuers.yaml" }, "put them all in the file"],
  ])("refuse %o", (settings, why) => expect(() => chooseIssuers(settings)).toThrow(why));

  test.each([
    ["", "a list of at least one"],
    ["issuers: []", "a list of at least one"],
    ["issuers:\n  - url: https://login.invalid", /:2.*no audience/],
    [`${one}    clientid: console`, /:4.*no "clientid"/],
    [`${one}    jwks_url: http://login.invalid/keys`, /:4.*not https/],
    [`${one}    trust_email: maybe`, /:4.*true or false/],
    [`${one}    token_file: token`, "needs jwks_url"],
    [`${one}    ca_file: issuers.yaml`, "no PEM certificate"],
    [one + one.slice("issuers:\n".length), "listed twice"],
  ])("refuse the file %j", (text, why) => expect(() => chooseIssuers({ oidcFile: fileWith(text) })).toThrow(why));

  test("trust an issuer's addresses only if they say so", () => {
    const files = ["", "    trust_email: false", "    trust_email: true"].map((line) => ({
      oidcFile: fileWith(one + line),
    }));
    const trusted = [...files, flags, { ...flags, oidcTrustEmail: true }].map(
      (each) => !!chooseIssuers(each)[0].trustEmail,
    );
    expect(trusted).toEqual([false, false, true, false, true]);
  });

  test("read a file from Windows, and keep a client id of digits as it was written", () => {
    const text = `\ufeff${one}    client_id: 0123456789012345678901\n    scopes: openid email\n`.replaceAll(
      "\n",
      "\r\n",
    );
    expect(chooseIssuers({ oidcFile: fileWith(text) })).toMatchObject([
      { url: "https://login.invalid", clientId: "0123456789012345678901", scopes: ["openid", "email"] },
    ]);
  });

  test("turn tokens on, also on loopback, when they name an issuer", async () => {
    const issuer = await ownIssuer();
    const args = ["--oidc-issuer", issuer.url, "--oidc-audience", issuer.audience];
    const server = await startServerProcess({ args, env: { CAPROUTE_ADMIN_TOKEN: ADMIN_TOKEN } });
    onTestFinished(async () => void (await server.kill("SIGTERM")));
    expect(await failureOf(connect(server).tokens.getCaller({}))).toMatchObject({ reason: "TOKEN_MISSING" });
    const root = await rootOf(server);
    await bind(root, issuer);
    expect(await (await signIn(server, issuer, root)).tokens.getCaller({})).toMatchObject({ principal: "user:ana" });
  });
});
