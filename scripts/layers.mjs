// Checks that imports between folders point one way, type imports included. Biome checks only single files for cycles.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const BELOW_API = ["core", "store", "engine", "telemetry"];
const BELOW_SERVER = [...BELOW_API, "gen", "files", "api", "scheduling", "control", "operations"];
/** A client knows the contract, and nothing behind it. */
const CONTRACT = ["gen", "core", "files"];

/** What each folder of src/ may import. */
const ALLOWED = {
  core: [],
  telemetry: [],
  files: ["core"],
  store: ["core"],
  engine: ["core", "store"],
  api: [...BELOW_API, "gen"],
  scheduling: [...BELOW_API, "gen", "api"],
  control: [...BELOW_API, "gen", "files", "api", "scheduling"],
  operations: [...BELOW_API, "gen", "api", "scheduling", "control"],
  server: [...BELOW_SERVER, "sdk"],
  replica: [...BELOW_SERVER, "sdk", "server"],
  sdk: CONTRACT,
  console: [...CONTRACT, "sdk"],
  cli: [...CONTRACT, "sdk", "telemetry"],
};

/** The commands that are the server, and not its clients. */
const RUN_THE_SERVER = ["cli/serve.ts", "cli/database.ts", "cli/demo/run.ts"];
const IMPORT = /\b(?:from|import)\s*\(?"(\.[^"]+)"/g;

const problems = [];
/** For each folder, the folders beside it that it imports, each with one example. Its loose files are its parent's. */
const siblings = new Map();

function note(file, target) {
  const [from, to] = [file, target].map((path) => dirname(path).split("/"));
  if (from[0] !== to[0] && !RUN_THE_SERVER.includes(file) && !ALLOWED[from[0]]?.includes(to[0]))
    problems.push(`src/${file} imports src/${target}, but ${from[0]} may not import ${to[0]}`);
  const depth = from.findIndex((name, at) => name !== to[at]);
  if (depth < 0 || depth >= to.length) return;
  const [a, b] = [from, to].map((names) => names.slice(0, depth + 1).join("/"));
  siblings.set(a, (siblings.get(a) ?? new Map()).set(b, `src/${file} imports src/${target}`));
}

for (const entry of readdirSync("src", { recursive: true })) {
  const file = entry.replaceAll(sep, "/");
  if (!/(?<!\.test)\.tsx?$/.test(file) || file.startsWith("gen/")) continue;
  for (const [, path] of readFileSync(join("src", file), "utf8").matchAll(IMPORT)) {
    const target = relative("src", join("src", dirname(file), path)).replaceAll(sep, "/");
    if (!target.startsWith("..")) note(file, target);
  }
}

const cleared = new Set();
function findCycles(folder, trail) {
  if (cleared.has(folder)) return;
  for (const [next, example] of siblings.get(folder) ?? []) {
    const steps = [...trail, { folder, example }];
    const start = steps.findIndex((step) => step.folder === next);
    if (start < 0) findCycles(next, steps);
    else problems.push(["folders import each other:", ...steps.slice(start).map((step) => step.example)].join("\n  "));
  }
  cleared.add(folder);
}
for (const folder of siblings.keys()) findCycles(folder, []);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
