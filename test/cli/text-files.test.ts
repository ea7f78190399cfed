import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText } from "../../src/files/text.js";

const read = (bytes: Buffer) => decodeText("f", bytes);

const SURROUNDINGS = [
  "@",
  "name\n@\n",
  '{"name":"@"}',
  "name: @\ndescription: The agent that reads the news and writes to the team in the morning\n",
  '# coding: cp1252\npage: <meta charset="windows-1252"> @\n',
];

test.each(SURROUNDINGS)("one accented letter is read right in %j", (around) => {
  for (const letter of "éèëüßñçåø") {
    const text = around.replace("@", `zo${letter}`);
    for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, "utf16le")])
      expect(read(bytes)).toEqual({ file: "f", text, warnings: [] });
    expect(read(Buffer.from(text, "latin1"))).toMatchObject({ text, warnings: [expect.stringContaining("1252")] });
  }
});

test("valid UTF-8 is never misread", () => {
  const start = fc.constantFrom("a", "BM", "MZ", "ID3", "+AGE-", "~{", "\x1b$B", ...SURROUNDINGS);
  const rest = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "binary-ascii" }));
  fc.assert(
    fc.property(start, rest, (first, second) => {
      const text = (first + second).replace(/[\0\r]/g, "");
      expect(read(Buffer.from(text)).text).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test.each(["utf8", "latin1"] as const)("a letter far into a file in %s is read right", (encoding) => {
  expect(read(Buffer.from(`${"a,b\n".repeat(80_000)}zoé\n`, encoding)).text.slice(-4)).toBe("zoé\n");
});

test.each([
  ["UTF-16 without a mark", Buffer.from("name: zoé\n", "utf16le")],
  ["damaged UTF-8", Buffer.from("\xef\xbb\xbfname: zo\xe9\n", "latin1")],
  ["a workbook", Buffer.from("PK\x03\x04\x14\0\x06\0\xe9", "latin1")],
])("%s is refused", (_name, bytes) => {
  expect(() => read(bytes)).toThrow(/^f: .*UTF-16 without a byte-order mark; save it as UTF-8/);
});
