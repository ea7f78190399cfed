import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Routability } from "../../src/gen/caproute/v1/audit_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { pagesOf } from "../support/fleet.js";
import { cancel, dispatch, fail, getTask, putWorker } from "../support/tasks.js";
import { expectFailure, numbered, scenario } from "./scenario.js";

const { ROUTABLE, UNAVAILABLE, UNROUTABLE } = Routability;
const HOUR = { seconds: 3_600n };
const YEARLY = "0 0 1 1 *";

const trying = (fleet, name, value, rest = {}) =>
  fleet.audit.previewChange({ writes: [{ call: { case: name, value } }], ...rest });
const queuedIn = ({ lostRoutes }) =>
  Object.fromEntries(lostRoutes.map(({ work }) => [work.route.requiredCapabilities[0], work.waiterCount]));
const rule = (name, effect, principals, capabilities = ["*"]) => ({
  name,
  effect,
  principals,
  capabilities,
  groups: ["*"],
});

scenario("a preview lists every kind of work that waits, and its digest follows the losses", async ({ fleet }) => {
  await putWorker(fleet);
  const again = { requiredCapabilities: ["job:again"], maxAttempts: 2, initialBackoff: HOUR, maxBackoff: HOUR };
  await fail(fleet, await dispatch(fleet, again));
  const held = await fleet.grant("job:held");
  const task = await dispatch(fleet, { requiredCapabilities: ["job:task"], maxWait: HOUR });
  const startTime = { seconds: BigInt(Math.floor(Date.now() / 1_000)) + HOUR.seconds };
  await dispatch(fleet, { requiredCapabilities: ["job:later"], startTime });
  const call = fleet.lease("job:call", { maxWait: { seconds: 30n } });
  const disable = () => trying(fleet, "setAgentState", { agentName: "w", disabled: true });
  const all = { "job:again": 1, "job:task": 1, "job:later": 1, "job:call": 1, "job:held": 0 };
  await expect.poll(async () => queuedIn(await disable())).toEqual(all);

  const plan = await disable();
  expect(plan.totals).toMatchObject({ lostRouteCount: 5, strandedWaiterCount: 4, revokedLeaseCount: 0 });
  expect(plan.lostRoutes[1]).toMatchObject({ work: { taskIds: [task.taskId] }, before: ROUTABLE, after: UNROUTABLE });
  const drained = await trying(fleet, "setAgentState", { agentName: "w", draining: true });
  expect(drained.lostRoutes.map(({ after }) => after)).toEqual(Array(5).fill(UNAVAILABLE));
  const pages = await pagesOf((pageToken) =>
    fleet.audit.previewChange({ deleteAgents: ["w"], pageSize: 2, pageToken }),
  );
  expect(pages.map(({ lostRoutes, totals }) => [lostRoutes.length, totals.lostRouteCount])).toEqual([
    [2, 5],
    [2, 5],
    [1, 5],
  ]);
  const pruned = await fleet.audit.previewChange({ fleet: { prune: ["agents"] } });
  expect(queuedIn(pruned)).toEqual(all);
  expect(pruned.revokedLeases).toMatchObject([{ leaseId: held.leaseId, atRenewal: false }]);

  const second = await dispatch(fleet, { requiredCapabilities: ["job:task"], maxWait: HOUR });
  expect(await disable()).toMatchObject({ digest: plan.digest, totals: { strandedWaiterCount: 5 } });
  for (const each of [task, second]) await cancel(fleet, each);
  expect((await disable()).digest).not.toBe(plan.digest);
  await fleet.release(held);
  expect((await call).selectedAgent).toBe("w");
});

scenario("a deleted agent's tasks are listed as ended or as stranded, and go on meanwhile", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 2 });
  const [last, retried] = [await dispatch(fleet, { maxAttempts: 1 }), await dispatch(fleet, { maxAttempts: 2 })];
  await expectFailure(trying(fleet, "deleteAgent", { agentName: "w" }), Code.FailedPrecondition);
  expect(await trying(fleet, "deleteAgent", { agentName: "w", force: true })).toMatchObject({
    revokedLeases: [{ taskId: last.taskId }, { taskId: retried.taskId }],
    endedTasks: [{ taskId: last.taskId, state: TaskState.FAILED }],
    lostRoutes: [{ work: { taskIds: [retried.taskId] }, before: ROUTABLE, after: UNROUTABLE }],
  });
  for (const task of [last, retried]) expect((await getTask(fleet, task)).state).toBe(TaskState.RUNNING);
});

