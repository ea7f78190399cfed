import { create, merge } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { ApplyFleetRequestSchema, type ApplyFleetResponse, ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { connect, uniqueName } from "../support/clients.js";
import { type Fleet, fleetOf, UNROUTABLE } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

const YEARLY = "0 9 1 1 *";

function rule(name: string, effect: Effect, principal = "*") {
  return { name, effect, principals: [principal], capabilities: ["*"], groups: ["*"] };
}

/** All that differs, as `diff` would count it. */
function plan({ changes, kept }: ApplyFleetResponse): string[] {
  return [
    ...changes
      .filter(({ action }) => action !== ChangeAction.UNCHANGED)
      .map(({ action, kind, name }) => `${ChangeAction[action]} ${kind} ${name}`),
    ...kept.map(({ kind, name }) => `KEPT ${kind} ${name}`),
  ];
}

async function switches({ admin }: Fleet): Promise<string[]> {
  const { agentStates } = await admin.listAgentStates({});
  return agentStates.flatMap((state) =>
    ["disabled", "draining"].filter((which) => state[which]).map((which) => `${state.agentName} ${which}`),
  );
}

async function exported({ admin }: Fleet) {
  const file = create(ApplyFleetRequestSchema);
  const parts = [];
  for await (const part of admin.exportFleet({})) {
    parts.push(part);
    if (part.fleet) merge(ApplyFleetRequestSchema, file, part.fleet);
  }
  return { file, parts, warnings: parts.flatMap(({ warnings }) => warnings) };
}

const EVERY_KIND = {
  defaultAgent: "coder",
  ejection: false,
  agents: [
    {
      name: "coder-1",
      group: "coder",
      capacity: 3,
      acceptsTasks: true,
      capabilities: ["job:*"],
      capabilityDetails: [{ capability: "job:*", description: "Any job", inputSchema: { type: "object" } }],
    },
  ],
  rules: [rule("no-guests", Effect.DENY, "guest:*")],
  executors: [{ name: "cloud", remote: true, credentials: ["key"] }],
  quotas: [{ name: "spend", unit: "usd", limit: 2.5, defaultCost: 0, window: { seconds: 60n } }],
  preferences: [{ name: "coders", capabilities: ["job:*"], tiers: [{ targets: [{ group: "coder" }] }] }],
  workloads: [{ flow: Flow.JOB, name: "Sync", description: "Nightly" }],
  workflows: [{ name: "review", lockedAgent: "coder" }],
};

scenario.concurrent("pruning deletes only from the lists that it names, and is in the record", async ({ fleet }) => {
  await fleet.admin.applyFleet(EVERY_KIND);
  await register(fleet, "from-code", ["job:*"]);
  const apply = async (prune: string[], more = {}) =>
    plan(await fleet.admin.applyFleet({ allowAll: true, prune, ...more }));
  expect(await apply([])).toEqual([]);
  expect(await apply(["quotas"])).toEqual(["DELETED quota spend"]);
  await expectInvalid(apply(["rules", "rulez"]), "prune[1]", "agent_states");

  const lists = ["agents", "rules", "executors", "quotas", "preferences", "workloads", "workflows"];
  const gone = ["agent coder-1", "rule no-guests", "executor cloud", "preference coders", "workload job:sync"];
  const expected = [...gone, "workflow review"].map((each) => `DELETED ${each}`);
  expect(await apply(lists, { validateOnly: true })).toEqual(expected);
  expect(await apply(lists)).toEqual(expected);
  expect(await apply(lists)).toEqual([]);
  expect((await fleet.agents.listAgents({})).agents).toMatchObject([{ name: "from-code" }]);
  const { decisions } = await fleet.audit.listDecisions({});
  const recorded = decisions.flatMap(({ change }) => change ?? []);
  expect(plan({ changes: recorded, kept: [] })).toEqual(expect.arrayContaining(expected));
});

scenario.concurrent("a dry run finds a hand-made rule that allows everything, whatever its name", async ({ fleet }) => {
  await fleet.policy.putRule({ rule: rule("backdoor", Effect.ALLOW) });
  const file = { rules: [rule("staff", Effect.ALLOW, "user:*")], prune: ["rules"] };
  const diff = async (more = {}) => plan(await fleet.admin.applyFleet({ ...file, validateOnly: true, ...more }));
  expect(await diff()).toEqual(["CREATED rule staff", "DELETED rule allow-all", "DELETED rule backdoor"]);
  expect(await diff({ allowAll: true })).toEqual(["CREATED rule staff", "DELETED rule backdoor"]);
  expect(await diff({ allowAll: false })).toContain(`UPDATED namespace ${fleet.namespace}`);
  await fleet.policy.putRule({ rule: { ...rule("allow-all", Effect.ALLOW), principals: ["*", "me"] } });
  expect(await diff({ allowAll: false })).toContain("DELETED rule allow-all");

  await fleet.admin.applyFleet(file);
  await fleet.put("worker", ["job:a"]);
  expect(await fleet.lease("job:a", { principal: "contractor:eve" })).toMatchObject(UNROUTABLE);
});

scenario.concurrent("pruning revokes no live lease unless it is forced", async ({ fleet }) => {
  await fleet.put("busy", ["job:a"]);
  const lease = await fleet.grant("job:a");
  const file = { agents: [{ name: "new" }], workloads: [{ flow: Flow.JOB, name: "Sync" }], prune: ["agents"] };
  const { changes } = await fleet.admin.applyFleet({ ...file, validateOnly: true });
  expect(changes.at(-1)).toMatchObject({ name: "busy", details: ["revokes 1 live lease, which needs force"] });
  await expectFailure(fleet.admin.applyFleet(file), Code.FailedPrecondition, '"busy"', "force");
  expect((await fleet.catalog.listWorkloads({})).workloads).toEqual([]);
  expect((await fleet.getLease(lease))?.state).toBe(LeaseState.ACTIVE);
  expect(plan(await fleet.admin.applyFleet({ ...file, force: true }))).toContain("DELETED agent busy");
  expect((await fleet.getLease(lease))?.state).toBe(LeaseState.REVOKED);
});

scenario.concurrent("pruning lists the routes that are lost and the authority that is gained", async ({ fleet }) => {
  const staff = rule("staff", Effect.ALLOW, "user:*");
  const worker = { name: "worker", capabilities: ["job:a"] };
  await fleet.admin.applyFleet({
    allowAll: false,
    agents: [worker, { name: "syncer", acceptsTasks: true, capabilities: ["job:sync"] }],
    rules: [staff, rule("no-eve", Effect.DENY, "user:eve"), rule("hired", Effect.ALLOW, "contractor:*")],
    quotas: [{ name: "few", principals: ["user:*"], limit: 2 }],
    workloads: [{ flow: Flow.JOB, name: "Sync" }],
  });
  const { leaseId } = await fleet.grant("job:a", { principal: "contractor:bob" });
  const file = { agents: [worker], rules: [{ ...staff, name: "renamed" }], prune: ["agents", "rules", "quotas"] };
  const dryRun = await fleet.admin.applyFleet({ ...file, validateOnly: true });
  expect(dryRun).toMatchObject({
    lostRoutes: [{ workloadName: "Sync", temporary: false }, { route: { principal: "contractor:bob" } }],
    warnings: [expect.stringContaining("1 live lease will not be renewed, which needs force")],
  });
  const gains = dryRun.gainedAuthority.map(
    ({ kind, name, change, principals }) => `${kind} ${name} ${change} ${principals}`,
  );
  expect(gains.sort()).toEqual(["quota few no longer limits user:*", "rule no-eve no longer denies user:eve"]);
  expect((await fleet.audit.previewChange({ fleet: file })).warnings).toEqual(dryRun.warnings);
  await expectFailure(fleet.admin.applyFleet(file), Code.FailedPrecondition, leaseId, "contractor:bob", "force");
  expect(await fleet.admin.applyFleet({ ...file, force: true })).toEqual({
    ...dryRun,
    warnings: [expect.stringContaining(`will not be renewed: ${leaseId}`)],
  });
});

scenario.concurrent("pruning sees what was added by hand to a field that an entry leaves out", async ({ fleet }) => {
  const [agent, workload] = [
    { name: "a", capabilities: ["job:a"] },
    { flow: Flow.JOB, name: "A" },
  ];
  await fleet.admin.applyFleet({
    agents: [{ ...agent, capabilityDetails: [{ capability: "job:a", description: "By hand" }] }],
    workloads: [{ ...workload, description: "By hand" }],
  });
  const file = { agents: [agent], workloads: [workload] };
  const pruning = { ...file, prune: ["agents", "workloads"] };
  expect(plan(await fleet.admin.applyFleet(file))).toEqual([]);
  expect(plan(await fleet.admin.applyFleet(pruning))).toEqual(["UPDATED agent a", "UPDATED workload job:a"]);
  expect(plan(await fleet.admin.applyFleet(pruning))).toEqual([]);
  await fleet.agents.deleteAgent({ agentName: "a" });
  await fleet.admin.applyFleet({ agents: [{ ...agent, group: "trusted" }] });
  await expectFailure(fleet.admin.applyFleet(pruning), Code.FailedPrecondition, '"trusted"');
});

scenario.concurrent("a workload goes after the schedules that use it, or not at all", async ({ fleet }) => {
  const job = (name: string) => ({ flow: Flow.JOB, name });
  const nightly = (workload: string) => ({ name: "nightly", cron: YEARLY, workload });
  const agents = [{ name: "worker", acceptsTasks: true, capabilities: ["job:*"] }];
  await fleet.admin.applyFleet({ agents, workloads: [job("Old")], schedules: [nightly("job:old")] });
  await expectFailure(fleet.admin.applyFleet({ prune: ["workloads"] }), Code.FailedPrecondition, "job:old", "nightly");
  const prune = ["workloads", "schedules"];
  const moved = await fleet.admin.applyFleet({ workloads: [job("New")], schedules: [nightly("job:new")], prune });
  expect(plan(moved)).toEqual(["CREATED workload job:new", "UPDATED schedule nightly", "DELETED workload job:old"]);
  expect(plan(await fleet.admin.applyFleet({ prune }))).toEqual([
    "DELETED workload job:new",
    "DELETED schedule nightly",
  ]);
});

scenario.concurrent(
  "a slug that was changed by hand is a difference, although the file states none",
  async ({ fleet }) => {
    const workloads = [
      { flow: Flow.JOB, name: "Sync" },
      { flow: Flow.JOB, name: "Sync" },
    ];
    const file = { workloads, prune: ["workloads"] };
    await fleet.admin.applyFleet(file);
    const { workloadId } = (await fleet.catalog.listWorkloads({})).workloads[0];
    await fleet.catalog.updateWorkload({ workload: { workloadId, slug: "by-hand" } });
    expect(plan(await fleet.admin.applyFleet({ workloads }))).toEqual([]);
    expect((await fleet.audit.previewChange({ fleet: file })).changes).toMatchObject([
      { action: ChangeAction.UPDATED, details: ['slug: "by-hand" -> "sync"'] },
      { action: ChangeAction.UNCHANGED, name: "job:sync-2" },
    ]);
    expect(plan(await fleet.admin.applyFleet(file))).toEqual(["UPDATED workload job:sync"]);
    expect(plan(await fleet.admin.applyFleet(file))).toEqual([]);
  },
);

scenario.concurrent("what is pruned frees its name and its slug for the same commit", async ({ fleet }) => {
  await fleet.admin.applyFleet({
    agents: [{ name: "a", group: "pool" }],
    workloads: [{ flow: Flow.JOB, name: "Sync it" }],
  });
  const file = { agents: [{ name: "a-1", group: "a" }], workloads: [{ flow: Flow.JOB, name: "Sync it!" }] };
  expect(plan(await fleet.admin.applyFleet({ ...file, prune: ["agents", "workloads"] }))).toEqual([
    "CREATED agent a-1",
    "UPDATED workload job:sync-it",
    "DELETED agent a",
  ]);
});

scenario.concurrent(
  "pruning lifts the switches that a file set, and only shows those set by hand",
  async ({ fleet }) => {
    const agents = [{ name: "a" }, { name: "b" }, { name: "c-1", group: "c" }];
    const apply = async (agentStates: object[], prune = ["agents"]) =>
      plan(await fleet.admin.applyFleet({ agents, agentStates, prune }));
    await apply(agents.map(({ name }) => ({ agentName: name, draining: true })));
    await fleet.agents.setAgentState({ agentName: "a", disabled: true });
    await fleet.agents.setAgentState({ agentName: "b", draining: true });
    expect(await apply([], ["rules"])).toEqual(["DELETED rule allow-all"]);
    expect(await apply([])).toEqual(["UPDATED state a", "UPDATED state c-1", "KEPT state a", "KEPT state b"]);
    expect(await switches(fleet)).toEqual(["a disabled", "b draining"]);

    // A file that agrees does not take the switch over, and one that disagrees does not lift it.
    const drained = { agentName: "b", draining: true };
    expect(await apply([{ agentName: "a", disabled: true }, drained])).toEqual([]);
    expect(await apply([{ agentName: "a", disabled: false }, drained])).toEqual(["KEPT state a"]);
    expect(await apply([], ["agent_states"])).toEqual(["KEPT state a", "KEPT state b"]);

    const { warnings } = await fleet.admin.applyFleet({ agentStates: [{ agentName: "a", disabled: false }] });
    expect(warnings).toEqual([expect.stringContaining("set by hand")]);
    expect(await switches(fleet)).toEqual(["b draining"]);
  },
);

scenario.concurrent(
  "a file of agents leaves the switches that another file set on agents from code",
  async ({ fleet }) => {
    await register(fleet, "from-code", ["job:a"]);
    await fleet.admin.applyFleet({ agentStates: [{ agentName: "from-code", disabled: true }] });
    expect(plan(await fleet.admin.applyFleet({ prune: ["agents"] }))).toEqual([]);
    expect(plan(await fleet.admin.applyFleet({ prune: ["agent_states"] }))).toEqual(["UPDATED state from-code"]);
  },
);

scenario.concurrent.for([
  { what: "an agent", group: "", kept: ["DELETED agent bad", "KEPT state bad"] },
  { what: "an instance", group: "pool", kept: ["KEPT state bad", "KEPT agent bad"] },
])("$what that was disabled by hand stays so when it is added again or renamed", async ({ group, kept }, { fleet }) => {
  const bad = { name: "bad", group, endpoint: "https://bad.example", capabilities: ["job:a"] };
  const apply = (...agents: object[]) => fleet.admin.applyFleet({ agents, prune: ["agents"] });
  await apply(bad);
  await fleet.agents.setAgentState({ agentName: "bad", disabled: true });
  expect(plan(await apply())).toEqual(kept);
  await apply(bad);
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
  const renamed = { ...bad, name: "renamed" };
  expect((await apply(renamed)).warnings).toEqual([expect.stringContaining("starts disabled")]);
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
  await apply({ ...bad, name: "other", endpoint: "https://good.example" });
  expect((await fleet.grant("job:a")).selectedAgent).toBe("other");
});

scenario.concurrent("an instance that was drained by hand is pruned, and its successor works", async ({ fleet }) => {
  await fleet.put("old", ["job:a"], { group: "pool" });
  await fleet.agents.setAgentState({ agentName: "old", draining: true });
  const agents = [{ name: "new", group: "pool", capabilities: ["job:a"] }];
  expect(plan(await fleet.admin.applyFleet({ agents, prune: ["agents"] }))).toEqual([
    "CREATED agent new",
    "DELETED agent old",
  ]);
  expect((await fleet.grant("job:a")).selectedAgent).toBe("new");
});

scenario.concurrent(
  "an export changes nothing where it was made, and makes a copy elsewhere",
  async ({ fleet, server }) => {
    await fleet.admin.applyFleet(EVERY_KIND);
    await register(fleet, "bot-1", ["job:a"], { group: "bots" });
    await fleet.put("gone", []);
    for (const agentName of ["coder-1", "bots", "bot-1", "gone"])
      await fleet.agents.setAgentState({ agentName, disabled: true });
    await fleet.agents.deleteAgent({ agentName: "gone" });
    const { file, parts, warnings } = await exported(fleet);
    expect(file).toMatchObject({ ...EVERY_KIND, namespace: fleet.namespace, allowAll: true });
    expect(warnings).toEqual(["agents that register from code are left out: bot-1"]);
    expect(parts[0].cursor).not.toBe("");
    expect(plan(await fleet.admin.applyFleet({ ...file, validateOnly: true }))).toEqual([]);

    const copy = fleetOf(connect(server, { namespace: uniqueName() }));
    const copied = await copy.admin.applyFleet({ ...file, namespace: "", createNamespace: true });
    expect(copied.warnings).toContainEqual(expect.stringMatching(/bot-1.*skipped/));
    await register(copy, "bot-1", ["job:a"], { group: "bots" });
    expect(await switches(copy)).toEqual(["bots disabled", "coder-1 disabled", "gone disabled"]);

    await fleet.policy.putQuota({ quota: { name: "added", limit: 1 } });
    expect(plan(await fleet.admin.applyFleet(file))).toEqual(["DELETED quota added"]);
    await expectFailure(exported(fleetOf(connect(server, { namespace: uniqueName() }))), Code.NotFound);
  },
);

scenario("an export holds all of a commit or none of it", async ({ fleet }) => {
  const put = (name: string) =>
    fleet.admin.applyFleet({ agents: [{ name }], workflows: [{ name }], prune: ["agents", "workflows"] });
  for (const name of numbered("v", 5)) {
    const [{ file }] = await Promise.all([exported(fleet), put(name)]);
    expect(file.workflows.map(({ name }) => name)).toEqual(file.agents.map(({ name }) => name));
  }
});

scenario("a fleet of several parts is exported and pruned whole", async ({ fleet }) => {
  const description = "x".repeat(500);
  const agents = numbered("a", 600).map((name) => ({ name, description }));
  const workloads = numbered("w", 600).map((name) => ({ flow: Flow.JOB, name }));
  await fleet.admin.applyFleet({ agents, workloads });
  const { file, parts } = await exported(fleet);
  expect(parts.filter((part) => part.fleet?.agents.length).length).toBeGreaterThan(1);
  expect([file.agents.length, file.workloads.length]).toEqual([600, 600]);
  expect(plan(await fleet.admin.applyFleet({ prune: ["agents", "workloads"] }))).toHaveLength(1_200);
  expect((await exported(fleet)).file).toMatchObject({ agents: [], workloads: [] });
});
