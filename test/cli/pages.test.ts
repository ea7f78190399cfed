import { expect, test } from "vitest";
import { runExamples } from "./page-examples.js";

const PAGES = [
  "README.md",
  "docs/agents.md",
  "docs/cli.md",
  "docs/tasks.md",
  "docs/a2a.md",
  "docs/ejection.md",
  "docs/quotas.md",
  "docs/catalog.md",
  "docs/manifest.md",
  "docs/fleet-files.md",
  "docs/authority.md",
  "docs/identity.md",
  "docs/triggers.md",
  "docs/mcp.md",
  "docs/bridges.md",
  "docs/operations.md",
  "docs/rotation.md",
];

test.each(PAGES)("the examples of %s run as written", { timeout: 120_000 }, async (page) => {
  const results = await runExamples(page);
  expect(results).not.toHaveLength(0);
  for (const { example, status, output } of results) {
    expect(status, `${example.script}\n${output}`).toBe(example.status);
    expect(output, example.script).toMatch(example.output);
  }
});
