import fc from "fast-check";

/** What some parser gives a meaning, and what is known to upset one. */
const PIECES = [
  ..."{}[]()<>\"'`,;:|\\/*&!?#@%~=+-_.$ \t\n\r\0",
  ...["0", "1", "9", "a", "Z", "e", "é", "İ", "ς", "ß", "\u212a", "字", "😀", "\ud800", "\u00a0", "\ufeff", "\u200d"],
  ...["\u0301\u0316", "“", "null", "true", "__proto__", "constructor", "1e999", "-1", "18446744073709551617"],
  ...["\\u0000", "\\ud800", "%ff", "- ", "? ", ": ", "---\n", "<<: ", "&a ", "*a", "[},", '{"a":', "/*", "//", "```"],
];

export const piece = fc.constantFrom(...PIECES);
export const oddText = fc.oneof(fc.string({ unit: piece }), fc.string({ unit: "binary" }));

const times = fc.oneof({ arbitrary: fc.constant(1), weight: 12 }, fc.constantFrom(2, 3, 70, 300, 9_000));

/** Removes some characters at a place, and puts there a piece or a part of the text itself, perhaps many times. */
function edits(insert: fc.Arbitrary<string>) {
  const edit = fc.record({
    at: fc.noBias(fc.nat()),
    remove: fc.constantFrom(0, 0, 0, 1, 1, 2, 8, 40, Number.POSITIVE_INFINITY),
    insert: fc.oneof({ arbitrary: insert, weight: 3 }, fc.nat(30)),
    times,
  });
  return fc.array(edit, { maxLength: 4 });
}

/** Valid samples with a few edits each, or none. */
export function mutated(samples: fc.Arbitrary<string>, insert: fc.Arbitrary<string> = piece): fc.Arbitrary<string> {
  return fc.tuple(samples, edits(insert)).map(([sample, changes]) =>
    changes.reduce((text, { at, remove, insert, times }) => {
      const start = at % (text.length + 1);
      const added = typeof insert === "string" ? insert : text.slice(start, start + insert);
      return text.slice(0, start) + added.repeat(times) + text.slice(start + remove);
    }, sample),
  );
}

/** Mostly mutations of the samples, and some text that is nothing like them. */
export function around(...samples: string[]): fc.Arbitrary<string> {
  return fc.oneof({ arbitrary: mutated(fc.constantFrom(...samples)), weight: 6 }, oddText);
}

export function mutatedBytes(samples: fc.Arbitrary<Uint8Array>): fc.Arbitrary<Buffer> {
  const asText = samples.map((bytes) => Buffer.from(bytes).toString("latin1"));
  const bytes = fc.uint8Array({ maxLength: 3 }).map((some) => String.fromCharCode(...some));
  return fc.oneof(
    { arbitrary: mutated(asText, bytes).map((text) => Buffer.from(text, "latin1")), weight: 6 },
    fc.uint8Array().map((raw) => Buffer.from(raw)),
  );
}

/** JSON as a parser gives it, without -0. */
export const json = fc
  .jsonValue({ maxDepth: 4, stringUnit: fc.oneof(piece, fc.constantFrom("a", "b")) })
  .map((value) => JSON.parse(JSON.stringify(value)));