scenario("a rule's preview names the leases that renewal then revokes", async ({ fleet }) => {
  await fleet.put("a", ["job:a"], { capacity: 2 });
  await fleet.put("b", ["job:b"]);
  const parent = await fleet.grant("job:a", { principal: "ana" });
  const child = await fleet.grant("job:b", { parentLeaseId: parent.leaseId });
  await fleet.grant("job:a", { principal: "bo" });
  const put = { rule: rule("no-ana", Effect.DENY, ["ana"], ["job:a"]) };
  const { revokedLeases, gainedAuthority } = await trying(fleet, "putRule", put);
  expect(revokedLeases).toMatchObject([parent, child].map(({ leaseId }) => ({ leaseId, atRenewal: true })));
  expect(gainedAuthority).toEqual([]);
  await fleet.policy.putRule(put);
  expect((await trying(fleet, "putRule", { rule: rule("x", Effect.DENY, ["x"]) })).revokedLeases).toEqual([]);
  await expectFailure(fleet.routing.renew({ leaseId: parent.leaseId }), Code.PermissionDenied);
  expect((await fleet.getLease(child))?.state).toBe(LeaseState.REVOKED);
});

scenario("a preview says which authority is gained, and nothing for a rename", async ({ fleet }) => {
  const [team, fence] = [rule("team", Effect.ALLOW, ["user:*"]), rule("fence", Effect.DENY, ["user:a", "user:b"])];
  const quota = { name: "q", limit: 5 };
  const rules = [team, fence, rule("idle", Effect.DENY, ["bot:*"])];
  await fleet.admin.applyFleet({ allowAll: false, rules, quotas: [quota] });
  const gained = async (change) =>
    (await fleet.audit.previewChange(change)).gainedAuthority.map((g) => `${g.name} ${g.change} ${g.principals}`);
  const putting = (...rules) => gained({ fleet: { rules } });
  expect(await putting({ ...team, principals: ["user:*", "ci"] })).toEqual(["team allows ci"]);
  expect(await putting({ ...fence, principals: ["user:a"] })).toEqual(["fence no longer denies user:b"]);
  expect(await putting({ ...fence, effect: Effect.ALLOW })).toEqual(["fence no longer denies user:a,user:b"]);
  expect(await putting({ ...team, principals: ["user:c"] }, rule("void", Effect.ALLOW, ["bot:1"]))).toEqual([]);
  expect(await gained({ deleteRules: ["fence", "idle"] })).toEqual(["fence no longer denies user:a,user:b"]);
  expect(await gained({ fleet: { allowAll: true } })).toEqual(["allow-all allows *"]);
  expect(await gained({ fleet: { quotas: [{ ...quota, limit: 6 }] } })).toEqual(["q limits less *"]);
  expect(await gained({ deleteQuotas: ["q"] })).toEqual(["q no longer limits *"]);
  const renamed = (entry) => ({ ...entry, name: `${entry.name}-2` });
  const file = { prune: ["rules", "quotas"], rules: rules.map(renamed), quotas: [renamed(quota)] };
  expect(await gained({ fleet: file })).toEqual([]);
});

