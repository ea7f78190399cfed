// Finding, reading and compiling 1,500 modules is most of what a process costs to start, and a run starts hundreds.
import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "vite";
import { BUNDLES, ROOT } from "./paths.js";

const PROGRAMS = ["dist/src/cli/main.js", "test/agents/worker.js", "test/faults/worker.js", "test/sdk/both/driver.js"];
const INPUTS = PROGRAMS.map((program) => join(ROOT, program));
const LOADER = join(ROOT, "test/support/load-bundle.cjs");
/** They load files that lie beside them, or are seldom used. */
const LEFT_OUT = /^(@electric-sql\/|@opentelemetry\/sdk-node$|jsonc-parser$)/;
/** The drivers that knex, pg and MikroORM would load for other databases. */
const NOT_INSTALLED = /^(better-sqlite3|libsql|mariadb|mysql2?|oracledb|pg-native|pg-query-stream|sqlite3|tedious)\b/;

/** A module goes on finding its files from where it really is. */
const inPlace: Plugin = {
  name: "in-place",
  transform: {
    filter: { id: /\.[cm]?js$/, code: /import\.meta\.(url|dirname)|__dirname/ },
    handler: (code, id) =>
      code
        .replaceAll("import.meta.url", JSON.stringify(pathToFileURL(id)))
        .replace(/import\.meta\.dirname|(?<!(?:const|let|var) |\.)\b__dirname\b/g, JSON.stringify(dirname(id))),
  },
};

/** Node 20 can keep compiled code only for scripts, which have no top-level await. */
const asFunction: Plugin = {
  name: "as-function",
  transform: {
    filter: { id: INPUTS },
    handler(code) {
      const end = this.parse(code).body.findLast(({ type }) => type === "ImportDeclaration")?.end ?? 0;
      return `${code.slice(0, end).replace(/^#!.*/, "")}\nexport async function main() {${code.slice(end)}\n}`;
    },
  },
};

/** Makes the bundles that `bundled` names, unless they are newer than the build and the programs. */
export async function bundlePrograms(): Promise<void> {
  if (!INPUTS.every(existsSync)) return;
  const made = statSync(join(BUNDLES, PROGRAMS[0] ?? ""), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if ([...INPUTS, import.meta.filename].every((file) => statSync(file).mtimeMs < made)) return;
  const outDir = `${BUNDLES}-${process.pid}`;
  await build({
    root: ROOT,
    configFile: false,
    logLevel: "error",
    plugins: [inPlace, asFunction],
    ssr: { noExternal: true, resolve: { conditions: ["node"], mainFields: ["main"] } },
    build: {
      ssr: true,
      outDir,
      assetsDir: "",
      rolldownOptions: {
        input: Object.fromEntries(INPUTS.map((input, at) => [`program-${at}`, input])),
        external: [LEFT_OUT, NOT_INSTALLED],
        output: { format: "cjs", dynamicImportInCjs: false, comments: false },
      },
    },
  });
  for (const [at, program] of PROGRAMS.entries()) {
    const [loader, chunk] = [pathToFileURL(LOADER), join(BUNDLES, `program-${at}.cjs`)].map((it) => JSON.stringify(it));
    mkdirSync(dirname(join(outDir, program)), { recursive: true });
    writeFileSync(join(outDir, program), `import load from ${loader};\nawait load(${chunk}).main();\n`);
  }
  rmSync(BUNDLES, { recursive: true, force: true });
  renameSync(outDir, BUNDLES);
}
