import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { type ApplyFleetResponse, ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { connect, uniqueName } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type AgentFields, fleetOf } from "../support/fleet.js";
import { expectFailure, scenario } from "./scenario.js";

function agentChanges({ changes }: ApplyFleetResponse): string[] {
  return changes.filter(({ kind }) => kind === "agent").map(({ name, action }) => `${name} ${ChangeAction[action]}`);
}

scenario("a fleet reports each change, leaves the rest alone, and is safe to repeat", async ({ fleet }) => {
  for (const name of ["changed", "same", "unmentioned"]) await fleet.put(name, ["job:old"]);
  const agents = [
    { name: "changed", capabilities: ["job:new"], capacity: 4 },
    { name: "new", capabilities: ["flowless"] },
    { name: "Same", capabilities: ["JOB:old"] },
  ];
  const applied = await fleet.admin.applyFleet({ agents });
  expect(agentChanges(applied)).toEqual(["changed UPDATED", "new CREATED", "same UNCHANGED"]);
  const details = applied.changes.find(({ name }) => name === "changed")?.details;
  expect(details?.toSorted()).toEqual(["capabilities: +job:new -job:old", "capacity: 1 -> 4"]);
  expect(applied.warnings.join()).toContain("flowless");
  expect((await fleet.admin.getNamespace({})).namespace).toMatchObject({ agentCount: 4, allowAll: true });
  const { changes } = await fleet.admin.applyFleet({ agents });
  expect(changes.filter(({ action }) => action !== ChangeAction.UNCHANGED)).toEqual([]);
});

const SPOILERS: { fault: string; agent: AgentFields; code: Code }[] = [
  { fault: "a bad pattern", agent: { name: "bad", capabilities: [""] }, code: Code.InvalidArgument },
  { fault: "a name given twice", agent: { name: "NEW" }, code: Code.InvalidArgument },
  { fault: "a changed group", agent: { name: "old", group: "other" }, code: Code.FailedPrecondition },
  { fault: "a stale etag", agent: { name: "old", etag: "stale" }, code: Code.Aborted },
  { fault: "an earlier entry's group as a name", agent: { name: "pool", group: "other" }, code: Code.AlreadyExists },
  { fault: "an earlier entry's name as a group", agent: { name: "bad", group: "new" }, code: Code.AlreadyExists },
];

scenario.for(SPOILERS)("$fault is located, and nothing is applied", async ({ agent, code }, { fleet }) => {
  const before = (await fleet.put("old", ["job:*"])).agent;
  const agents = [{ name: "new", group: "pool", capabilities: ["job:a"] }, agent];
  for (const validateOnly of [true, false]) {
    const failure = await failureOf(fleet.admin.applyFleet({ agents, allowAll: false, validateOnly }));
    expect(failure).toMatchObject({ code, metadata: { field: expect.stringMatching(/^agents\[1\]/) } });
  }
  expect((await fleet.agents.listAgents({})).agents).toEqual([before]);
  expect((await fleet.lease("job:a")).selectedAgent).toBe("old");
});

scenario("switches are set after the agents are put, and an unknown one undoes all", async ({ fleet }) => {
  const agents = [{ name: "p1", group: "pool" }];
  const drain = { agentName: "pool", draining: true };
  const spoilt = fleet.admin.applyFleet({ agents, agentStates: [drain, { agentName: "stranger", disabled: true }] });
  const field = expect.stringMatching(/^agent_states\[1\]/);
  expect(await failureOf(spoilt)).toMatchObject({ code: Code.NotFound, metadata: { field } });
  expect((await fleet.agents.listAgents({})).agents).toEqual([]);
  expect((await fleet.admin.applyFleet({ agents })).warnings).toEqual([]);
  expect((await fleet.agents.getAgent({ agentName: "p1" })).agent?.draining).toBe(false);
  await fleet.admin.applyFleet({ agents: [{ name: "p2", group: "pool" }], agentStates: [drain] });
  expect((await fleet.agents.listAgents({})).agents).toMatchObject([{ draining: true }, { draining: true }]);
});

scenario("validate_only answers as the real call would, and changes nothing", async ({ fleet }) => {
  const before = (await fleet.put("old", ["job:*"])).agent;
  const request = {
    allowAll: false,
    agents: [{ name: "old" }, { name: "new", capabilities: ["odd"] }],
    agentStates: [{ agentName: "old", disabled: true }],
  };
  const preview = await fleet.admin.applyFleet({ ...request, validateOnly: true });
  expect((await fleet.agents.listAgents({})).agents).toEqual([before]);
  expect((await fleet.lease("job:a")).selectedAgent).toBe("old");
  expect(await fleet.admin.applyFleet(request)).toEqual(preview);
});

scenario("a namespace is created only by a fleet that is applied", async ({ server }) => {
  const fleet = fleetOf(connect(server, { namespace: uniqueName() }));
  const request = { createNamespace: true, allowAll: true, agents: [{ name: "solo", capabilities: ["*"] }] };
  const preview = await fleet.admin.applyFleet({ ...request, validateOnly: true });
  await expectFailure(fleet.admin.getNamespace({}), Code.NotFound);
  const agentStates = [{ agentName: "stranger", disabled: true }];
  await expectFailure(fleet.admin.applyFleet({ ...request, agentStates }), Code.NotFound, "stranger");
  await expectFailure(fleet.admin.getNamespace({}), Code.NotFound);
  expect(await fleet.admin.applyFleet(request)).toEqual(preview);
  expect(preview.changes[0]).toMatchObject({ kind: "namespace", name: fleet.namespace, action: ChangeAction.CREATED });
  expect((await fleet.lease("job:a")).selectedAgent).toBe("solo");
});

scenario("no caller sees a capability half moved between agents", async ({ fleet }) => {
  const moveTo = (holder: string) =>
    fleet.admin.applyFleet({
      agents: ["a", "b"].map((name) => ({ name, capabilities: name === holder ? ["job:a"] : [] })),
    });
  await moveTo("a");
  for (const holder of "bababababa") {
    const [first, , last] = await Promise.all([fleet.explain("job:a"), moveTo(holder), fleet.explain("job:a")]);
    expect([first.gates[0]?.passedCount, last.gates[0]?.passedCount]).toEqual([1, 1]);
  }
});

scenario("a default agent that is no group warns, once the file's agents are put", async ({ fleet }) => {
  const warningsFor = async (defaultAgent: string | undefined): Promise<string[]> =>
    (await fleet.admin.applyFleet({ defaultAgent, agents: [{ name: "p1", group: "pool" }] })).warnings;
  expect(await warningsFor("Pool")).toEqual([]);
  expect(await warningsFor("p1")).toEqual([expect.stringMatching(/^default_agent "p1" .* its group "pool"/)]);
  expect(await warningsFor("nobody")).toEqual([expect.stringMatching(/^default_agent "nobody" does not exist/)]);
  for (const unstated of [undefined, ""]) expect(await warningsFor(unstated)).toEqual([]);
});
