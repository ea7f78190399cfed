// Installs and builds whatever is missing or out of date. It runs before the install, so it imports only Node.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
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

function requireNode() {
  const least = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(least, "en", { numeric: true }) >= 0) return;
  console.error(`caproute needs Node ${least} or later, and this is ${process.versions.node}; see https://nodejs.org`);
  process.exit(1);
}

/** Keeps a line with the step and its time below the child's warnings. Its other output is shown only if it fails. */
function showProgress(child, step) {
  const started = performance.now();
  const seconds = () => Math.round((performance.now() - started) / 1_000);
  const overwrite = (text) => process.stderr.write(`\r\x1b[K${text}`);
  const draw = () => overwrite(`${step}... ${seconds()}s`);
  const timer = setInterval(draw, 1_000);
  draw();
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  createInterface({ input: child.stderr }).on("line", (line) => overwrite(`${line}\n`));
  child.on("close", (status) => {
    clearInterval(timer);
    overwrite(status === 0 ? `${step}... done in ${seconds()}s\n` : output);
  });
}

// Output goes to stderr, so that stdout holds only what the user's command prints.
async function npm(step, ...args) {
  const onTerminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  const output = onTerminal ? "pipe" : 2;
  const child = spawn("npm", args, { stdio: ["ignore", output, output], shell: process.platform === "win32" });
  if (onTerminal) showProgress(child, step);
  const [status] = await once(child, "close");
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
async function build(inputs) {
  mkdirSync("dist", { recursive: true });
  writeFileSync(BUILD_STAMP, "unfinished");
  const started = statSync(BUILD_STAMP).mtimeMs;
  await npm("Building", "run", "--silent", "compile");
  for (const file of filesUnder("dist")) if (statSync(file).mtimeMs < started) rmSync(file);
  for (const bin of Object.values(readJson("package.json").bin)) chmodSync(bin, 0o755);
  writeFileSync(BUILD_STAMP, stampFor(inputs));
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
requireNode();
if (!isInstalled()) await npm("Installing dependencies", "ci", "--include=dev", "--no-audit", "--no-fund");
const inputs = fingerprint();
if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, "utf8") !== stampFor(inputs)) await build(inputs);
