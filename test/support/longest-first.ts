import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Small files that take long. A fresh clone has no timings, so vitest would start them last and end with them alone. */
const LONG = /\/test\/(packaging|faults|console|agents|releases|db|cli\/pages|core\/simulation|replicas)\b/;

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number => Number(LONG.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}
