import { expect, test } from "vitest";
import { parseInput } from "../../src/console/data/task-input.js";

test.each(["9007199254740992", "-1234567890123456789", "123456789012345678901234567890", "1e999"])(
  "%s is refused before it is rounded",
  (number) => {
    expect(parseInput(`{"ids": [${number}]}`)).toEqual({ error: expect.stringMatching(/^input\.ids\[0\] .* as text/) });
  },
);

test("exact numbers and text pass", () => {
  const input = { a: 2 ** 53 - 1, b: 1e300, c: "1234567890123456789", d: -1e20 };
  expect(parseInput(JSON.stringify(input))).toEqual({ input });
  expect(parseInput(" ")).toEqual({ input: {} });
});
