import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { AgentSource } from "../../src/gen/caproute/v1/agent_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { failureOf } from "../support/failure.js";
import { type AgentFields, BUSY, pagesOf, UNROUTABLE } from "../support/fleet.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

scenario("a new agent gets the defaults, whatever its read-only fields say", async ({ fleet }) => {
  const readOnly = { source: AgentSource.CODE, disabled: true, draining: true, activeLeases: 7 };
  const { agent } = await fleet.put("Solo", ["job:*"], { ...readOnly, downCapabilities: ["*"] });
  expect(agent).toMatchObject({ name: "solo", group: "solo", capacity: 1, source: AgentSource.OPERATOR, online: true });
  expect(agent).toMatchObject({ disabled: false, draining: false, activeLeases: 0, downCapabilities: [] });
  expect((await fleet.agents.getAgent({ agentName: "SOLO" })).agent).toEqual(agent);
});

scenario("a put replaces every field, but keeps the group and the leases", async ({ fleet }) => {
  const fields = { description: "d", version: "1", endpoint: "e", capacity: 3, acceptsTasks: true, credentials: ["k"] };
  expect((await fleet.put("solo", ["job:*"], { ...fields, group: "pool" })).agent).toMatchObject(fields);
  await fleet.grant("job:a");
  const { agent } = await fleet.put("SOLO", ["tool:*"]);
  expect(agent).toMatchObject({ group: "pool", activeLeases: 1, capabilities: ["tool:*"], credentials: [] });
  expect(agent).toMatchObject({ description: "", version: "", endpoint: "", capacity: 1, acceptsTasks: false });
});

scenario("a group never changes, and shares one space with names", async ({ fleet }) => {
  await fleet.put("p1", [], { group: "Pool" });
  await expectFailure(fleet.put("p1", [], { group: "other" }), Code.FailedPrecondition, "pool");
  expect((await failureOf(fleet.put("POOL", [], { group: "other" }))).reason).toBe("NAME_TAKEN");
  expect((await failureOf(fleet.put("other", [], { group: "P1" }))).reason).toBe("NAME_TAKEN");
  expect((await fleet.put("pool", [])).agent?.group).toBe("pool");
  const { agents } = await fleet.agents.setAgentState({ agentName: "pool", draining: true });
  expect(agents.map(({ name }) => name)).toEqual(["p1", "pool"]);
});

const BAD_FIELDS: [field: string, fields: AgentFields][] = [
  ["name", { name: "" }],
  ["name", { name: "a*" }],
  ["name", { name: "a\nb" }],
  ["name", { name: "a".repeat(129) }],
  ["group", { group: "*" }],
  ["description", { description: "a".repeat(4097) }],
  ["version", { version: "a".repeat(256) }],
  ["endpoint", { endpoint: "a".repeat(2049) }],
  ["capacity", { capacity: -1 }],
  ["capacity", { capacity: 0 }],
  ["capacity", { capacity: 10_001 }],
  ["credentials", { credentials: numbered("k", 65) }],
  ["capabilities", { capabilities: numbered("job:", 2001) }],
];

scenario.for(BAD_FIELDS)("a bad %s is refused by name (%#)", async ([field, fields], { fleet }) => {
  await expectInvalid(fleet.put("solo", ["*"], fields), field);
});

scenario("an agent at every limit is accepted, and a missing one is not", async ({ fleet }) => {
  const fields = { description: "é".repeat(4096), capacity: 10_000, credentials: numbered("k", 64) };
  await fleet.put("語".repeat(128), numbered("job:", 2000), fields);
  expect((await fleet.lease("job:1999")).selectedAgent).toBe("語".repeat(128));
  await expectInvalid(fleet.agents.putAgent({}), "agent");
});

scenario("an etag follows the writable fields only, and a stale one is ABORTED", async ({ fleet }) => {
  const etag = (await fleet.put("solo", ["job:*"])).agent?.etag;
  await fleet.grant("job:a");
  await fleet.agents.setAgentState({ agentName: "solo", disabled: true });
  expect((await fleet.put("solo", ["JOB:*"], { etag })).agent?.etag).toBe(etag);
  expect((await fleet.put("solo", ["tool:*"], { etag })).agent?.etag).not.toBe(etag);
  await expectFailure(fleet.put("solo", ["skill:*"], { etag }), Code.Aborted, "etag");
  expect((await fleet.agents.getAgent({ agentName: "solo" })).agent?.capabilities).toEqual(["tool:*"]);
  await fleet.agents.deleteAgent({ agentName: "solo", force: true });
  await expectFailure(fleet.put("solo", ["job:*"], { etag }), Code.Aborted);
});

scenario("lowering the capacity ends no lease, and grants none until the load is below it", async ({ fleet }) => {
  await fleet.put("solo", ["*"], { capacity: 2 });
  const [low, high] = [await fleet.grant("job:a"), await fleet.grant("job:a")];
  expect((await fleet.put("solo", ["*"], { capacity: 1 })).agent?.activeLeases).toBe(2);
  await fleet.release(low);
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
  expect((await fleet.release(high)).state).toBe(LeaseState.RELEASED);
  expect((await fleet.grant("job:a")).slot).toBe(0);
});

scenario("a switch leaves leases and the other switch alone, and survives a put", async ({ fleet }) => {
  await fleet.put("solo", ["*"], { capacity: 2 });
  const { leaseId } = await fleet.grant("job:a");
  await fleet.agents.setAgentState({ agentName: "solo", disabled: true });
  await fleet.agents.setAgentState({ agentName: "solo", draining: true });
  expect((await fleet.put("solo", ["job:*"])).agent).toMatchObject({ disabled: true, draining: true });
  await fleet.routing.renew({ leaseId });
  expect((await fleet.getLease({ leaseId }))?.state).toBe(LeaseState.ACTIVE);
});

