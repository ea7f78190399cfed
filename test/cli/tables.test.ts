import { expect, test, vi } from "vitest";
import { printTable } from "../../src/cli/shared/output.js";

test("columns line up after wide, joined and combining characters", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const fourColumnsWide = ["abcd", "日本", "ＡＢ", "👩‍💻ab", "cafe\u0301", "ｶﾀｶﾅ"];
  printTable(fourColumnsWide.map((cell) => [cell, "x"]));
  const printed = write.mock.calls.map(([text]) => text).join("");
  write.mockRestore();
  expect(printed).toBe(fourColumnsWide.map((cell) => `${cell}  x\n`).join(""));
});
