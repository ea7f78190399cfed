import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The directory that all workers of a test run share, and that is deleted at its end. */
export function scratchRoot(): string {
  return process.env.TEST_SCRATCH ?? tmpdir();
}

/** A new, empty directory that is deleted at the end of the test run. */
export function scratchDirectory(): string {
  return mkdtempSync(join(scratchRoot(), "d"));
}
