import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../support/clients.js";
import { runCli, startCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

test("the demo tells its story, its commands work, and Ctrl-C leaves nothing behind", { timeout: 90_000 }, async () => {
  const cwd = scratchDirectory();
  const own = { CAPROUTE_DATA_DIR: "mine", CAPROUTE_DATABASE_URL: "mine", CAPROUTE_NAMESPACE: "mine" };
  const demo = startCli(["demo", "--http-port", "0"], { cwd, env: { TMPDIR: cwd, ...own } });
  onTestFinished(async () => void (await demo.kill()));
  const [, url] = await demo.waitFor(/console: (http:\/\/127\.0\.0\.1:\d+)\/[\s\S]*It stops on Ctrl-C/);

  const commands = [...demo.stdout().matchAll(/^ {2}(?:npx )?caproute (.*)/gm)].map(([, line]) => line.split(" "));
  const exits = await Promise.all(commands.map((args) => runCli(args, { env: own })));
  expect(exits).toMatchObject(
    [/writer-3/, /search-1/, /Thank you/].map((stdout) => ({ code: 0, stdout: expect.stringMatching(stdout) })),
  );

  await demo.waitFor(/search-2 is ejected: it failed/);
  // Its trial is 30 s away.
  await connect({ url }).agents.readmitAgent({ agentName: "search-2" });
  await demo.waitFor(/search-2 is back/);
  await demo.waitFor(/model-tokens is full/);

  expect(await demo.kill("SIGINT")).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.not.stringContaining("call of"),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test("a demo whose port is taken says so in one line, and leaves nothing behind", async () => {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  onTestFinished(() => void holder.close());
  const TMPDIR = scratchDirectory();
  const { code, stderr } = await runCli(["demo", "--http-port", String(holder.address().port)], { env: { TMPDIR } });
  expect([code, readdirSync(TMPDIR)]).toEqual([1, []]);
  expect(stderr).toMatch(/^error: .*already in use.*--http-port\n$/);
});
