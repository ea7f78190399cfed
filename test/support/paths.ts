import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The repository. It is searched for, because the benchmark runs a compiled copy of this file. */
export const ROOT: string = packageAbove(fileURLToPath(import.meta.url));
export const BUNDLES: string = join(ROOT, "build/bundles");

/** One of the programs in bundle.ts. A test run gets its bundle; the benchmark gets the program as it is shipped. */
export function bundled(program: string): string {
  return join(process.env.VITEST ? BUNDLES : ROOT, program);
}

function packageAbove(path: string): string {
  const parent = dirname(path);
  if (parent === path) throw new Error("the tests must run inside the repository");
  return existsSync(join(parent, "package.json")) ? parent : packageAbove(parent);
}
