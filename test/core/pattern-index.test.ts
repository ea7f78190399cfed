import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../src/core/capability/match.js";
import { canonical } from "../../src/core/capability/normalise.js";
import { PatternIndex } from "../../src/core/capability/pattern-index.js";
import { sample } from "../support/sample.js";
import { SEED } from "./arbitraries.js";
import { matches, matching } from "./reference.js";

// All that a path matcher or a regular expression might take for syntax, and the stand-ins that hide it from them.
const AWKWARD = [..."ab/.:\\?[]{}()!+@|^$,-_ '\"é😀\u2028\ue02f\ue02a"];
const textOf = (symbols: string[], maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...symbols), minLength: 1, maxLength });

/** A subject, and a pattern made by starring parts of it or of a near copy, so that about half of the pairs match. */
const pairs = fc
  .array(fc.tuple(fc.constantFrom(...AWKWARD), fc.integer({ min: 0, max: 11 })), { minLength: 1, maxLength: 10 })
  .map((parts) => ({
    subject: parts.map(([symbol]) => symbol).join(""),
    pattern: parts.map(([symbol, roll]) => ["*", `*${symbol}`, "b"][roll] ?? symbol).join(""),
  }));

test("a compiled pattern agrees with the plain matcher, whatever the punctuation", () => {
  const property = fc.property(
    pairs,
    ({ pattern, subject }) => compile(pattern)(subject) === matches(pattern, subject),
  );
  fc.assert(property, { seed: SEED, numRuns: sample(30_000) });
});

test.each([
  ["a*b", "a/../b", true],
  ["*b", "./b", true],
  ["*a", ".a", true],
  ["a*a", "a", false],
  ["*ab*ab", "ab", false],
  ["*a*b*ab", "abab", true],
  ["!a*b", "cb", false],
  ["a/*b", "a\ue02fb", false],
])("%s against %s is %s", (pattern, subject, expected) => {
  expect(compile(pattern)(subject)).toBe(expected);
});

test("the index finds what the plain matcher finds, best first, after any writes", () => {
  const step = fc.record({ pattern: textOf([..."ab:/**"], 5), subject: textOf([..."ab:/"], 4), remove: fc.nat() });
  const property = fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
    const index = new PatternIndex<null>();
    const patterns = new Set<string>();
    for (const { pattern, remove } of steps) {
      const gone = remove % 3 === 0 ? [...patterns][remove % patterns.size] : undefined;
      if (gone !== undefined && patterns.delete(gone)) index.delete(gone);
      else if (!patterns.has(pattern)) patterns.add(index.add(pattern, null).text);
      // The same subjects after every write, so that a stale cached answer would show.
      for (const { subject } of steps.slice(0, 4))
        expect(index.match(subject).map(({ text }) => text)).toEqual(matching(patterns, subject));
    }
  });
  fc.assert(property, { seed: SEED, numRuns: sample(200) });
});

test("normalising twice changes nothing more", () => {
  const property = fc.property(
    fc.string({ unit: "binary", maxLength: 8 }),
    (text) => canonical(canonical(text)) === canonical(text),
  );
  fc.assert(property, { seed: SEED, numRuns: sample(10_000) });
});
