// Installs and builds whatever is missing or out of date. It runs before the install, so it imports only Node.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BUILD_INPUTS = ["src", "migrations", "scripts", "tsconfig.json", "package.json", "package-lock.json"];
const BUILD_STAMP = "dist/.built-from";

function filesUnder(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

// Output goes to stderr, so that stdout holds only what the user's command prints.
function npm(...args) {
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2], shell: process.platform === "win32" });
  if (status === 0) return;
  console.error(`"npm ${args.join(" ")}" failed; see above`);
  process.exit(status ?? 1);
}

function isInstalled() {
  return Object.entries(readJson("package-lock.json").packages).every(([path, { version, optional }]) => {
    const manifest = join(path, "package.json");
    return existsSync(manifest) ? readJson(manifest).version === version : optional;
  });
}

function fingerprint() {
  const hash = createHash("sha256");
  for (const file of BUILD_INPUTS.flatMap(filesUnder)) hash.update(`${file}\0`).update(readFileSync(file)).update("\0");
  return hash.digest("hex");
}

// The list of outputs is part of the stamp, so that a deleted or stray file also causes a build.
function stampFor(inputs) {
  return [inputs, ...filesUnder("dist")].join("\n");
}

// Stale files go after the build, not before it, so that a running server never finds dist empty.
function build(inputs) {
  mkdirSync("dist", { recursive: true });
  writeFileSync(BUILD_STAMP, "unfinished");
  const started = statSync(BUILD_STAMP).mtimeMs;
  npm("run", "--silent", "compile");
  for (const file of filesUnder("dist")) if (statSync(file).mtimeMs < started) rmSync(file);
  for (const bin of Object.values(readJson("package.json").bin)) chmodSync(bin, 0o755);
  writeFileSync(BUILD_STAMP, stampFor(inputs));
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
if (!isInstalled()) npm("ci", "--include=dev", "--no-audit", "--no-fund");
const inputs = fingerprint();
if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, "utf8") !== stampFor(inputs)) build(inputs);
