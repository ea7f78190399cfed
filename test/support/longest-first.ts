import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Small files that take long. A fresh clone has no timings, so vitest would start them last and end with them alone. */
const LONG = /\/test\/(packaging|faults|console|agents|releases|db|replicas|server\/serve)\b/;

/** The longest, and one that searches its whole heap, which grows with each file that a worker runs. */
const FIRST = /\/test\/(faults\/faults|cli\/pages|core\/simulation)\b/;

/** Scenarios are short, and their servers have leases to expire and history to prune from their start on. */
function rankOf({ moduleId, project }: TestSpecification): number {
  if (project.name !== "main") return 2;
  if (FIRST.test(moduleId)) return -1;
  return LONG.test(moduleId) ? 0 : 1;
}

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}
