import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Routability } from "../../src/gen/caproute/v1/audit_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { uniqueName } from "../support/clients.js";
import { fleetOf, pagesOf } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { freshSource } from "../support/webhooks.js";
import { expectFailure, numbered, scenario } from "./scenario.js";

const { ROUTABLE, UNAVAILABLE, UNROUTABLE } = Routability;
const asking = (requirement: string): object => ({ route: { requiredCapabilities: [requirement] } });

scenario("the preview predicts a loss, and drift then names the change and who made it", async ({ fleet }) => {
  await fleet.put("coder", ["tool:git/*", "job:build"], { capacity: 2 });
  await fleet.grant("tool:git/push");
  await fleet.grant("job:build");
  await fleet.lease("job:test");
  await fleet.lease("job:never");
  const file = { agents: [{ name: "coder", capabilities: ["job:build", "job:test"], capacity: 2 }] };
  const plan = await fleet.audit.previewChange({ fleet: file });
  expect(plan).toMatchObject({
    lostRoutes: [{ work: asking("tool:git/push"), before: ROUTABLE, after: UNROUTABLE }],
    gainedRoutes: [{ work: asking("job:test"), before: UNROUTABLE, after: ROUTABLE }],
    truncated: false,
  });
  expect((await fleet.audit.getDrift({})).brokenRoutes).toEqual([]);

  expect((await fleet.admin.applyFleet(file)).changes).toEqual(plan.changes);
  expect((await fleet.lease("tool:git/push")).routingReason).toBe(plan.lostRoutes[0]?.routingReason);
  await fleet.put("coder", ["job:build", "job:test"], { capacity: 3 });
  await fleet.admin.applyFleet({ agents: numbered("bystander-", 600).map((name) => ({ name })) });
  const change = { kind: "agent", name: "coder", details: ["capabilities: +job:test -tool:git/*"] };
  expect((await fleet.audit.getDrift({})).brokenRoutes).toMatchObject([
    { work: asking("tool:git/push"), routability: UNROUTABLE, cause: { actor: "anonymous", change } },
  ]);
  await fleet.put("spare", ["tool:*"]);
  expect((await fleet.audit.getDrift({})).brokenRoutes).toEqual([]);
});

scenario("each route is blamed on the change that took its last agent", async ({ fleet }) => {
  const holders = { a1: "job:a", a2: "job:a", b: "job:b", c: "job:c" };
  for (const [name, pattern] of Object.entries(holders)) await fleet.put(name, [pattern]);
  for (const work of ["job:a", "job:b", "job:c"]) await fleet.release(await fleet.grant(work));
  await fleet.agents.deleteAgent({ agentName: "a1" });
  await fleet.agents.deleteAgent({ agentName: "a2" });
  await fleet.agents.setAgentState({ agentName: "b", draining: true });
  await fleet.policy.putRule({
    rule: { name: "no-c", effect: Effect.DENY, principals: ["*"], capabilities: ["job:c"], groups: ["*"] },
  });
  const { brokenRoutes } = await fleet.audit.getDrift({});
  const blamed = brokenRoutes.map(({ work, routability, cause }) => [
    work?.route?.requiredCapabilities[0],
    routability,
    `${cause?.change?.kind} ${cause?.change?.name}`,
  ]);
  expect(blamed.sort()).toEqual([
    ["job:a", UNROUTABLE, "agent a2"],
    ["job:b", UNAVAILABLE, "state b"],
    ["job:c", UNROUTABLE, "rule no-c"],
  ]);
  const pages = await pagesOf((pageToken) => fleet.audit.getDrift({ pageSize: 2, pageToken }));
  expect(pages.map((page) => page.brokenRoutes.length)).toEqual([2, 1]);
  expect(pages.flatMap((page) => page.brokenRoutes)).toEqual((await fleet.audit.getDrift({})).brokenRoutes);
  expect((await fleet.explain("job:a")).candidates.map(({ agent }) => agent).sort()).toEqual(["b", "c"]);
  const { gainedRoutes } = await fleet.audit.previewChange({ deleteRules: ["no-c"] });
  expect(gainedRoutes).toMatchObject([{ work: asking("job:c") }]);
});

