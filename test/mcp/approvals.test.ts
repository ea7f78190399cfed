import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ApprovalState } from "../../src/gen/caproute/v1/approval_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { ADMIN_TOKEN, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { startServerProcess } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { approve, connectGithub, openBuilder, openSession, SECRET } from "./session.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ ...WITH_TOKENS, limits: { pendingApprovals: 3, schedulesPerNamespace: 2 } });
});
afterAll(() => server.close());

const { PENDING, SUCCEEDED, FAILED, EXPIRED } = ApprovalState;
const YEARLY = { cron: "0 9 1 1 *", required_capabilities: ["job:report"] };
const ISSUES = { connection: "hub", event_type: "github.issues.opened" };

async function setUp(at = server) {
  const admin = await rootOf(at);
  const schedules = async () => (await admin.triggers.listSchedules({})).schedules;
  return { admin, schedules, own: await openBuilder(at, admin, "own") };
}

test("a call only asks, shows what will happen, and runs once with the arguments shown", async () => {
  const { admin, own, schedules } = await setUp();
  const asked = await own.ask("create_schedule", { ...YEARLY, input: { a: 1, b: 2 } });
  expect(asked.next_times).toEqual(Array(5).fill(expect.stringMatching(/-01-01T09:00:00Z$/)));
  expect(asked.summary.join("\n")).toContain('goes to the group "own"');
  expect(await own.ask("create_schedule", { input: { b: 2, a: 1 }, ...YEARLY })).toEqual(asked);
  const other = await own.ask("create_schedule", { ...YEARLY, input: { a: 2 } });
  expect(await schedules()).toEqual([]);

  const { result } = await approve(admin, asked);
  expect((await failureOf(approve(admin, asked))).reason).toBe("APPROVAL_NOT_PENDING");
  await expect(own.ask("create_schedule", { ...YEARLY, approval_id: asked.approval_id })).rejects.toThrow(
    "approval_id",
  );
  const again = await own.ask("create_schedule", { ...YEARLY, input: { a: 1, b: 2 } });
  const stored = await schedules();
  expect(stored).toMatchObject([{ input: { a: 1, b: 2 }, agent: "own" }]);
  expect(result).toMatchObject({ schedule: { schedule_id: stored[0]?.scheduleId } });
  const { approvals } = await admin.approvals.listApprovals({ state: PENDING });
  expect(approvals.map(({ approvalId }) => approvalId)).toEqual([again.approval_id, other.approval_id]);
});

test("a schedule is paused, resumed and removed by its agent and no other, in a full namespace too", async () => {
  const { admin, own, schedules } = await setUp();
  const stranger = await openBuilder(server, admin, "stranger");
  const { approvalId } = await own.approved("create_schedule", YEARLY);
  const id = { schedule_id: (await schedules())[0]?.scheduleId };
  await admin.triggers.createSchedule({ schedule: { cron: YEARLY.cron, requiredCapabilities: ["job:a"] } });
  await expect(own.ask("create_schedule", YEARLY)).rejects.toThrow("SCHEDULE_LIMIT");
  expect(await stranger.call("list_schedules")).toMatchObject({ schedules: [] });
  await expect(stranger.call("get_approval", { approval_id: approvalId })).rejects.toThrow("APPROVAL_NOT_FOUND");
  for (const [action, left] of [
    ["pause", [{ paused: true }]],
    ["resume", [{ paused: false }]],
    ["remove", []],
  ] as const) {
    await expect(stranger.ask(`${action}_schedule`, id)).rejects.toThrow("TRIGGER_NOT_FOUND");
    expect((await own.approved(`${action}_schedule`, id)).nextTimes).toHaveLength(action === "resume" ? 5 : 0);
    expect(await schedules()).toMatchObject([...left, { agent: "", paused: false }]);
  }
});

