import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createDatabase, hasPostgres } from "../support/postgres.js";
import { ROOT } from "../support/process.js";
import { requires } from "../support/requires.js";
import { copyCheckout, expectConsole, gitUrlOf, install, installDirectory, run, serve } from "./outside.js";

const SLOW = { timeout: 300_000 };
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")) as { version: string };

const PROGRAM = `
import { createAgent } from "caproute/agent";
import { createClient, Outcome } from "caproute/client";

export function misuse(): void {
  // @ts-expect-error
  createClient({ url: 1 });
  // @ts-expect-error
  createAgent({ name: 1 });
}

const client = createClient({ url: process.argv[2] });
const { outcome, selectedAgent } = await client.lease("job:a");
console.log(Outcome[outcome], selectedAgent, typeof createAgent);
client.close();
`;

const RECORD_IMPORTS = `
import { appendFileSync } from "node:fs";
export function load(url, context, next) {
  appendFileSync("imports.txt", url + "\\n");
  return next(url, context);
}
`;

async function expectWorkingInstall(source: string): Promise<void> {
  const cwd = installDirectory();
  const files = {
    "package.json": '{"private": true, "type": "module"}',
    "program.ts": PROGRAM,
    "record.js": RECORD_IMPORTS,
    "register.js": 'import { register } from "node:module"; register("./record.js", import.meta.url);',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  await install(source, { cwd });

  const installed = join(cwd, "node_modules/caproute");
  expect(
    readdirSync(installed)
      .filter((name) => name !== "node_modules")
      .sort(),
  ).toEqual("CHANGELOG.md LICENSE README.md dist docs examples package.json proto schema".split(" "));
  const stray = /\.(map|test\.[jt]s)$|\.built-from$|(^|\/)\.caproute/;
  const packed = ["dist", "docs", "examples"].flatMap((name) =>
    readdirSync(join(installed, name), { recursive: true }),
  );
  expect(packed.filter((path) => stray.test(path))).toEqual([]);
  const caproute = join(cwd, "node_modules/.bin/caproute");
  expect(await run(["npx", "--no", "--", "caproute", "--version"], { cwd })).toContain(version);

  const env: Record<string, string> = hasPostgres() ? { CAPROUTE_DATABASE_URL: await createDatabase() } : {};
  const url = await serve([caproute, "serve", "--starter"], { cwd, env });
  await expectConsole(url);
  expect(await run([caproute, "lease", "job:a", "--server", url], { cwd })).toMatch(/granted[\s\S]*default-1/);

  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await run([join(ROOT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", ...types, "program.ts"], { cwd });
  expect(await run(["node", "--import", "./register.js", "program.js", url], { cwd })).toBe(
    "GRANTED default-2 function\n",
  );

  const imports = readFileSync(join(cwd, "imports.txt"), "utf8").split("\n");
  expect(imports).toContainEqual(expect.stringContaining("caproute/dist/src/sdk/agent/agent.js"));
  const serverCode =
    /caproute\/dist\/src\/(?!(sdk|files|core|gen)\/)|node_modules\/(pg|pino|@mikro-orm|@electric-sql)\//;
  expect(imports.filter((module) => serverCode.test(module))).toEqual([]);
}

test("the tarball installs, serves, leases, and gives typed SDKs without server code", SLOW, async () => {
  const cwd = installDirectory();
  // The checkout is built, and other tests are using that build.
  await run(["npm", "pack", "--ignore-scripts", ROOT], { cwd });
  await expectWorkingInstall(join(cwd, `caproute-${version}.tgz`));
});

test.runIf(requires("git"))(
  "a git URL installs, serves, leases, and gives typed SDKs without server code",
  SLOW,
  async () => expectWorkingInstall(await gitUrlOf(copyCheckout(".gitignore"))),
);