scenario("a group's switch covers future instances, and an instance cannot undo it", async ({ fleet }) => {
  await fleet.put("p1", ["*"], { group: "pool" });
  await fleet.agents.setAgentState({ agentName: "pool", disabled: true });
  expect((await fleet.put("p2", ["*"], { group: "pool" })).agent?.disabled).toBe(true);
  const { warnings } = await fleet.agents.setAgentState({ agentName: "p2", disabled: false });
  expect(warnings.join()).toContain("pool");
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
  await fleet.agents.setAgentState({ agentName: "p1", disabled: true });
  await fleet.agents.setAgentState({ agentName: "pool", disabled: false });
  expect((await fleet.lease("job:a")).selectedAgent).toBe("p2");
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
});

scenario("an agent with live leases is deleted only by force, which revokes them", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const old = await fleet.grant("job:a");
  await expectFailure(fleet.agents.deleteAgent({ agentName: "solo" }), Code.FailedPrecondition, "force");
  expect((await fleet.agents.deleteAgent({ agentName: "solo", force: true })).revokedLeaseCount).toBe(1);
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
  await fleet.put("solo", ["*"], { group: "reborn" });
  expect((await fleet.grant("job:a")).fencingToken).toBeGreaterThan(old.fencingToken);
  expect((await fleet.release(old)).state).toBe(LeaseState.REVOKED);
  expect((await fleet.getLease(old))?.endReason).toContain("deleted");
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
});

scenario.for(["getAgent", "setAgentState", "deleteAgent"] as const)("%s needs a known name", async (rpc, { fleet }) => {
  await expectFailure(fleet.agents[rpc]({ agentName: "stranger" }), Code.NotFound, "stranger");
  await expectInvalid(fleet.agents[rpc]({}), "agent_name");
});

scenario("agents are listed by name, in pages that a deletion does not shift", async ({ fleet }) => {
  const names = numbered("a", 1010);
  await fleet.admin.applyFleet({ agents: names.toReversed().map((name) => ({ name })) });
  const pages = await pagesOf((pageToken) => fleet.agents.listAgents({ pageSize: 5000, pageToken }));
  expect(pages.map(({ agents, totalSize }) => `${agents.length}/${totalSize}`)).toEqual(["1000/1010", "10/1010"]);
  expect(pages.flatMap(({ agents }) => agents.map(({ name }) => name))).toEqual(names);
  const { nextPageToken } = await fleet.agents.listAgents({});
  await fleet.agents.deleteAgent({ agentName: "a0049" });
  expect((await fleet.agents.listAgents({ pageToken: nextPageToken })).agents[0]?.name).toBe("a0050");
  await expectInvalid(fleet.agents.listAgents({ pageSize: -1 }), "page_size");
  await expectInvalid(fleet.agents.listAgents({ pageToken: "made-up" }), "page_token");
});

scenario("agents are found by group, or by text in any case", async ({ fleet }) => {
  await fleet.put("a", ["tool:maps"], { group: "pool" });
  await fleet.put("b", [], { group: "pool", description: "Draws MAPS, 100% by hand" });
  await fleet.put("mapsmith", []);
  await fleet.put("c", []);
  const found = async (group: string, query: string): Promise<string[]> =>
    (await fleet.agents.listAgents({ group, query })).agents.map(({ name }) => name);
  expect(await found("", "Maps")).toEqual(["a", "b", "mapsmith"]);
  expect(await found("POOL", "")).toEqual(["a", "b"]);
  expect(await found("pool", "%")).toEqual(["b"]);
});

scenario("a group's switch outlasts its last instance, until an operator lifts it", async ({ fleet }) => {
  const put = (name: string, group: string) => fleet.put(name, ["job:*"], { group });
  await put("pool-1", "pool");
  await fleet.agents.setAgentState({ agentName: "pool", disabled: true });
  await fleet.agents.deleteAgent({ agentName: "pool-1" });
  await expectFailure(put("pool", "other"), Code.AlreadyExists);
  expect((await put("pool-2", "pool")).agent?.disabled).toBe(true);
  await fleet.agents.deleteAgent({ agentName: "pool-2" });
  expect(await fleet.agents.setAgentState({ agentName: "pool", disabled: false })).toMatchObject({ agentCount: 0 });
  expect((await put("pool-3", "pool")).agent?.disabled).toBe(false);
});

scenario("an agent says whose switches hold it, and a name's switches can be read alone", async ({ fleet }) => {
  await fleet.agents.registerAgent({ agent: { name: "p1", group: "pool", draining: true } });
  await fleet.agents.setAgentState({ agentName: "pool", disabled: true, draining: true });
  expect((await fleet.agents.setAgentState({ agentName: "p1", disabled: true })).agents).toMatchObject([
    { disabledThrough: ["p1", "pool"], drainingThrough: ["pool"], selfDraining: true },
  ]);
  const statesOf = async (agentName: string) => (await fleet.admin.listAgentStates({ agentName })).agentStates;
  expect(await statesOf("P1")).toMatchObject([{ agentName: "p1", disabled: true, draining: false }]);
  expect(await statesOf("nobody")).toEqual([]);
});

scenario("a group can be switched before it has an instance, and a lift can be repeated", async ({ fleet }) => {
  const set = (disabled: boolean) => fleet.agents.setAgentState({ agentName: "later", disabled, allowMissing: true });
  await set(true);
  expect((await fleet.put("l1", ["*"], { group: "later" })).agent?.disabledThrough).toEqual(["later"]);
  await fleet.agents.deleteAgent({ agentName: "l1" });
  for (const _ of [1, 2]) await set(false);
  expect((await fleet.admin.listAgentStates({})).agentStates).toEqual([]);
});
