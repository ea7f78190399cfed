// The last release, built from its commit.
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ROOT } from "../../support/process.js";
import { scratchDirectory } from "../../support/scratch.js";

/** 0.1.0. */
const COMMIT = "2d92c9e63cf88c4b375cd65a6205da633ef689ec";

/** Whether this checkout has every package that the other names, in the same version. */
function hasPackagesOf(checkout: string): boolean {
  const manifestOf = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const [ours, theirs] = [ROOT, checkout]
    .map(manifestOf)
    .map(({ dependencies, devDependencies }) => ({ ...dependencies, ...devDependencies }));
  return Object.entries(theirs).every(([name, version]) => ours[name] === version);
}

/** Returns the folder of a new checkout of the release. */
export function buildRelease(): string {
  const checkout = scratchDirectory();
  const run = (cwd: string, command: string, ...args: string[]) => execFileSync(command, args, { cwd, stdio: "pipe" });
  const archive = join(scratchDirectory(), "release.tar");
  try {
    run(ROOT, "git", "archive", "--output", archive, COMMIT);
  } catch (cause) {
    throw new Error(`the upgrade test needs the commit ${COMMIT}; in a shallow clone, run git fetch --unshallow`, {
      cause,
    });
  }
  run(checkout, "tar", "-xf", archive);
  if (hasPackagesOf(checkout)) symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
  else run(checkout, "npm", "ci", "--include=dev", "--ignore-scripts");
  run(checkout, "node_modules/.bin/tsc", "--noCheck", "--declaration", "false");
  return checkout;
}

/** All that the release's `caproute/client` and `caproute/agent` export. */
export function sdkOf(checkout: string) {
  const load = createRequire(join(checkout, "package.json"));
  return { ...load("caproute/agent"), ...load("caproute/client") };
}
