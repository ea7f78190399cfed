import { afterAll, beforeAll, expect, test } from "vitest";
import type { Exit } from "../support/child.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

function run(line: string, input?: string): Promise<Exit> {
  return runCli(line.split(" "), { env: { CAPROUTE_SERVER: server.url }, input });
}

test("a given secret is never shown, and a new one keeps who is allowed", { timeout: 60_000 }, async () => {
  const secret = "a-secret-that-was-piped-in";
  const made = await run("connections create hub --provider github --allow agent:a --secret-file -", `${secret}\n`);
  expect(made).toMatchObject({ code: 0, stderr: "" });
  expect(made.stdout).toContain(`${server.url}/`);
  expect(made.stdout + made.stderr).not.toContain(secret);
  expect((await run("connections update HUB --new-secret")).stdout).toMatch(/Allowed +agent:a\n.*\nSecret +whsec_/);
});

test("--json overrides --quiet", async () => {
  const made = await run("tokens create --role viewer --principal a --quiet --json");
  expect(JSON.parse(made.stdout)).toMatchObject({ details: { principal: "a" } });
});

test.each([
  ["schedules create x job:a --start 2030-02-30T09:00Z", "a real time"],
  ["schedules create x job:a --start 2030-01-31T09:00", "with its offset"],
  ["subscriptions dry-run github.push --filter /ref=a --filter /ref=b", "given twice"],
  ["connections create hub --provider github --secret-env NOT_SET_ANYWHERE", "names no variable"],
  ["schedules puase 1", 'did you mean "pause"?'],
  ["approvals get 1", 'there is no approval "1"'],
  ["leases --agent  --all", "It is empty"],
])("%s is refused with its cause", { timeout: 60_000 }, async (line, cause) => {
  expect(await run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
