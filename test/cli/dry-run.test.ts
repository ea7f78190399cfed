import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { expectFailure } from "../scenarios/scenario.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatch } from "../support/tasks.js";
import { failing, printing } from "./served.js";

/** Why a command has no `--dry-run`. One that is named `list` or `get` only reads. */
const REASONS = {
  "it only reads": [
    ...["export", "resolve", "roster", "capabilities", "explain", "leases", "waiters", "decisions", "drift", "watch"],
    ...["tasks tree", "events search", "tokens whoami", "manifest validate", "manifest schema", "completion"],
  ],
  "it is a dry run": ["diff", "subscriptions dry-run"],
  "it runs a server or an agent, or moves the database": ["serve", "demo", "bridge mcp", "bridge a2a", "database move"],
  "it starts one piece of work, which explain foretells": ["lease", "dispatch", "workloads run", "deliveries rerun"],
  "it keeps or ends the one piece of work that it names": ["renew", "release", "tasks cancel"],
  "no route depends on what it writes": [
    ...["events put", "events delete", "tokens create", "namespaces create"],
    ...["keys reencrypt", "login", "logout"],
  ],
  "approvals get shows what it decides": ["approvals approve", "approvals deny"],
  "without --force it refuses while work is live": ["namespaces delete"],
};

function leavesOf(command, path = []) {
  if (command.commands.length === 0) return [[path.join(" "), command]];
  return command.commands.flatMap((child) => leavesOf(child, [...path, child.name()]));
}

test("every command has --dry-run, or a stated reason for having none", async () => {
  const excused = Object.values(REASONS).flat();
  const lacking = leavesOf(await createProgram("0"))
    .filter(([path, { options }]) => !/ (list|get)$/.test(path) && !options.some(({ long }) => long === "--dry-run"))
    .map(([path]) => path);
  expect(lacking.filter((path) => !excused.includes(path))).toEqual([]);
});

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

async function fleet() {
  const admin = await rootOf(server);
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: admin.namespace, CAPROUTE_TOKEN: ADMIN_TOKEN };
  await admin.admin.applyFleet({
    allowAll: true,
    agents: [{ name: "w", capabilities: ["job:*"], acceptsTasks: true }],
  });
  return { admin, run: (line) => runCli(line.split(" "), { env }) };
}

test("a dry run prints its plan and writes nothing", { timeout: 60_000 }, async () => {
  const { admin, run } = await fleet();
  const made = [
    "rules put r --effect deny --principal x --capability * --group *",
    "quotas put q --limit 5",
    "preferences put p --tier w",
    "executors put e",
    "workflows put f",
    "workloads create job j",
    "connections create c --provider github",
    "schedules put s @yearly job:a",
    "subscriptions put u github.push job:a --connection c",
  ];
  for (const line of made) {
    expect(await run(`${line} --dry-run`), line).toMatchObject(printing(0, "nothing was written: 1 created"));
    expect(await run(line), line).toMatchObject({ code: 0 });
  }
  const recorded = (await admin.audit.listDecisions({})).decisions;
  const changes = [
    ...["agents disable w", "agents transfer w --to code", "agents delete w", "rules delete r", "quotas delete q"],
    ...["preferences delete p", "executors delete e", "workflows delete f", "workloads update job:j --name k"],
    ...["workloads delete job:j", "schedules create @yearly job:b", "schedules pause s", "schedules delete s"],
    ...["subscriptions create github.push job:b --connection c", "subscriptions pause u", "subscriptions delete u"],
    "connections update c --new-secret",
  ];
  for (const line of changes) {
    const { code, stdout } = await run(`${line} --dry-run`);
    expect([code, stdout], line).toEqual([0, expect.stringMatching(/Dry run, nothing was written: 1 .*\n$/)]);
    expect(stdout).not.toContain("whsec_");
  }
  expect(await run("agents readmit w --dry-run")).toMatchObject(printing(0, "nothing to change"));
  expect(await run("connections delete c --dry-run")).toMatchObject(failing("CONNECTION_IN_USE"));
  expect(await run("rules delete r --dry-run --etag stale")).toMatchObject(failing("changed"));
  expect((await admin.audit.listDecisions({})).decisions).toEqual(recorded);
});

test("a plan shows queued work, authority, leases and what a revocation ends", { timeout: 60_000 }, async () => {
  const { admin, run } = await fleet();
  const holder = await issue(server, admin, { role: Role.ADMIN, principal: "ana" });
  await holder.triggers.createSchedule({ schedule: { cron: "0 0 1 1 *", requiredCapabilities: ["job:b"] } });
  const running = await dispatch(holder);
  const queued = await dispatch(holder, { maxWait: { seconds: 600n } });

  const denied = await run(
    "rules put r --effect deny --principal * --capability * --group * --dry-run --fail-on-lost-routes",
  );
  expect(denied).toMatchObject(printing(3, `job:a for ana (queued task ${queued.taskId}): routable -> unroutable`));
  expect(denied.stdout).toContain(`${running.leaseId} on w, at its next renewal`);
  await run("rules put r --effect deny --principal bo --capability job:x --group *");
  expect(await run("rules delete r --dry-run")).toMatchObject(printing(0, "no longer denies"));

  const revoke = `tokens revoke ${holder.tokenId} --dry-run`;
  expect((await run(revoke)).stdout).toMatch(/trigger .*routable -> unroutable\n.*was revoked/);
  const ended = await run(`${revoke} --end-work`);
  expect(ended).toMatchObject(printing(0, `${queued.taskId}: cancelled`));
  expect(ended.stdout).toContain("1 lease revoked, 2 tasks ended");
  expect((await holder.tokens.getCaller({})).principal).toBe("ana");

  const viewer = await issue(server, admin, { role: Role.VIEWER });
  const asViewer = (name, value) => viewer.audit.previewChange({ writes: [{ call: { case: name, value } }] });
  await expectFailure(asViewer("revokeToken", { tokenId: holder.tokenId }), Code.PermissionDenied);
  expect((await asViewer("deleteRule", { ruleName: "r" })).changes).toHaveLength(1);
  expect((await admin.policy.getRule({ ruleName: "r" })).rule?.name).toBe("r");
});