scenario("a previewed deletion revokes no lease, and a previewed namespace is not made", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const lease = await fleet.grant("job:a");
  expect(await fleet.audit.previewChange({ deleteAgents: ["solo"] })).toMatchObject({
    changes: [{ name: "solo", action: ChangeAction.DELETED, details: [expect.stringContaining("1 live lease")] }],
    lostRoutes: [{ before: ROUTABLE, after: UNROUTABLE }],
  });
  await expectFailure(fleet.audit.previewChange({ deleteAgents: ["solo"], deleteRules: ["none"] }), Code.NotFound);
  expect((await fleet.getLease(lease))?.state).toBe(LeaseState.ACTIVE);
  expect((await fleet.lease("job:a")).routingReason).toContain("at capacity");

  const namespace = uniqueName();
  const { changes } = await fleet.audit.previewChange({ namespace, fleet: { createNamespace: true } });
  expect(changes).toMatchObject([{ kind: "namespace", action: ChangeAction.CREATED }]);
  await expectFailure(fleet.admin.getNamespace({ namespace }), Code.NotFound);
});

scenario("a pattern that matches recent work is not unused, even if it is shadowed or new", async ({ fleet }) => {
  await fleet.put("a", ["job:*", "job:x", "tool:idle"]);
  await fleet.grant("job:x");
  await fleet.put("b", ["job:x*", "tool:idle", ...numbered("tool:z", 9)]);
  expect(await fleet.audit.getDrift({ pageSize: 2 })).toMatchObject({
    unusedPatterns: [
      { pattern: "tool:idle", groups: ["a", "b"] },
      { pattern: "tool:z0000", groups: ["b"] },
    ],
    truncated: false,
    nextPageToken: expect.stringMatching(/./),
  });
});

scenario("a preview's lost routes come in pages", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"], { capacity: 3 });
  for (const requirement of ["job:a", "job:b", "job:c"]) await fleet.grant(requirement);
  const change = { deleteAgents: ["solo"] };
  const pages = await pagesOf((pageToken) => fleet.audit.previewChange({ ...change, pageSize: 2, pageToken }));
  expect(pages.map((page) => page.lostRoutes.length)).toEqual([2, 1]);
  expect(pages.flatMap((page) => page.lostRoutes)).toEqual((await fleet.audit.previewChange(change)).lostRoutes);
});

scenario("a down capability is dated by the heartbeat that began this outage", async ({ fleet }) => {
  const registration = await register(fleet, "coder", ["tool:*"]);
  await fleet.grant("tool:b");
  const reports = [["tool:a"], [], ["tool:b"], ["tool:a", "tool:b"]];
  for (const downCapabilities of reports) await fleet.agents.heartbeat({ ...registration, downCapabilities });
  const [second, first] = (await fleet.audit.listDecisions({ agent: "coder" })).decisions;
  const { downCapabilities, brokenRoutes } = await fleet.audit.getDrift({});
  expect(Object.fromEntries(downCapabilities.map(({ capability, startTime }) => [capability, startTime]))).toEqual({
    "tool:a": second?.createTime,
    "tool:b": first?.createTime,
  });
  expect(brokenRoutes).toMatchObject([{ routability: UNAVAILABLE, cause: { decisionId: first?.decisionId } }]);
});

const TASKS = { acceptsTasks: true };
const reportsNamed = (...names: string[]) => names.map((name) => ({ flow: Flow.REPORT, name }));

scenario("a workload that never ran is blamed on the change that took its route, page by page", async ({ fleet }) => {
  await fleet.put("a", ["report:sales", "job:x"], TASKS);
  await fleet.put("b", ["report:s*k"], TASKS);
  await fleet.admin.applyFleet({ workloads: reportsNamed("Never", "Sales", "Stock") });
  await fleet.grant("job:x");
  await fleet.put("a", [], TASKS);
  await fleet.agents.setAgentState({ agentName: "b", draining: true });
  const { brokenRoutes, truncated } = await fleet.audit.getDrift({});
  expect(truncated).toBe(false);
  expect(brokenRoutes).toMatchObject([
    { work: asking("job:x"), cause: { change: { name: "a" } } },
    {
      work: { workloadName: "Sales" },
      routability: UNROUTABLE,
      routingReason: expect.stringContaining("report:sales"),
      cause: { change: { name: "a", details: ["capabilities: -job:x -report:sales"] } },
    },
    { work: { workloadName: "Stock" }, routability: UNAVAILABLE, cause: { change: { name: "b" } } },
  ]);
  for (const pageSize of [1, 2]) {
    const pages = await pagesOf((pageToken) => fleet.audit.getDrift({ pageSize, pageToken }));
    expect(pages.flatMap((page) => page.brokenRoutes)).toEqual(brokenRoutes);
  }
});

