import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, statfsSync } from "node:fs";
import { freemem, tmpdir } from "node:os";
import { join } from "node:path";

const MEMORY = "/dev/shm";
/** Twice what the databases of a whole run take. */
const NEEDED_BYTES = 8 * 1024 ** 3;

/** The directory that all workers of a test run share, and that is deleted at its end. */
export function scratchRoot(): string {
  return process.env.TEST_SCRATCH ?? tmpdir();
}

/** A new, empty directory that is deleted at the end of the test run. */
export function scratchDirectory(): string {
  return mkdtempSync(join(scratchRoot(), "d"));
}

/** Like `scratchRoot`, but in memory if the machine has plenty. */
export function databaseRoot(): string {
  return process.env.TEST_DATABASES ?? tmpdir();
}

export function memoryOrDisk(): string {
  if (!existsSync(MEMORY)) return tmpdir();
  const { bavail, bsize } = statfsSync(MEMORY);
  return Math.min(bavail * bsize, freemem()) > NEEDED_BYTES ? MEMORY : tmpdir();
}

/** A new directory that is deleted once this process has ended, even if it is killed. */
export function directoryUntilExit(parent: string): string {
  const directory = mkdtempSync(join(parent, "caproute-test-"));
  // The second try is for what an orphan wrote while it was being ended.
  const script = `read _; rm -rf "$0" || { sleep 2; rm -rf "$0"; }`;
  spawn("sh", ["-c", script, directory], { stdio: ["pipe", "ignore", "ignore"], detached: true }).unref();
  return directory;
}
