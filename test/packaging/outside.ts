import { cpSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import picomatch from "picomatch";
import { expect, onTestFinished } from "vitest";
import { startChild } from "../support/child.js";
import { ROOT } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

/** Where a command runs, and what it adds to the environment. */
export interface Place {
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** PATH without the checkout's own tools, which would hide a missing dependency. */
export const PATH: string = (process.env.PATH ?? "")
  .split(delimiter)
  .filter((directory) => !directory.includes("node_modules"))
  .join(delimiter);

/** Starts a command, which is killed when the test ends. */
export function start([command = "", ...args]: readonly string[], { cwd, env }: Place) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(CAPROUTE_|GIT_|NODE_ENV$|NODE_PATH$)/.test(name),
  );
  const npm = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
  const child = startChild(command, args, { cwd, env: { ...Object.fromEntries(inherited), ...npm, PATH, ...env } });
  onTestFinished(async () => void (await child.kill()));
  return child;
}

/** Runs a command that must succeed, and returns what it printed. */
export async function run(command: readonly string[], place: Place): Promise<string> {
  const { code, stdout, stderr } = await start(command, place).exited;
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}\n${stdout}${stderr}`);
  return stdout;
}

/** Starts a server on loopback until the test ends, and returns its URL. */
export async function serve(command: readonly string[], { cwd, env }: Place): Promise<string> {
  const loopback = { CAPROUTE_HOST: "127.0.0.1", CAPROUTE_HTTP_PORT: "0", CAPROUTE_GRPC_PORT: "0" };
  const [, url = ""] = await start(command, { cwd, env: { ...env, ...loopback } }).waitFor(/serving: HTTP (\S+),/);
  return url;
}

/** Makes a folder a git repository with one commit, and returns the URL that npm takes for it. */
export async function gitUrlOf(cwd: string): Promise<string> {
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  const commit = ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy"];
  for (const args of [["init"], ["add", "."], commit]) await run(["git", ...args], { cwd, env });
  return `git+${pathToFileURL(cwd)}`;
}

/** Runs `npm install`, which must give no warning but its list of the scripts that the project has not yet reviewed. */
export async function install(source: string, place: Place): Promise<void> {
  const { code, stderr } = await start(["npm", "install", source], place).exited;
  expect(code, stderr).toBe(0);
  // npm has no checksum for a repository, and says so.
  expect(stderr.match(/^npm warn (?!install-scripts|skipping integrity check).*/gm) ?? []).toEqual([]);
}

export async function expectConsole(url: string): Promise<void> {
  const page = await (await fetch(url)).text();
  const script = /<script[^>]* src="([^"]+)"/.exec(page)?.[1];
  expect(script, page).toBeDefined();
  const response = await fetch(new URL(script ?? "", url));
  expect([response.status, response.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
  expect(await response.text()).not.toBe("");
}

/** Deleted when the test ends: at the end of the run, everything would wait for its tens of thousands of files. */
export function installDirectory(): string {
  const directory = scratchDirectory();
  onTestFinished(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

/** A copy of the checkout, without what the ignore file names. */
export function copyCheckout(ignoreFile: ".gitignore" | ".dockerignore"): string {
  const patterns = readFileSync(join(ROOT, ignoreFile), "utf8").match(/^[^#\n].*?(?=\/?$)/gm) ?? [];
  const ignored = picomatch([".git", ...patterns], { dot: true });
  const copy = installDirectory();
  cpSync(ROOT, copy, { recursive: true, filter: (path) => !ignored(relative(ROOT, path)) });
  return copy;
}
