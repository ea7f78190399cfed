import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Small files that take long. A fresh clone has no timings, so vitest would start them last and end with them alone. */
const LONG =
  /\/test\/(packaging|faults|console|agents|releases|db|cli\/pages|core\/simulation|replicas|server\/serve)\b/;

/** Scenarios are short, and their servers have leases to expire and history to prune from their start on. */
function rankOf({ moduleId, project }: TestSpecification): number {
  if (project.name !== "main") return 2;
  return LONG.test(moduleId) ? 0 : 1;
}

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}
