// Packs the built client and agent alone, as caproute-sdk, into the directory given or else the checkout. It prints the
// tarball's name. The files and dependencies are whatever the two entry points import.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const ENTRY_POINTS = ["./agent", "./client"];
/** Each would take the install over 10 MB. They are loaded only when used, and `installHint` names them if absent. */
const OPTIONAL = ["@grpc/grpc-js", "@opentelemetry/api", "iconv-lite", "jschardet"];
const IMPORT = /(?:^(?:import|export)\b[^;"]*?\bfrom |^import |\b(?:import|require)\()"([^"]+)"/gm;

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const whole = JSON.parse(read("package.json"));
const exports = Object.fromEntries(ENTRY_POINTS.map((entry) => [entry, whole.exports[entry]]));

const files = new Map();
const packages = new Set();

function follow(path) {
  if (files.has(path)) return;
  // The maps are not packed, and some tools warn of a missing one.
  const text = read(path).replace(/^\/\/# sourceMappingURL=.*$/m, "");
  files.set(path, text);
  for (const [, target] of text.matchAll(IMPORT)) {
    if (target.startsWith("#")) follow(join(whole.imports[target]));
    else if (target.startsWith("."))
      follow(join(dirname(path), path.endsWith(".d.ts") ? target.replace(/\.js$/, ".d.ts") : target));
    else if (!isBuiltin(target)) {
      const [name] = /^(@[^/]+\/)?[^/]+/.exec(target);
      if (!whole.dependencies[name]) throw new Error(`${path} imports ${name}; add it to package.json's dependencies`);
      packages.add(name);
    }
  }
}

for (const path of Object.values(exports).flatMap(Object.values)) follow(join(path));

const byName = (names, value) => Object.fromEntries(names.toSorted().map((name) => [name, value(name)]));
const optional = [...packages].filter((name) => OPTIONAL.includes(name));
const required = [...packages].filter((name) => !OPTIONAL.includes(name));
const { version, keywords, license, type, engines, imports } = whole;
const manifest = {
  name: "caproute-sdk",
  version,
  description: "The client and the agent SDK of caproute, without its server",
  keywords,
  license,
  type,
  engines,
  exports: { ...exports, "./manifest.schema.json": imports["#manifest-schema"], "./package.json": "./package.json" },
  imports,
  dependencies: byName(required, (name) => whole.dependencies[name]),
  // Any version, or npm would refuse a project that has an older one for a purpose of its own.
  peerDependencies: byName(optional, () => "*"),
  peerDependenciesMeta: byName(optional, () => ({ optional: true })),
};
files.set("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
files.set("README.md", read("sdks/typescript/README.md"));
files.set("LICENSE", read("LICENSE"));

const destination = resolve(process.argv[2] ?? ROOT);
mkdirSync(destination, { recursive: true });
const stage = mkdtempSync(join(tmpdir(), "caproute-sdk-"));
try {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(stage, path)), { recursive: true });
    writeFileSync(join(stage, path), text);
  }
  execFileSync("npm", ["pack", "--loglevel=error"], {
    cwd: stage,
    env: { ...process.env, npm_config_pack_destination: destination },
    stdio: "inherit",
    shell: process.platform === "win32",
  });
} finally {
  rmSync(stage, { recursive: true });
}
