import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REASONS } from "../../src/core/rejection.js";
import { ROOT } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

const page = readFileSync(join(ROOT, "docs/reference/api.md"), "utf8");

test("docs/reference/api.md is what `npm run reference` writes", () => {
  const fresh = join(scratchDirectory(), "api.md");
  execFileSync(process.execPath, ["scripts/reference.mjs", fresh], { cwd: ROOT });
  expect(page).toBe(readFileSync(fresh, "utf8"));
});

test("the reference gives every reason beside its code", () => {
  for (const [reason, code] of Object.entries(REASONS))
    expect(page).toMatch(new RegExp(`^\\| \`${code}\` \\(\\d+\\) \\|.*\`${reason}\``, "m"));
});

test("every link within the reference finds one heading", () => {
  const headings = [...page.matchAll(/^#+ (.*)$/gm)].map(([, title]) => title?.toLowerCase());
  const targets = [...page.matchAll(/\]\(#(\w+)\)/g)].map(([, target]) => target);
  expect(new Set(headings).size).toBe(headings.length);
  expect(targets).toContain("adminservice");
  expect(targets.filter((target) => !headings.includes(target))).toEqual([]);
});
