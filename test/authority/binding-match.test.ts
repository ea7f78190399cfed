import { create } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { grantFor } from "../../src/control/identity/binding-match.js";
import { bindings } from "../../src/control/identity/bindings.js";
import { normalisePrincipal } from "../../src/core/capability/normalise.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { BindingSchema, Role } from "../../src/gen/caproute/v1/token_pb.js";

const [A, B] = ["https://a.example.com", "https://b.example.com"];

function binding(claims: Record<string, string>, fields: object = {}) {
  const message = { name: "one", issuer: A, role: Role.CALLER, principal: "app:one", claims, ...fields };
  return bindings.rowOf(create(BindingSchema, message), "binding", DEFAULT_LIMITS);
}

const POD = { "kubernetes.io": { namespace: "agents", serviceaccount: { name: "coder" } } };

test.each<[Record<string, string>, Record<string, unknown>, boolean]>([
  [{ sub: "repo:acme/*" }, { sub: "repo:acme/app:ref:refs/heads/main" }, true],
  [{ sub: "repo:acme/*" }, { sub: "repo:Acme/app" }, false],
  [{ sub: "a.c" }, { sub: "abc" }, false],
  [{ sub: "*@acme.com" }, { sub: "ana@acme.com\n" }, false],
  [{ sub: "ana", team: "*" }, { sub: "ana" }, false],
  [{ groups: "staff" }, { groups: ["dev", "staff"] }, true],
  [{ groups: "dev*staff" }, { groups: ["dev", "staff"] }, false],
  [{ "kubernetes.io.namespace": "agents", "kubernetes.io.serviceaccount.name": "coder" }, POD, true],
  [{ "kubernetes.io": "*object*" }, POD, false],
  [{ "constructor.name": "Object" }, {}, false],
  [{ "groups.length": "1" }, { groups: ["dev"] }, false],
  [{ admin: "true", level: "3" }, { admin: true, level: 3 }, true],
  [{ id: "9007199254740992" }, JSON.parse('{"id": 9007199254740993}'), false],
  [{ team: "null" }, { team: null }, false],
  [{ email: "*@acme.com" }, { email: "ana@acme.com", email_verified: true }, true],
  [{ email: "*@acme.com" }, { email: "ana@acme.com", email_verified: false }, false],
  [{ email: "*@acme.com" }, { email: "ana@acme.com", email_verified: "false" }, false],
  [{ email: "*@acme.com" }, { email: "ana@acme.com", email_verified: "true" }, true],
  [{ email: "*@acme.com" }, { email: "ana@acme.com" }, false],
  [{ "user.email": "*@acme.com" }, { user: { email: "ana@acme.com" }, email_verified: true }, false],
  [{ "urn:acme:email": "*@acme.com" }, { "urn:acme:email": "ana@acme.com" }, false],
  [{ phone_number: "+44*" }, { phone_number: "+441" }, false],
  [{ phone_number: "+44*" }, { phone_number: "+441", phone_number_verified: true }, true],
  [{ sub: `${"*a".repeat(200)}*b*` }, { sub: "a".repeat(100) }, false],
])("claims match exactly (%#)", (patterns, claims, matches) => {
  expect(grantFor([binding(patterns)], { url: A }, claims) !== undefined).toBe(matches);
});

test("the first binding by name of the JWT's issuer applies, unless it has expired", () => {
  const named = (name: string, fields = {}) => binding({ sub: "ana" }, { name, ...fields });
  const all = [named("d"), named("c"), named("b", { expireTime: { seconds: 5n } }), named("a", { issuer: B })];
  expect(grantFor(all, { url: A }, { sub: "ana" })?.binding.name).toBe("c");
  expect(grantFor(all, { url: A }, { sub: "ana" }, 4_000)?.binding.name).toBe("b");
});

test.each<[string, Record<string, unknown>, string | undefined]>([
  ["User:{sub}", { sub: "repo:acme/app" }, "user:repo:acme/app"],
  ["user:{userName}", { userName: "Ana *" }, "user:%41na%20%2a"],
  ["ci:{a}/{b}", { a: "x/y", b: "z/w" }, "ci:x%2fy/z/w"],
  ["{sub}", { sub: "agent:coder" }, undefined],
  ["to{sub}", { sub: "ken:admin" }, undefined],
  ["user:{sub}", { sub: "a".repeat(251) }, undefined],
  ["user:{sub}", { sub: ["ana"] }, undefined],
  ["user:{email}", { email: "ana@acme.com", email_verified: false }, undefined],
  ["user:{email}", { email: "ana@acme.com" }, undefined],
])("a principal is filled in, or there is no access at all (%#)", (principal, claims, expected) => {
  const all = [binding({ team: "x" }, { principal }), binding({ team: "x" }, { name: "two", role: Role.ADMIN })];
  expect(grantFor(all, { url: A }, { team: "x", ...claims })?.principal).toBe(expected);
});

test("a claim cannot take a principal that another binding spells out", () => {
  const all = [
    binding({ team: "x" }, { principal: "user:{sub}" }),
    binding({ sub: "42" }, { name: "root", principal: "user:root" }),
  ];
  expect(grantFor(all, { url: A }, { team: "x", sub: "root" })).toBeUndefined();
  expect(grantFor(all, { url: A }, { sub: "42" })?.principal).toBe("user:root");
});

test("distinct claims never give one principal, nor a reserved or unusable one", () => {
  const pieces = ["a", "A", "%41", "%", "/", "%2f", ":", "u:", " ", "*", "é", "e\u0301", "ς", "σ", "\ud800", "\ufffd"];
  const piece = fc.constantFrom(...pieces, "k", "\u212a", "agent:", "Token:", "a".repeat(250));
  const values = fc.array(
    fc.array(piece, { maxLength: 2 }).map((parts) => parts.join("")),
    { minLength: 6, maxLength: 6 },
  );
  const templates = ["{x}", "u:{x}", "u:{y}", "u:a{x}", "u:{x}a", "u:{x}/{y}", "{x}:{y}", "u:%{x}", "u:{x}\u0301"];
  const declared = fc.record({
    issuer: fc.constantFrom(A, B),
    principal: fc.constantFrom(...templates),
    x: fc.constantFrom("*", "*", "a*", "A*", "*/*"),
  });
  let granted = 0;
  fc.assert(
    fc.property(fc.array(declared, { minLength: 1, maxLength: 4 }), values, (some, texts) => {
      const all = some.map(({ x, ...fields }, at) => binding({ via: `${at}`, x }, { name: `b${at}`, ...fields }));
      const holders = new Map<string, string>();
      const pairs = [...texts, "a", "A", "aa", "a/a", "u:a"].flatMap((x, _, each) => each.map((y) => ({ x, y })));
      for (const [via, { issuer, principal: template }] of all.entries())
        for (const { x, y } of pairs) {
          const principal = grantFor(all, { url: issuer }, { via, x, y })?.principal;
          if (principal === undefined) continue;
          granted++;
          const holder = JSON.stringify([issuer, template.includes("{x}") && x, template.includes("{y}") && y]);
          if ((holders.get(principal) ?? holder) !== holder || /^(agent|token):/.test(principal)) return false;
          if (normalisePrincipal(principal, "principal") !== principal) return false;
          holders.set(principal, holder);
        }
      return true;
    }),
    { numRuns: 300 },
  );
  expect(granted).toBeGreaterThan(5_000);
});
