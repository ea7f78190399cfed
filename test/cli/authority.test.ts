import { expect, onTestFinished, test } from "vitest";
import type { Exit } from "../support/child.js";
import { runCli } from "../support/process.js";
import { startTestServer } from "../support/server.js";

const adminToken = "a".repeat(32);

async function cli(): Promise<(line: string, input?: string) => Promise<Exit>> {
  const server = await startTestServer({ auth: "token", adminToken });
  onTestFinished(() => server.close());
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_TOKEN: adminToken };
  return (line, input) => runCli(line.split(" "), { env, input });
}

test("a token is shown once, and stops when it is revoked", { timeout: 60_000 }, async () => {
  const run = await cli();
  const { stdout } = await run("tokens create --role caller --act-as user:* --max-priority 0 --max-leases 2 --share 3");
  const [, token = "", id = ""] = /Token +(cpr_\S+)\nId +(\S+)/.exec(stdout) ?? [];
  expect((await run(`tokens revoke ${id}`)).code).toBe(0);
  const [listed, refused] = await Promise.all([run("tokens"), run(`tokens whoami --token ${token}`)]);
  expect(listed.stdout).toMatch(/caller .* revoked +never +user:\* +priority 0, leases 2, share 3/);
  expect(refused.code).toBe(1);
  expect(listed.stdout + refused.stderr).not.toContain(token);
});

test("a refusal of access names no header and no RPC", async () => {
  const run = await cli();
  expect((await run("agents --token=")).stderr).toContain("needs a token; set CAPROUTE_TOKEN, or sign in with");
  const token = (await run("tokens create --role caller --principal user:ana --quiet")).stdout.trim();
  for (const command of ["rules", "export"])
    expect((await run(`${command} --token ${token}`)).stderr).toContain("the role CALLER may not do this; use one");
});

test("a file's rule can be deleted, and a bad one is reported at its line", { timeout: 60_000 }, async () => {
  const run = await cli();
  const rule = "rules:\n  - name: r\n    effect: deny\n    principals: p\n    capabilities: job:a\n";
  const [bad, good] = await Promise.all([run("apply -", rule), run("apply -", `${rule}    groups: g\n`)]);
  expect(bad.stderr).toMatch(/<stdin>:2: rules\[0\]\.groups is empty/);
  expect(good.stdout).toMatch(/rule +r/);
  expect((await run("rules delete r")).code).toBe(0);
  expect((await run("rules")).stdout).toMatch(/nothing is allowed/);
});