scenario("a workload that never had a route of its own is only thin", async ({ fleet }) => {
  await fleet.put("a", ["report:before", "report:with"], TASKS);
  await fleet.put("a", ["report:with"], TASKS);
  await fleet.admin.applyFleet({ workloads: reportsNamed("Before", "Within") });
  await fleet.admin.applyFleet({ agents: [{ name: "a", ...TASKS }], workloads: reportsNamed("With") });
  await fleet.admin.applyFleet({
    agents: [{ name: "b", capabilities: ["report:within"], ...TASKS }],
    rules: [{ name: "no", effect: Effect.DENY, principals: ["*"], capabilities: ["*"], groups: ["b"] }],
  });
  const { brokenRoutes, thinWorkloads, truncated } = await fleet.audit.getDrift({});
  expect({ brokenRoutes, truncated }).toEqual({ brokenRoutes: [], truncated: false });
  expect(thinWorkloads.map(({ work }) => work?.workloadName)).toEqual(["Before", "With", "Within"]);
});

scenario("a new slug is blamed only on changes that came after it", async ({ fleet }) => {
  await fleet.put("a", ["report:early", "report:late"], TASKS);
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.REPORT, name: "Sales" } });
  const workloadId = workload?.workloadId;
  await fleet.triggers.createSchedule({ schedule: { cron: "0 0 29 2 *", workloadId } });
  await fleet.put("a", ["report:late"], TASKS);
  await fleet.catalog.updateWorkload({ workload: { workloadId, slug: "early" } });
  await fleet.admin.applyFleet({ workloads: [{ flow: Flow.REPORT, name: "Renamed", slug: "early" }] });
  expect((await fleet.audit.getDrift({})).brokenRoutes).toEqual([]);

  await fleet.catalog.updateWorkload({ workload: { workloadId, slug: "late" } });
  await fleet.put("a", [], TASKS);
  await fleet.catalog.updateWorkload({ workload: { workloadId, name: "Sales" } });
  const blamed = { cause: { change: { details: ["capabilities: -report:late"] } } };
  expect((await fleet.audit.getDrift({})).brokenRoutes).toMatchObject([blamed, blamed]);
});

scenario("a trigger that has not fired is work, unless it is paused", async ({ server }) => {
  const source = await freshSource(server);
  const fleet = fleetOf(source);
  await fleet.put("solo", ["action:go", "action:paused", "report:sales"], TASKS);
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.REPORT, name: "Sales" } });
  const leapDay = { cron: "0 0 29 2 *" };
  const paused = { requiredCapabilities: ["action:paused"], paused: true };
  const { schedule } = await fleet.triggers.createSchedule({
    schedule: { ...leapDay, requiredCapabilities: ["action:go"] },
  });
  const pinned = { principal: "team:a", agent: "solo" };
  const triggerId = await source.subscribe({ requiredCapabilities: [], workloadId: workload?.workloadId, ...pinned });
  await fleet.triggers.createSchedule({ schedule: { ...leapDay, ...paused } });
  await source.subscribe(paused);
  const { unusedPatterns } = await fleet.audit.getDrift({});
  expect(unusedPatterns.map(({ pattern }) => pattern)).toEqual(["action:paused", "job:*"]);

  const lost = [
    { work: { workloadName: "Sales", triggerId: "" } },
    { work: { triggerId: schedule?.scheduleId, ...asking("action:go") } },
    { work: { triggerId, route: { requiredCapabilities: ["report:sales"], ...pinned } } },
  ];
  expect((await fleet.audit.previewChange({ deleteAgents: ["solo"] })).lostRoutes).toMatchObject(lost);
  await fleet.agents.deleteAgent({ agentName: "solo" });
  expect((await fleet.audit.getDrift({})).brokenRoutes).toMatchObject(lost);
});