scenario("a preview follows a trigger to its workload, workflow, executor and connection", async ({ fleet }) => {
  await fleet.admin.applyFleet({
    agents: [
      { name: "w", capabilities: ["job:a", "report:sales"], acceptsTasks: true, credentials: ["gh"] },
      { name: "other" },
    ],
    executors: [{ name: "cloud", remote: true, credentials: ["gh"] }],
    workflows: [{ name: "flow" }],
  });
  const { workloadId } = (await fleet.catalog.createWorkload({ workload: { flow: Flow.REPORT, name: "Sales" } }))
    .workload;
  const connection = { name: "hub", provider: Provider.GITHUB, secret: "s".repeat(32), allowedPrincipals: ["ci"] };
  await fleet.triggers.createConnection({ connection });
  const job = { cron: YEARLY, requiredCapabilities: ["job:a"] };
  const schedules = [
    { ...job, name: "on-cloud", executor: "cloud" },
    { ...job, name: "in-flow", workflow: "flow" },
    { cron: YEARLY, name: "sales", workloadId },
    { ...job, name: "asleep", requiredCapabilities: ["job:none"], paused: true },
  ];
  for (const schedule of schedules) await fleet.triggers.putSchedule({ schedule });
  const subscription = { name: "push", connection: "hub", eventType: "github.push", principal: "ci" };
  await fleet.triggers.putSubscription({ subscription: { ...subscription, requiredCapabilities: ["job:a"] } });
  const recorded = (await fleet.audit.listDecisions({})).decisions;
  const lost = async (name, value) =>
    (await trying(fleet, name, value)).lostRoutes.map(
      ({ work, routingReason }) => `${work.triggerName || work.workloadName}: ${routingReason}`,
    );
  const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  expect(await lost("putExecutor", { executor: { name: "cloud", remote: true } })).toEqual(saying(/^on-cloud.*creden/));
  expect(await lost("deleteExecutor", { executorName: "cloud" })).toEqual(saying(/^on-cloud.*does not exist/));
  expect(await lost("putWorkflow", { workflow: { name: "flow", lockedAgent: "other" } })).toEqual(saying(/^in-flow/));
  expect(await lost("deleteWorkflow", { workflowName: "flow" })).toEqual(saying(/^in-flow.*does not exist/));
  expect(await lost("updateWorkload", { workload: { workloadId, slug: "x" } })).toEqual(saying(/^Sales/, /^sales/));
  expect(await lost("updateConnection", { connection: { name: "hub" }, clearAllowedPrincipals: true })).toEqual(
    saying(/^push.*no longer allowed/),
  );
  expect(await lost("putSchedule", { schedule: { ...schedules[0], agent: "other" } })).toEqual(saying(/^on-cloud/));
  await expectFailure(trying(fleet, "deleteWorkload", { workloadId }), Code.FailedPrecondition);
  expect(await trying(fleet, "deleteSchedule", { scheduleId: "sales" })).toMatchObject({
    changes: [{ kind: "schedule", name: "sales", action: ChangeAction.DELETED }],
    lostRoutes: [],
  });
  expect((await trying(fleet, "setScheduleState", { scheduleId: "asleep", paused: false })).warnings).toEqual(
    saying(/asleep would fire, but no agent/),
  );
  expect((await fleet.audit.listDecisions({})).decisions).toEqual(recorded);
  expect((await fleet.triggers.listSchedules({})).schedules).toHaveLength(4);
});

scenario("a previewed write is checked as the write is", async ({ fleet }) => {
  const put = { rule: rule("allow-all", Effect.ALLOW, ["a"]) };
  await expectFailure(trying(fleet, "putRule", { ...put, createOnly: true }), Code.AlreadyExists);
  await expectFailure(trying(fleet, "putRule", { rule: { ...put.rule, etag: "stale" } }), Code.Aborted);
  await expectFailure(trying(fleet, "putRule", { ...put, namespace: "elsewhere" }), Code.InvalidArgument);
  for (const writes of [[{}], Array(101).fill({ call: { case: "putRule", value: put } })])
    await expectFailure(fleet.audit.previewChange({ writes }), Code.InvalidArgument);
  expect(await trying(fleet, "putNamespace", { defaultAgent: "nobody" })).toMatchObject({
    changes: [{ kind: "namespace" }, { kind: "rule", action: ChangeAction.DELETED }],
    warnings: [expect.stringContaining("does not exist yet")],
  });
});

scenario("the totals are whole when a large group strands many kinds of work", async ({ fleet }) => {
  const agents = numbered("w", 500).map((name) => ({
    name,
    group: "pool",
    capabilities: ["job:*"],
    acceptsTasks: true,
  }));
  await fleet.admin.applyFleet({ agents, workloads: numbered("j", 500).map((name) => ({ flow: Flow.JOB, name })) });
  const plan = await trying(fleet, "setAgentState", { agentName: "pool", disabled: true }, { pageSize: 1 });
  expect(plan).toMatchObject({ truncated: false, totals: { lostRouteCount: 500 } });
});

scenario("a preview tries 5,000 kinds of queued work, and says when there are more", async ({ fleet }) => {
  await putWorker(fleet);
  const queue = (names: string[]) =>
    fleet.tasks.batchDispatch({
      requests: names.map((name) => ({
        requiredCapabilities: [name],
        startTime: { seconds: BigInt(Math.floor(Date.now() / 1_000) + 3_600) },
      })),
    });
  const disabling = () => trying(fleet, "setAgentState", { agentName: "w", disabled: true }, { pageSize: 1 });
  for (const prefix of "abcde") await queue(numbered(`job:${prefix}`, 1_000));
  expect(await disabling()).toMatchObject({ truncated: false, totals: { strandedWaiterCount: 5_000 } });
  await queue(["job:one-more"]);
  expect(await disabling()).toMatchObject({ truncated: true, totals: { strandedWaiterCount: 5_000 } });
});
