import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/process.js";
import { requires } from "../support/requires.js";
import { gitUrlOf, installDirectory, run } from "./outside.js";

const read = (name: string) => JSON.parse(readFileSync(join(ROOT, name), "utf8"));

/** A fresh clone with the real scripts, in which one small package stands for each kind and the build writes one file. */
function smallClone(): string {
  const cwd = installDirectory();
  const [whole, lock] = [read("package.json"), read("package-lock.json")];
  const needs = {
    dependencies: { stemmer: whole.dependencies.stemmer },
    devDependencies: { picomatch: whole.dependencies.picomatch },
  };
  const compile = `test -d node_modules/picomatch && mkdir -p dist/src/cli && touch ${whole.bin.caproute}`;
  const packages = {
    "": needs,
    "node_modules/stemmer": lock.packages["node_modules/stemmer"],
    "node_modules/picomatch": { ...lock.packages["node_modules/picomatch"], dev: true },
  };
  const files = {
    "package.json": { ...whole, ...needs, scripts: { ...whole.scripts, compile } },
    "package-lock.json": { ...lock, packages },
  };
  for (const [name, value] of Object.entries(files)) writeFileSync(join(cwd, name), JSON.stringify(value));
  for (const name of ["scripts", ".npmrc"]) cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  return cwd;
}

test("npm pack in a fresh clone installs and builds what it packs", async () => {
  const [{ files }] = JSON.parse(await run(["npm", "pack", "--json"], { cwd: smallClone() }));
  expect(files.map(({ path }) => path)).toContain("dist/src/cli/main.js");
});

test("an install without development packages neither fetches them nor builds", async () => {
  const cwd = smallClone();
  await run(["npm", "ci", "--omit=dev"], { cwd });
  const made = ["node_modules/stemmer", "node_modules/picomatch", "dist"].filter((path) => existsSync(join(cwd, path)));
  expect(made).toEqual(["node_modules/stemmer"]);
});

test.runIf(requires("git"))("a global install from git leaves a command, or says what it needs", async () => {
  const [url, cwd] = [await gitUrlOf(smallClone()), installDirectory()];
  const command = ["npm", "install", "--global", "--prefix", cwd, url];
  await expect(run(command, { cwd })).rejects.toThrow('needs "--install-links"');
  await run([...command, "--install-links"], { cwd });
  expect(existsSync(join(cwd, "bin/caproute"))).toBe(true);
});