test("an agent cannot name a destination, decide for itself, or reach another's connection or subscription", async () => {
  const { admin, own } = await setUp();
  const stranger = await openBuilder(server, admin, "stranger");
  await connectGithub(server, admin, "hub", ["agent:own"]);
  const subscription = { ...ISSUES, required_capabilities: ["job:a"] };
  for (const field of ["agent", "principal", "namespace"]) {
    await expect(own.ask("create_schedule", { ...YEARLY, [field]: "stranger" })).rejects.toThrow(field);
    await expect(own.ask("create_subscription", { ...subscription, [field]: "stranger" })).rejects.toThrow(field);
  }
  const asked = await own.ask("create_subscription", subscription);
  expect((await failureOf(approve(own.holder, asked))).reason).toBe("ROLE_NOT_ALLOWED");
  await approve(admin, asked);
  const subscription_id = (await admin.triggers.listSubscriptions({})).subscriptions[0]?.subscriptionId;

  await expect(stranger.ask("create_subscription", subscription)).rejects.toThrow("CONNECTION_NOT_FOUND");
  await expect(stranger.ask("test_subscription", ISSUES)).rejects.toThrow("CONNECTION_NOT_FOUND");
  await expect(stranger.ask("remove_subscription", { subscription_id })).rejects.toThrow("TRIGGER_NOT_FOUND");
  expect(await stranger.call("list_subscriptions")).toMatchObject({ subscriptions: [] });
  expect(await stranger.call("list_connections")).toMatchObject({ connections: [] });
  const seen = await own.call("list_connections");
  expect(seen).toMatchObject({ connections: [{ name: "hub", state: "READY" }] });
  expect(JSON.stringify(seen)).not.toMatch(/secret|webhook_path/);
  expect(JSON.stringify(seen)).not.toContain(SECRET);
});

test("a call is checked again when it is approved, and a live test when its event comes", async () => {
  const { admin, own, schedules } = await setUp();
  const post = await connectGithub(server, admin, "hub", ["agent:own"]);
  const { approvalId } = await own.approved("test_subscription", ISSUES);
  const subscribing = await own.ask("create_subscription", { ...ISSUES, required_capabilities: ["job:a"] });
  const scheduling = await own.ask("create_schedule", YEARLY);
  await admin.triggers.updateConnection({ connection: { name: "hub" }, clearAllowedPrincipals: true });
  await post({ action: "opened" });
  expect(await own.call("get_approval", { approval_id: approvalId })).toMatchObject({
    approval: { state: "APPROVAL_STATE_FAILED" },
  });
  expect(await approve(admin, subscribing)).toMatchObject({ state: FAILED, error: expect.stringContaining('"hub"') });
  await admin.tokens.revokeToken({ tokenId: own.holder.tokenId });
  expect(await approve(admin, scheduling)).toMatchObject({ state: FAILED, error: expect.stringContaining("revoked") });
  expect(await schedules()).toEqual([]);
});

test("a connection that is supplied without its requester is not called ready, and both sides hear the remedy", async () => {
  const { admin, own } = await setUp();
  const request = (provider: string) => own.call("request_connection", { name: "hub", provider, reason: "to triage" });
  const asked = await request("GITHUB");
  expect(asked).toMatchObject({ connection: { provider: "PROVIDER_GITHUB", state: "REQUESTED" } });
  expect(await request("PROVIDER_GITHUB")).toEqual(asked);
  const connection = { name: "hub", provider: Provider.GITHUB, secret: SECRET };
  expect((await admin.triggers.createConnection({ connection })).warnings).toEqual([
    expect.stringContaining('"agent:own" asked for it'),
  ]);
  const shutOut = {
    state: "NOT_ALLOWED",
    next_step: expect.stringContaining("add agent:own to its allowed_principals"),
  };
  expect(await own.call("find_triggers", { use_cases: ["an issue is opened"] })).toMatchObject({
    results: [{ connection: { ...shutOut, names: ["hub"] } }],
  });
  expect(await own.call("list_connections")).toMatchObject({ connections: [shutOut] });
  expect(await request("GITHUB")).toMatchObject({ connection: shutOut });
});

