import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/** The full path of a program on PATH or in one of `otherDirectories`. */
export function findProgram(name: string, otherDirectories: readonly string[] = []): string | undefined {
  const directories = [...(process.env.PATH ?? "").split(delimiter), ...otherDirectories];
  return directories
    .filter((directory) => directory !== "")
    .map((directory) => join(directory, name))
    .find(isExecutable);
}

// The shell is the same engine without the browser around it, which makes a whole profile for each visitor.
const BROWSERS = ["chromium-headless-shell", "chromium", "google-chrome"];

export function findBrowser(): string | undefined {
  return process.env.CHROMIUM ?? BROWSERS.map((name) => findProgram(name)).find(Boolean);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
