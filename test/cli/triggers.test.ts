import { afterAll, beforeAll, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { openBuilder } from "../mcp/session.js";
import type { Exit } from "../support/child.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";

let server: TestServer;
let guarded: TestServer;
beforeAll(async () => {
  [server, guarded] = await Promise.all([startTestServer(), startTestServer(WITH_TOKENS)]);
});
afterAll(() => Promise.all([server.close(), guarded.close()]));

function run(line: string, input?: string): Promise<Exit> {
  return runCli(line.split(" "), { env: { CAPROUTE_SERVER: server.url }, input });
}

test("a given secret is never shown, and a new one keeps who is allowed", { timeout: 60_000 }, async () => {
  const secret = "a-secret-that-was-piped-in";
  const made = await run("connections create hub --provider github --allow agent:a --secret-file -", `${secret}\n`);
  expect(made).toMatchObject({ code: 0, stderr: "" });
  expect(made.stdout).toContain(`${server.url}/`);
  expect(made.stdout + made.stderr).not.toContain(secret);
  expect((await run("connections update HUB --new-secret")).stdout).toMatch(
    /Allowed +agent:a\nEtag .*\nWebhook URL .*\nSecret +whsec_/,
  );
  expect((await run("connections update hub --admins-only")).stdout).toMatch(/Allowed +admins only/);
});

test("both kinds of trigger take the flags of a dispatch", { timeout: 60_000 }, async () => {
  await run("connections create terms --provider github");
  const flags = "--timeout 90s --max-attempts 3 --max-backoff 7s --priority 2 --label a=b --no-delegation --exclude x";
  const { stdout } = await run(`subscriptions create github.push job:a --connection terms ${flags} --json`);
  expect(JSON.parse(stdout).subscription).toMatchObject({
    ...{ timeout: "90s", maxAttempts: 3, maxBackoff: "7s", priority: 2, labels: { a: "b" } },
    ...{ delegationScope: { capabilities: [] }, excludedAgents: ["x"] },
  });
  const made = await runCli(["schedules", "create", "0 0 1 1 *", "job:a", "--server", server.url, ...flags.split(" ")]);
  expect(made.stdout).toMatch(/Terms +3 attempts, timeout 1m30s/);
});

test("--json overrides --quiet", async () => {
  const made = await run("tokens create --role viewer --principal a --quiet --json");
  expect(JSON.parse(made.stdout)).toMatchObject({ details: { principal: "a" } });
});

test("an approval's JSON is under its singular name, as every other resource's is", async () => {
  const admin = await rootOf(guarded);
  const builder = await openBuilder(guarded, admin, "triage");
  await builder.ask("create_schedule", { cron: "0 9 1 1 *", required_capabilities: ["job:report"] });
  const approvalId = (await admin.approvals.listApprovals({})).approvals[0]?.approvalId ?? "";
  const env = { CAPROUTE_SERVER: guarded.url, CAPROUTE_NAMESPACE: admin.namespace, CAPROUTE_TOKEN: ADMIN_TOKEN };
  const { stdout } = await runCli(["approvals", "get", approvalId, "--json"], { env });
  expect(JSON.parse(stdout)).toMatchObject({ approval: { approvalId, tool: "create_schedule" } });
});

test("a viewer is told what is withheld, and a trigger that cannot fire says why", { timeout: 60_000 }, async () => {
  const admin = await rootOf(guarded);
  const builder = await openBuilder(guarded, admin, "triage");
  const { approvalId } = await builder.approved("create_schedule", {
    cron: "0 9 1 1 *",
    required_capabilities: ["job:a"],
  });
  await admin.tokens.revokeToken({ tokenId: builder.holder.tokenId });
  const env = {
    CAPROUTE_SERVER: guarded.url,
    CAPROUTE_TOKEN: (await issue(guarded, admin, { role: Role.VIEWER })).token,
  };
  expect((await runCli(["approvals", "get", approvalId], { env })).stdout).toMatch(/Arguments +\(not shown to viewers/);
  expect(await runCli(["schedules"], { env })).toMatchObject({
    stdout: expect.stringContaining("blocked"),
    stderr: expect.stringContaining("was revoked"),
  });
});

test.each([
  ["schedules create x job:a --start 2030-02-30T09:00Z", "a real time"],
  ["schedules create x job:a --start 2030-01-31T09:00", "with its offset"],
  ["subscriptions dry-run github.push --filter /ref=a --filter /ref=b", "given twice"],
  ["connections create hub --provider github --secret-env NOT_SET_ANYWHERE", "names no variable"],
  ["schedules puase 1", 'did you mean "pause"?'],
  ["leases --agent  --all", "It is empty"],
])("%s is refused with its cause", { timeout: 60_000 }, async (line, cause) => {
  expect(await run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});

test("commands take a trigger's name, and put changes it in place", { timeout: 60_000 }, async () => {
  const id = (await run("schedules create @yearly job:a --name Yearly --quiet")).stdout;
  expect((await run("schedules put yearly @monthly job:b --quiet")).stdout).toBe(id);
  expect((await run("schedules put yearly @daily job:b --create-only")).stderr).toContain("is taken");
  expect((await run("schedules pause yearly")).stdout).toMatch(/Name +yearly\nState +paused\nCron +@monthly/);
  await run("connections create named --provider github");
  await run("subscriptions put pushes github.push job:a --connection named");
  expect((await run("subscriptions get pushes")).stdout).toMatch(/pushes +active +named/);
  for (const line of ["deliveries --trigger pushes", "subscriptions delete pushes", "schedules delete yearly"])
    expect(await run(line)).toMatchObject({ code: 0, stderr: "" });
});
