import { expect, test } from "vitest";
import { examplesOf, pages, runExamples } from "./page-examples.js";

const PAGES = pages.filter((page) => examplesOf(page).length > 0);

test("every guide has an example that runs", () => {
  expect(PAGES).toEqual(expect.arrayContaining(["README.md", ...pages.filter((page) => page.includes("guides"))]));
});

test.each(PAGES)("the examples of %s run as written", { timeout: 120_000 }, async (page) => {
  const results = await runExamples(page);
  for (const { example, status, output } of results) {
    expect(status, `${example.script}\n${output}`).toBe(example.status);
    expect(output, example.script).toMatch(example.output);
  }
});
