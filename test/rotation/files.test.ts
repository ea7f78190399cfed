import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { pino } from "pino";
import { expect, type TestContext, test, vi } from "vitest";
import { createKeyring } from "../../src/control/triggers/connections/keyring.js";
import { readAdminTokens } from "../../src/replica/admin-tokens.js";
import { chooseRing, type KeySettings } from "../../src/replica/secret-key.js";
import { readTlsIdentity } from "../../src/replica/tls.js";
import { selfSigned } from "../server/certificate.js";
import { requires } from "../support/requires.js";
import { mount } from "./mount.js";

const [A, B] = ["a".repeat(32), "b".repeat(32)];

function follower({ onTestFinished }: TestContext) {
  const lines: { msg: string; reason?: string }[] = [];
  const ended = new AbortController();
  onTestFinished(() => ended.abort());
  const log = pino({}, { write: (line) => void lines.push(JSON.parse(line)) });
  return {
    following: { log, signal: ended.signal },
    lines,
    /** Makes a change, and answers with what is logged of it. */
    async logged(change: () => void): Promise<string | undefined> {
      const at = lines.length;
      change();
      const { reason, msg } = await vi.waitUntil(() => lines[at], { timeout: 20_000 });
      return reason ?? msg;
    },
  };
}

test.concurrent.runIf(requires("openssl"))("a mismatched or half-written pair keeps the old one", async (context) => {
  const { following, logged, lines } = follower(context);
  const [{ tlsCert, tlsKey }, next] = [selfSigned(), selfSigned()];
  const [cert, key] = [readFileSync(next.tlsCert, "utf8"), readFileSync(next.tlsKey, "utf8")];
  const tls = readTlsIdentity(tlsCert, tlsKey, following);
  const first = tls?.current;
  expect(await logged(() => writeFileSync(tlsKey, key))).toMatch(/is not the key of/);
  expect(await logged(() => writeFileSync(tlsCert, cert + cert.slice(0, 200)))).toMatch(/cannot be used for TLS/);
  expect(tls?.current).toBe(first);
  expect(await logged(() => writeFileSync(tlsCert, cert))).toBe("read --tls-cert and --tls-key again");
  expect(String(tls?.current.cert)).toBe(cert);
  expect(lines).toHaveLength(3);
});

test.concurrent("an empty, bad or missing file of admin tokens locks nobody out, and is logged once", async (context) => {
  const { following, logged, lines } = follower(context);
  const files = mount({ tokens: `${A}\r\n\r\n# for the deploy job\r\n${B}` });
  const tokens = readAdminTokens({ adminTokenFile: files.path("tokens") }, following);
  expect(await logged(() => files.update({ tokens: "" }))).toMatch(/holds 0 tokens/);
  expect(await logged(() => files.update({ tokens: `${A}\nhush` }))).toMatch(/^token 2 .* is shorter(?!.*hush)/);
  expect(await logged(() => rmSync(files.path("tokens")))).toMatch(/no such file/);
  // Another file's change takes as long as a second line about this one would.
  const other = mount({ tokens: A });
  readAdminTokens({ adminTokenFile: other.path("tokens") }, following);
  expect(await logged(() => other.update({ tokens: B }))).toBe("read --admin-token-file again");
  expect(lines).toHaveLength(4);
  expect(tokens.current).toEqual([A, B]);
});

test.concurrent("a ring with a key that is cut short is not taken", async (context) => {
  const { following, logged } = follower(context);
  const files = mount({ keys: A });
  const ring = chooseRing({ secretKeyFile: files.path("keys") }, following);
  expect(await logged(() => files.update({ keys: `${A}\nbbb` }))).toMatch(/shorter than 32/);
  expect(ring?.current.keys).toEqual([A]);
});

const keyringOf = (settings: KeySettings) => createKeyring({ ring: chooseRing(settings) }, false);

test.each([`${A}\nshort`, `${A}\n${B}`, `#${A}`])("a file that is one key, %j, opens what that key sealed", (key) => {
  const sealed = keyringOf({ secretKey: key }).seal("hush", "owner");
  expect(keyringOf({ secretKeyFile: mount({ key: `${key}\n` }).path("key") }).open(sealed, "owner")).toBe("hush");
});

test("a second variable gives a second admin token, and a key that only decrypts", () => {
  expect(readAdminTokens({ adminToken: A, adminToken2: B }, undefined).current).toEqual([A, B]);
  const [old, both] = [keyringOf({ secretKey: A }), keyringOf({ secretKey: B, secretKey2: A })];
  const resealed = both.reseal(old.seal("hush", "owner"), "owner");
  expect(keyringOf({ secretKey: B }).open(resealed, "owner")).toBe("hush");
  expect(() => chooseRing({ secretKey2: A })).toThrow(/also set CAPROUTE_SECRET_KEY/);
});
