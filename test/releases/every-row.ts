// Fills a database, through the API, with every kind of row that this version stores.
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect, QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState, Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { ADMIN_TOKEN, issue } from "../authority/tokens-support.js";
import { openBuilder } from "../mcp/session.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { register } from "../support/registration.js";
import type { TestServer } from "../support/server.js";
import { cancel, dispatch, fail, succeed, watch } from "../support/tasks.js";
import { queue } from "../support/waits.js";
import { post, SECRET } from "../support/webhooks.js";
import { fire } from "../triggers/firings.js";
import { EVENT, type Keepsakes, NAMESPACE } from "./release.js";

const AWKWARD = `it's "quoted", \\ back-slashed; 字 😀\non two lines`;
const FAR = timestampFromMs(Date.UTC(2125, 0));
const HOUR = { seconds: 3_600n };
const TRACED = { headers: { traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01" } };

async function putFleet(admin: Fleet): Promise<Keepsakes["registration"]> {
  const everyone = { principals: ["*"], groups: ["*"] };
  await admin.admin.applyFleet({
    defaultAgent: "solo",
    agents: [
      {
        name: "solo",
        capabilities: ["action:solo"],
        capabilityDetails: [{ capability: "action:solo", description: AWKWARD, inputSchema: { type: "object" } }],
        description: AWKWARD,
        version: "1.2",
        endpoint: "https://solo.test",
        endpointBinding: "HTTP+JSON",
        endpointTenant: "acme",
      },
      { name: "planner", capabilities: ["skill:plan"], capacity: 9, acceptsTasks: true, credentials: ["key"] },
      { name: "worker", capabilities: ["job:*", "report:*"], capacity: 99, acceptsTasks: true },
      { name: "narrow", capabilities: ["tool:narrow"], acceptsTasks: true },
      { name: "doomed", capabilities: ["tool:doomed"] },
      { name: "idle-1", group: "idle", capabilities: ["tool:idle"] },
    ],
    agentStates: [
      { agentName: "idle", draining: true },
      { agentName: "idle-1", disabled: true },
    ],
    rules: [{ name: "no-secrets", effect: Effect.DENY, capabilities: ["job:secret*"], ...everyone }],
    executors: [{ name: "cloud", remote: true, credentials: ["key"], settingsUrl: "https://settings.test" }],
    workloads: [Flow.ACTION, Flow.REPORT, Flow.JOB].map((flow) => ({ flow, name: "Solo", description: AWKWARD })),
    workflows: [{ name: "locked", lockedAgent: "worker" }, { name: "open" }],
  });
  await admin.catalog.recordAgentChoice({ principal: "user:a", agentName: "worker" });
  await admin.agents.deregisterAgent(await register(admin, "coded-1", ["tool:coded"], { group: "coded" }));
  const agent = {
    name: "coded-2",
    group: "coded",
    capabilities: ["tool:*d"],
    downCapabilities: ["tool:bad"],
    draining: true,
  };
  const { registrationId } = await admin.agents.registerAgent({ agent, heartbeatTtl: HOUR, processId: "one" });
  return { agentName: agent.name, registrationId };
}

async function putLeases(admin: Fleet, caller: Fleet): Promise<string> {
  const expiring = await admin.grant("job:expired", { ttl: { seconds: 1n } });
  await admin.release(await admin.grant("job:released"));
  await admin.grant("tool:doomed");
  await admin.agents.deleteAgent({ agentName: "doomed", force: true });
  const { leaseId } = await caller.grant("action:solo", { ttl: HOUR, requestId: "kept" });
  const { leaseId: parentLeaseId } = await admin.routing.lease(
    {
      ...{ requiredCapabilities: ["skill:plan"], principal: "user:a", executor: "cloud", priority: 3, ttl: HOUR },
      ...{ agent: "planner", preferredAgents: ["planner"], excludedAgents: ["solo"] },
      ...{ delegationScope: { capabilities: ["job:*"] }, labels: { note: AWKWARD } },
    },
    TRACED,
  );
  await admin.grant("job:delegated", { parentLeaseId, ttl: HOUR });
  await admin.grant("job:unclaimed", { ttl: HOUR });
  for (const wanted of ["action:solo", "action:solo", "job:secret", "skill:none"])
    await admin.routing.lease({ requiredCapabilities: [wanted], labels: { order: "7" } }, TRACED);
  await queue(admin, "action:solo", { maxWait: HOUR });
  await expect.poll(async () => (await admin.getLease(expiring))?.state).toBe(LeaseState.EXPIRED);
  return leaseId;
}

async function putTasks(admin: Fleet): Promise<Keepsakes["tasks"]> {
  const input = { text: AWKWARD, nested: [1.5, null, { yes: true }] };
  await succeed(admin, await dispatch(admin, { input, workflow: "locked", requestId: "done" }), input);
  await fail(admin, await dispatch(admin), AWKWARD);
  await cancel(admin, await dispatch(admin));
  await dispatch(admin, { requiredCapabilities: ["skill:none"] });
  await admin.release(await dispatch(admin, { maxAttempts: 2, ttl: HOUR, timeout: HOUR }));
  const parent = await dispatch(admin, { requiredCapabilities: ["skill:plan"] });
  await dispatch(admin, { parentLeaseId: parent.leaseId, detach: true, ttl: HOUR });
  await succeed(admin, parent);
  const narrow = { requiredCapabilities: ["tool:narrow"], ttl: HOUR };
  const { leaseId } = await dispatch(admin, narrow);
  await admin.tasks.appendTaskEvents({ leaseId, events: [input, {}], checkpoint: input });
  return { runningLeaseId: leaseId, queuedTaskId: (await dispatch(admin, { ...narrow, waitForAgent: true })).taskId };
}

async function putRecovery(admin: Fleet): Promise<void> {
  for (const name of ["sick", "well"]) await admin.put(name, ["skill:a", "skill:b"], { acceptsTasks: true });
  const failOnSick = async (need: string) => {
    for (let n = 0; n < 4; n++) {
      const { leaseId } = await admin.grant(need, { agent: "sick" });
      await admin.routing.release({ leaseId, result: Result.FAILED });
    }
  };
  await failOnSick("skill:a");
  await admin.agents.readmitAgent({ agentName: "sick" });
  await failOnSick("skill:b");
  await watch(admin, { agentName: "well" })();
  const { taskId } = await dispatch(admin, { requiredCapabilities: ["skill:none"], initialBackoff: HOUR });
  await admin.tasks.retryTask({ taskId });
  await dispatch(admin, { startTime: timestampFromMs(Date.now() + 86_400_000) });
}

async function putPolicy(admin: Fleet, caller: Fleet): Promise<void> {
  const covered = { principals: ["*"], capabilities: ["skill:metered"] };
  for (const name of ["old", "new"]) await admin.put(name, covered.capabilities, { capacity: 9, acceptsTasks: true });
  const tokens = { ...covered, unit: "tokens", defaultCost: 0.5, limit: 10 };
  const targets = [{ group: "old", weight: 9 }, { group: "new" }];
  await admin.admin.applyFleet({
    quotas: [
      { ...tokens, name: "hourly", groups: ["*"], per: QuotaScope.LABEL, label: "team", window: HOUR },
      { ...tokens, name: "held" },
    ],
    preferences: [{ ...covered, name: "canary", tiers: [{ targets, spillAfter: HOUR }] }],
  });
  await caller.grant("skill:metered", { costs: { tokens: 6 }, ttl: HOUR });
  await dispatch(admin, { requiredCapabilities: covered.capabilities, costs: { tokens: 7 }, affinityKey: AWKWARD });
}

async function putTriggers(server: TestServer, admin: Fleet): Promise<string> {
  const { triggers } = admin;
  const workloadId = (await admin.catalog.listWorkloads({ flow: Flow.JOB })).workloads[0]?.workloadId;
  await admin.catalog.updateWorkload({ workload: { workloadId, slug: "solo-revised" } });
  await triggers.putEventType({ eventType: { name: "order.paid", description: AWKWARD, samplePayload: { id: 1 } } });
  const signed = { secret: SECRET, allowedPrincipals: ["*"] };
  await triggers.createConnection({ connection: { ...signed, name: "shop", provider: Provider.STANDARD_WEBHOOKS } });
  await triggers.updateConnection({
    connection: { name: "shop", secret: "b".repeat(32), secretOverlap: { seconds: 60n } },
  });
  await triggers.updateConnection({ connection: { ...signed, name: "shop", secretOverlap: { seconds: 60n } } });
  const { connection } = await triggers.createConnection({
    connection: { ...signed, name: "hub", provider: Provider.GITHUB },
  });
  const source = { connection: "hub", eventType: "github.issues.opened", agent: "worker" };
  const inputMapping = {
    title: { source: { case: "pointer", value: "/issue/title" } },
    fixed: { source: { case: "literal", value: { kind: { case: "stringValue", value: AWKWARD } } } },
  } as const;
  await triggers.createSubscription({
    subscription: { ...source, workloadId, inputMapping, filter: { "/issue/title": "*" } },
    requestId: "titles",
  });
  await triggers.putSubscription({ subscription: { ...source, name: "named", paused: true, workloadId } });
  const revoked = await issue(server, admin, { role: Role.ADMIN });
  await revoked.triggers.createSubscription({ subscription: { ...source, requiredCapabilities: ["job:orphan"] } });
  await admin.tokens.revokeToken(revoked);
  const path = connection?.webhookPath ?? "";
  await post(server.url + path, EVENT);
  for (const { deliveryId, taskId } of (await triggers.listDeliveries({})).deliveries)
    if (!taskId) await triggers.rerunDelivery({ deliveryId });

  const timing = {
    cron: "0 9 * * MON",
    timeZone: "Etc/GMT-2",
    startTime: FAR,
    endTime: timestampFromMs(Date.UTC(2126, 0)),
  };
  const terms = {
    timeout: { seconds: 90n },
    maxAttempts: 3,
    priority: 2,
    labels: { team: AWKWARD },
    costs: { tokens: 1 },
    affinityKey: AWKWARD,
  };
  await triggers.createSchedule({ schedule: { ...timing, ...terms, workloadId, agent: "worker", allowOverlap: true } });
  const yearly = {
    cron: "0 0 1 1 *",
    requiredCapabilities: ["job:yearly"],
    input: { text: AWKWARD },
    description: AWKWARD,
  };
  const scheduleId = (await triggers.createSchedule({ schedule: yearly, requestId: "yearly" })).schedule?.scheduleId;
  for (const end of [succeed, fail]) {
    const { task } = await admin.tasks.getTask({ taskId: (await fire(server, admin, scheduleId)).taskId });
    await end(admin, { leaseId: task?.leaseId ?? "" });
  }
  // The last firing is skipped, because the task of the one before still runs.
  await fire(server, admin, scheduleId);
  await fire(server, admin, scheduleId);
  await triggers.setScheduleState({ scheduleId, paused: true });
  await triggers.putSchedule({ schedule: { cron: "@yearly", name: "named", paused: true, workloadId } });
  return path;
}

async function putApprovals(server: TestServer, admin: Fleet): Promise<string> {
  const { call, ask, approved } = await openBuilder(server, admin, "worker");
  const schedule = (name: string) => ({
    cron: "0 0 1 1 *",
    start_time: "2125-01-01T00:00:00Z",
    required_capabilities: [`job:${name}`],
  });
  const source = { connection: "shop", event_type: "order.paid" };
  await call("request_connection", { name: "wanted", provider: "GITHUB", reason: AWKWARD });
  await approved("create_schedule", schedule("approved"));
  await approved("create_subscription", { ...source, required_capabilities: ["job:order"] });
  await approved("test_subscription", source);
  const { approval_id: denied } = await ask("create_schedule", schedule("denied"));
  await admin.approvals.decideApproval({ approvalId: denied, approve: false, comment: AWKWARD });
  await ask("create_schedule", schedule("expired"));
  const other = await openBuilder(server, admin, "planner");
  const { approval_id: failed } = await other.ask("create_schedule", schedule("failed"));
  await admin.tokens.revokeToken(other.holder);
  await admin.approvals.decideApproval({ approvalId: failed, approve: true });
  return (await ask("create_schedule", schedule("pending"))).approval_id;
}

/** Puts every deadline a century ahead, so that the dump reads the same on any day; and makes four fleeting states. */
const STILL = `
  insert into last_lease_mark select namespace, min(id) from lease group by namespace on conflict do nothing;
  update lease set expire_time = expire_time + interval '100 years' where state = 'ACTIVE';
  update waiter set expire_time = expire_time + interval '100 years', start_time = start_time + interval '100 years';
  update waiter set deadlock = 'deadlock' where calls <> '[]';
  update scorecard set ejection = ejection || '{"trialTime": 4900000000000}';
  -- After one skip, a schedule's trouble would change once its task is an hour old.
  update schedule_status set skips = 2 where skips = 1;
  update charge set expire_time = expire_time + interval '100 years';
  update heartbeat set expire_time = expire_time + interval '100 years';
  update approval set expire_time = expire_time + interval '100 years', end_time = end_time + interval '100 years'
    where state in ('PENDING', 'RUNNING');
  update approval set expire_time = create_time, end_time = create_time where arguments like '%job:expired%';
  update schedule set claims = '{"iss":"https://login.test"}' where namespace_owned;
  update subscription set claims = '{"iss":"https://login.test"}' where namespace_owned;
  update approval set claims = '{"iss":"https://login.test"}' where state = 'DENIED';
  insert into replica (id, seen_time, backlog_time) values ('a replica that died', now() - interval '6 s', now() - interval '7 s');
  update lease set awaited_by = '["a replica that died"]' where route->'requirements' ? 'job:unclaimed'`;

/** The server must need tokens, and stays up: the rows of a live replica and of a waiting call go when it stops. */
export async function putEveryRow(server: TestServer): Promise<Keepsakes> {
  const admin = fleetOf(await freshNamespace(server, { token: ADMIN_TOKEN, namespace: NAMESPACE }));
  const limits = { actAs: ["user:*"], maxPriority: 5, maxLeases: 9, share: 2, expireTime: FAR, description: AWKWARD };
  const caller = await issue(server, admin, { role: Role.CALLER, principal: "app:one", requestId: "one", ...limits });
  const jwts = { issuer: "https://login.example.com", claims: { groups: "Staff" }, principal: "user:{sub}" };
  await admin.tokens.putBinding({ binding: { name: "staff", role: Role.CALLER, ...jwts, ...limits } });
  await admin.tokens.putBinding({ binding: { name: "viewers", role: Role.VIEWER, ...jwts } });
  const revoked = await issue(server, admin, { role: Role.VIEWER });
  await admin.tokens.revokeToken(revoked);
  const keepsakes = {
    tokens: { caller: caller.token, revoked: revoked.token },
    registration: await putFleet(admin),
    leaseId: await putLeases(admin, caller),
    tasks: await putTasks(admin),
    webhookPath: await putTriggers(server, admin),
    approvalId: await putApprovals(server, admin),
  };
  await putRecovery(admin);
  await putPolicy(admin, caller);
  await query(
    server.databaseUrl ?? "",
    "insert into tombstone (name, sequence, delete_time) values ('gone', 7, now())",
  );
  await query(server.databaseUrl ?? "", STILL);
  return keepsakes;
}