test.each(["test_subscription", "create_subscription"])("%s checks its source, by name or by id", async (tool) => {
  const { admin, own } = await setUp();
  const work = tool === "create_subscription" ? { required_capabilities: ["job:a"] } : {};
  const ask = (fields: object = {}) => own.ask(tool, { ...ISSUES, ...work, ...fields });
  await expect(ask()).rejects.toThrow("CONNECTION_NOT_FOUND");
  await own.call("request_connection", { name: "hub", provider: "GITHUB", reason: "to triage" });
  await expect(ask()).rejects.toThrow("CONNECTION_PENDING");
  await connectGithub(server, admin, "hub", []);
  await expect(ask()).rejects.toThrow('is not allowed to "agent:own"');
  const { connection } = await admin.triggers.updateConnection({
    connection: { name: "hub", allowedPrincipals: ["agent:own"] },
  });
  await admin.triggers.putEventType({ eventType: { name: "invoice.paid" } });
  await expect(ask({ event_type: "invoice.paid" })).rejects.toThrow("comes from STANDARD_WEBHOOKS");
  expect((await ask({ connection: connection?.connectionId })).state).toBe("APPROVAL_STATE_PENDING");
});

test.each([
  [`"${"x".repeat(70_000)}"`, "of 70000 characters"],
  ["[".repeat(200) + "]".repeat(200), "over 30 deep"],
  ["[".repeat(50_000) + "]".repeat(50_000), "over 30 deep"],
])("a live test cuts a payload that it cannot show whole, and holds up nothing (%#)", async (odd, reason) => {
  const { admin, own } = await setUp();
  const post = await connectGithub(server, admin, "hub", ["agent:own"]);
  await own.approved("test_subscription", { ...ISSUES, input_mapping: { action: { pointer: "/action" } } });
  await post(`{"action":"opened","odd":${odd}}`);
  const [{ result }] = (await admin.approvals.listApprovals({})).approvals;
  const { input, payload } = result.untrusted_event;
  expect([input, payload.action]).toEqual([{ action: "opened" }, "opened"]);
  expect(Object.values(payload.caproute_cut)).toEqual([expect.stringContaining(reason)]);
  expect(JSON.stringify(payload).length).toBeLessThanOrEqual(65_536);
});

test("a bad call asks nobody, pending calls are bounded, and a denial frees a place", async () => {
  const { admin, own, schedules } = await setUp();
  await expect(own.ask("create_schedule", { ...YEARLY, cron: "* * * *" })).rejects.toThrow("INVALID_FIELD: cron");
  for (const field of ["start_time", "end_time"])
    await expect(own.ask("create_schedule", { ...YEARLY, [field]: "tomorrow" })).rejects.toThrow(
      `INVALID_FIELD: ${field} is not`,
    );
  const ask = (description: string) => own.ask("create_schedule", { ...YEARLY, description });
  const [{ approval_id }] = await Promise.all([ask("a"), ask("b"), ask("c")]);
  await expect(ask("d")).rejects.toThrow("APPROVAL_LIMIT");
  await admin.approvals.decideApproval({ approvalId: approval_id, approve: false, comment: "no" });
  expect(await own.call("get_approval", { approval_id })).toMatchObject({
    approval: { state: "APPROVAL_STATE_DENIED", comment: "no" },
  });
  expect((await ask("d")).state).toBe("APPROVAL_STATE_PENDING");
  expect(await schedules()).toEqual([]);
});

test("time ends an undecided approval and a live test, on the embedded database too", async () => {
  const brief = await startTestServer({ ...WITH_TOKENS, database: "embedded", limits: { approvalSeconds: 4 } });
  onTestFinished(brief.close);
  const { admin, own } = await setUp(brief);
  await connectGithub(brief, admin, "hub", ["agent:own"]);
  const { approvalId } = await own.approved("test_subscription", { ...ISSUES, listen_seconds: 1 });
  const asked = await own.ask("create_schedule", YEARLY);
  await own.call("get_approval", { approval_id: asked.approval_id, wait_seconds: 20 });
  expect((await failureOf(approve(admin, asked))).message).toContain("has expired");
  const inState = async (state: ApprovalState) => (await admin.approvals.listApprovals({ state })).approvals;
  expect(await inState(EXPIRED)).toMatchObject([{ approvalId: asked.approval_id, state: EXPIRED }]);
  expect(await inState(SUCCEEDED)).toMatchObject([{ approvalId, result: { captured: false } }]);
  expect(await inState(PENDING)).toEqual([]);
  expect([(await admin.approvals.getApproval({ approvalId: asked.approval_id })).approval]).toEqual(
    await inState(EXPIRED),
  );
  expect(await failureOf(admin.approvals.getApproval({ approvalId: "unknown" }))).toMatchObject({
    reason: "APPROVAL_NOT_FOUND",
  });
});

