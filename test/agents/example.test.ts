import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { type Exit, startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { ROOT, startServerProcess } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

/** Its children share its stderr, so this resolves only once they have all ended too. */
function runExample(env: Record<string, string>, ...args: string[]): Promise<Exit> {
  return startChild(process.execPath, [join(ROOT, "examples/team/run.js"), ...args], { env, orphanSignal: "TERM" })
    .exited;
}

test("the example shows a delegation and a hand-off with their reasons, and leaves nothing behind", async () => {
  const temporary = scratchDirectory();
  const { code, stdout, stderr } = await runExample({ TMPDIR: temporary });
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/^action:triage dispatched to triage\S+\n +why: +\S.*\n.*"duplicateOf":"T-102"/m);
  expect(stdout).toMatch(/^ {4}tool:search delegated to search\S+\n +why: +\S/m);
  expect(stdout).toMatch(/^ {4}job:draft-reply handed off to writer\S+\n +why: +\S.*\n.*this bug as T-102/m);
  expect(readdirSync(temporary)).toEqual([]);
});

test("the example uses a server that it is given, and leaves it serving", async () => {
  const server = await startServerProcess();
  onTestFinished(async () => void (await server.kill()));
  const { namespace, tasks } = await freshNamespace(server);
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: namespace };
  const { code, stdout, stderr } = await runExample(env, "Where are my invoices?");
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("We filed it as a new question.");
  expect((await tasks.listTasks({})).tasks).toHaveLength(3);
});
