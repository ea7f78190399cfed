// Loads the files of bundle.ts with the code that an earlier process compiled for them.
const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { cachedDataVersionTag, setFlagsFromString } = require("node:v8");
const { Script } = require("node:vm");

/** By then a server has started, so that the functions of a start are compiled too. */
const SAVE_AFTER_MS = 3_000;
const modules = new Map();
const unsaved = new Map();

function save() {
  for (const [cache, script] of unsaved) {
    // The directory is gone if another run has bundled a newer build.
    try {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    } catch {}
  }
  unsaved.clear();
}

function requireOutside(id) {
  // It was missing beside its own module too, which tries another path next.
  if (id.startsWith(".")) throw new Error(`${id} is not in the bundle`);
  // V8 would optimise much of PGlite, which takes longer than a test's statements.
  if (id === "@electric-sql/pglite") setFlagsFromString("--wasm-tiering-budget=200000000");
  return require(id);
}

function load(file) {
  if (modules.has(file)) return modules.get(file).exports;
  const cache = `${file}.${cachedDataVersionTag()}`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const source = `(function (exports, require, module) {${readFileSync(file, "utf8")}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  if (!cachedData) unsaved.set(cache, script);
  const own = { exports: {} };
  modules.set(file, own);
  const requireHere = (id) => (id.startsWith("./") ? load(join(dirname(file), id)) : requireOutside(id));
  script.runInThisContext()(own.exports, Object.assign(requireHere, require), own);
  return own.exports;
}

// Inlining costs a short-lived process more than it saves.
setFlagsFromString("--no-turbo-inlining");
process.once("exit", save);
setInterval(save, SAVE_AFTER_MS).unref();
module.exports = load;
