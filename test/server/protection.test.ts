import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooseProtection } from "../../src/replica/protection.js";
import { hostCheck } from "../../src/server/http/browser-guard.js";
import { requires } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { selfSigned } from "./certificate.js";

const adminToken = "hush".repeat(8);

test.for([
  [{ host: "127.0.0.1" }, "none", /^$/],
  [{ host: "::1" }, "none", /^$/],
  [{ host: "localhost", adminToken }, "none", /admin token is ignored/],
  [{ host: "localhost", auth: "token", adminToken }, "token", /^$/],
  [{ host: "0.0.0.0", adminToken, tlsElsewhere: true }, "token", /^$/],
  [{ host: "0.0.0.0", auth: "none" }, "none", /IS AN ADMIN/],
] as const)("%j means --auth %s", ([settings, auth, warning]) => {
  const protection = chooseProtection(settings);
  expect([protection.auth, protection.warnings.join()]).toEqual([auth, expect.stringMatching(warning)]);
});

test.for([
  [{}, /default off loopback.*openssl rand/],
  [{ adminToken: "" }, /needs CAPROUTE_ADMIN_TOKEN/],
  [{ adminToken: "hush" }, /shorter than 32.*openssl rand/],
  [{ adminToken: `Bearer ${adminToken}` }, /holds a space/],
  [{ adminToken, adminTokenFile: "file" }, /give only one/],
  [{ adminTokenFile: adminToken }, /no such file/],
  [{ adminToken, tlsCert: "cert.pem" }, /give both/],
  [{ adminToken }, /plain text.*--tls-cert.*--tls-elsewhere/],
  [{ adminToken, host: "::" }, /plain text/],
  [{ adminToken, host: "localhost.example" }, /plain text/],
] as const)("%j is refused without repeating the token", ([settings, message]) => {
  const choose = (): unknown => chooseProtection({ host: "0.0.0.0", ...settings });
  expect(choose).toThrow(message);
  expect(choose).toThrow(/^(?!.*hush).*$/);
});

test("the admin token can come from a file that ends in a line break", () => {
  const adminTokenFile = join(scratchDirectory(), "token");
  writeFileSync(adminTokenFile, `${adminToken}\r\n`);
  expect(chooseProtection({ host: "0.0.0.0", adminTokenFile, tlsElsewhere: true }).adminTokens?.current).toEqual([
    adminToken,
  ]);
});

describe.runIf(requires("openssl"))("TLS files", () => {
  test("a matching pair is enough, and any other is one line", () => {
    const good = { host: "0.0.0.0", adminToken, ...selfSigned() };
    expect(chooseProtection(good).warnings).toEqual([]);
    expect(() => chooseProtection({ ...good, tlsKey: selfSigned().tlsKey })).toThrow(/^--tls-key is not the key.*$/);
    expect(() => chooseProtection({ ...good, tlsKey: good.tlsCert })).toThrow(/^--tls-key holds no PEM.*$/);
    expect(() => chooseProtection({ ...good, tlsCert: good.tlsKey })).toThrow(/^--tls-cert holds no PEM.*$/);
    const tlsKey = readFileSync(good.tlsKey, "utf8");
    expect(() => chooseProtection({ ...good, tlsKey })).toThrow(/^cannot read --tls-key(?!.*BEGIN).*$/);
  });
});

test.for([
  ["127.0.0.1", "localhost", true],
  ["127.0.0.1", "router.example", true],
  ["127.0.0.1", "caproute", false],
  ["0.0.0.0", "192.0.2.1", true],
  ["0.0.0.0", "caproute", true],
  ["0.0.0.0", "router.example", true],
  ["0.0.0.0", "other.example", false],
  ["0.0.0.0", "192.0.2.1.other.example", false],
] as const)("without tokens, on %s, the Host %s is accepted: %s", ([host, name, accepted]) => {
  expect(hostCheck(host, ["router.example"])(name)).toBe(accepted);
});
