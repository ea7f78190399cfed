import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../src/core/capability/match.js";
import { canonical } from "../../src/core/capability/normalise.js";
import { patternFor, toolNameOf } from "../../src/server/mcp/tool-names.js";

const nameOf = (capability: string, originalName = "") => toolNameOf({ capability, originalName }, ["delegate"]);

test.each([
  ["tool:github/getissue", "getIssue", /^github__getIssue$/],
  ["tool:github/getissue", "another", /^github__getissue$/],
  ["tool:search", "", /^search$/],
  ["action:auto-tag", "", /^action__auto-tag$/],
  ["tool:fs/read.file", "Read.File", /^fs__Read_File--\w{12}$/],
  ["tool:delegate", "", /^delegate--\w{12}$/],
  ["tool:skill/plan", "", /^skill__plan--\w{12}$/],
])("%s, spelled %j, is %s", (capability, originalName, name) => {
  expect(nameOf(capability, originalName)).toMatch(name);
});

test("any capability has a legal name of its own, by which it is found", () => {
  const pieces = [
    "tool:",
    "skill:",
    "skill",
    "a",
    "B",
    "_",
    "__",
    "/",
    ":",
    ".",
    "É",
    "İ",
    "x".repeat(40),
    "--0123456789ab",
  ];
  const written = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(""));
  const owners = new Map<string, string>();
  fc.assert(
    fc.property(fc.constantFrom("", "tool:", "tool:a/", "skill:"), written, (prefix, original) => {
      const capability = canonical(prefix + original);
      const name = nameOf(capability, original);
      expect(name).toMatch(/^[\w-]{1,64}$/);
      expect(compile(patternFor(name) ?? "")(capability)).toBe(true);
      expect(owners.get(name.toLowerCase()) ?? capability).toBe(capability);
      owners.set(name.toLowerCase(), capability);
    }),
    { numRuns: 3_000 },
  );
});