describe.runIf(requiresPostgres())("on several replicas", () => {
  let replica: TestServer;
  let databaseUrl: string;
  beforeAll(async () => {
    databaseUrl = server.databaseUrl ?? "";
    replica = await startTestServer({ ...WITH_TOKENS, databaseUrl });
  });
  afterAll(() => replica.close());

  test("admins run a call once, in the commit that decides it", async () => {
    const { admin, own, schedules } = await setUp();
    const { namespace } = admin;
    const second = fleetOf(connect(replica, { token: ADMIN_TOKEN, namespace }));
    const asked = await own.ask("create_schedule", YEARLY);
    const decisions = await Promise.allSettled([admin, second, admin, second].map((each) => approve(each, asked)));
    expect(decisions.filter(({ status }) => status === "fulfilled")).toMatchObject([{ value: { state: SUCCEEDED } }]);
    expect(await schedules()).toHaveLength(1);
    const writers = `select a.xmin = s.xmin as together from approval a join schedule s using (namespace)`;
    expect(await query(databaseUrl, `${writers} where namespace = '${namespace}'`)).toEqual([{ together: true }]);
  });

  test("a live test captures one event, whichever replica it comes through", async () => {
    const { admin, own } = await setUp();
    const post = await connectGithub(replica, admin, "hub", ["agent:own"]);
    const { approvalId: approval_id } = await own.approved("test_subscription", ISSUES);
    const waited = own.call("get_approval", { approval_id, wait_seconds: 20 });
    await post({ action: "opened", number: 1 });
    await post({ action: "opened", number: 2 }, server);
    const captured = { approval: { result: { captured: true, untrusted_event: { payload: { number: 1 } } } } };
    expect(await waited).toMatchObject(captured);
    const elsewhere = await openSession(replica, own.holder.token);
    expect(await elsewhere.call("get_approval", { approval_id })).toMatchObject(captured);
  });

  test("a crash in the middle of a decision leaves the call pending, to be run once", async () => {
    const env = { CAPROUTE_ADMIN_TOKEN: ADMIN_TOKEN };
    const doomed = await startServerProcess({ databaseUrl, env, args: ["--auth", "token"] });
    onTestFinished(async () => void (await doomed.kill()));
    const { admin, own, schedules } = await setUp();
    const asked = await own.ask("create_schedule", YEARLY);

    // Holding the approval's row stops the decision at its write.
    const holder = new pg.Client(databaseUrl);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query("begin");
    const { rows } = await holder.query("select pg_backend_pid() as pid from approval where id = $1 for update", [
      asked.approval_id,
    ]);
    const blocked = `from pg_stat_activity where ${rows[0].pid} = any(pg_blocking_pids(pid))`;
    const deciding = failureOf(
      approve(fleetOf(connect(doomed, { token: ADMIN_TOKEN, namespace: admin.namespace })), asked),
    );
    await expect.poll(() => query(databaseUrl, `select pid ${blocked}`)).toHaveLength(1);
    await doomed.kill();
    // Its backend already has the commit, and would go on without it.
    await query(databaseUrl, `select pg_terminate_backend(pid) ${blocked}`);
    await holder.query("rollback");
    await deciding;

    expect((await admin.approvals.listApprovals({})).approvals).toMatchObject([{ state: PENDING }]);
    expect(await schedules()).toEqual([]);
    expect((await approve(admin, asked)).state).toBe(SUCCEEDED);
    expect(await schedules()).toHaveLength(1);
  });
});
