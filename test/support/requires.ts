import { findPostgres, hasPostgres } from "./postgres.js";
import { findProgram } from "./programs.js";

/**
 * For `describe.runIf(…)` and `test.runIf(…)`: whether `available` holds. If not it says so, and under CI=true it
 * throws, so that no test is skipped there.
 */
export function requiresThat(available: boolean, what: string): boolean {
  if (available) return true;
  if (process.env.CI === "true") throw new Error(`${what} is missing, and CI skips no test; install it`);
  process.stderr.write(`SKIPPED: some tests need ${what}, which this machine lacks\n`);
  return false;
}

/** Whether a program is on PATH. */
export function requires(program: string): boolean {
  return requiresThat(findProgram(program) !== undefined, program);
}

/** Whether `createDatabase` will work. */
export function requiresPostgres(): boolean {
  return requiresThat(hasPostgres(), "PostgreSQL (its programs, or DATABASE_URL)");
}

/** Whether `startPostgres` will work. DATABASE_URL is not enough for a test that stops its database. */
export function requiresOwnPostgres(): boolean {
  return requiresThat(findPostgres() !== undefined, "PostgreSQL's server programs");
}
