import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/process.js";
import { startTestServer } from "../support/server.js";
import { install, installDirectory, run, start } from "./outside.js";

const TYPED = `
import { createAgent } from "caproute-sdk/agent";
import { createClient, type Task } from "caproute-sdk/client";

// @ts-expect-error
createAgent({ name: 1 });
export const task: Task = await createClient({ url: "" }).runTask("job:a");
// @ts-expect-error
task.nothing;
`;

/** Prints how each use goes that may need another package. */
const EXTRAS = `
import { createAgent } from "caproute-sdk/agent";
import { createClient } from "caproute-sdk/client";

const grpc = { url: process.argv[2], protocol: "grpc" };
const client = createClient(grpc);
const agent = createAgent({ ...grpc, group: "second" }).capability("job:b", () => ({}));
for (const use of [
  () => createAgent({ manifest: "good.yaml" }).name,
  () => createAgent({ manifest: "bad.json" }).name,
  () => createAgent({ manifest: "wide.yaml" }).name,
  async () => (await client.runTask("action:greet", { name: "Bo" })).output.greeting,
  () => agent.start().then(agent.stop).then(() => "started"),
])
  console.log(await Promise.resolve().then(use).catch((error) => error.message));
client.close();
`;

test("caproute-sdk installs in under 10 MB, with types, and runs its README", { timeout: 300_000 }, async () => {
  const cwd = installDirectory();
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const place = { cwd, env: { CAPROUTE_SERVER: server.url } };
  const files = {
    "package.json": '{"private": true, "type": "module"}',
    "typed.ts": TYPED,
    "extras.js": EXTRAS,
    "good.yaml": "\ufeffname: café",
    "bad.json": '{"name": "a",\n"resources": {"cpu": 0}}',
    "wide.yaml": Buffer.from("\ufeffname: wide", "utf16le"),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const tarball = await run(["node", join(ROOT, "scripts/pack-sdk.mjs"), "."], place);
  await install(`./${tarball.trim()}`, place);

  // Whole blocks on the disk, which is more than the files' bytes.
  const bytes = Number.parseInt(await run(["du", "-sk", "node_modules"], place), 10) * 1_024;
  expect(bytes).toBeLessThan(10_000_000);
  const installed = join(cwd, "node_modules/caproute-sdk");
  expect(readdirSync(join(installed, "dist/src")).sort()).toEqual(["core", "files", "gen", "sdk"]);

  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await run(
    [join(ROOT, "node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", ...types, "typed.ts"],
    place,
  );

  const [agent, client] = [...readFileSync(join(installed, "README.md"), "utf8").matchAll(/```js\n(.*?)```/gs)];
  writeFileSync(join(cwd, "agent.mjs"), agent[1]);
  writeFileSync(join(cwd, "client.mjs"), client[1]);
  await start(["node", "agent.mjs"], place).waitFor(/ready/);
  expect(await run(["node", "client.mjs"], place)).toBe("Hello, Ada\n");

  const extras = async () =>
    (await run(["node", "extras.js", `http://127.0.0.1:${server.grpcPort}`], place)).trim().split("\n");
  const manifests = [/^café/, /^bad\.json:2: .*above zero/].map((text) => expect.stringMatching(text));
  const hints = ["iconv-lite jschardet", "@grpc/grpc-js", "@grpc/grpc-js"];
  expect(await extras()).toEqual([
    ...manifests,
    ...hints.map((names) => expect.stringContaining(`"npm install ${names}"`)),
  ]);

  // Links stand in for the install that the errors ask for.
  for (const name of ["@grpc", "iconv-lite", "jschardet"])
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  expect(await extras()).toEqual([...manifests, expect.stringMatching(/^wide/), "Hello, Bo", "started"]);
});
