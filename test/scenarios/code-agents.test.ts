import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { AgentSource } from "../../src/gen/caproute/v1/agent_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { BUSY, obstaclesOf, UNROUTABLE, UNROUTABLE_FOR_NOW } from "../support/fleet.js";
import { agentNamed, register } from "../support/registration.js";
import { beforeDeadline, eventually } from "../support/waits.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

scenario.concurrent("an agent goes offline without heartbeats, and a late one brings it back", async ({ fleet }) => {
  const pod = await register(fleet, "pod", ["job:*"], { ttlSeconds: 1n });
  await eventually(async () => expect(await agentNamed(fleet, "pod")).toMatchObject({ online: false }));
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE_FOR_NOW);
  expect(obstaclesOf(await fleet.explain("job:a"), "pod")).toEqual(["OFFLINE"]);
  const waiting = fleet.grant("job:a", { maxWait: { seconds: 30n } });
  await eventually(async () => expect((await fleet.routing.listWaiters({})).totalSize).toBe(1));
  await fleet.agents.heartbeat(pod);
  const grant = await waiting;
  await eventually(async () => expect((await agentNamed(fleet, "pod"))?.offlineTime).toBeDefined());
  expect(await fleet.getLease(grant)).toMatchObject({ state: LeaseState.ACTIVE });
});

scenario.concurrent("heartbeats keep an agent online past its TTL", async ({ fleet }) => {
  await beforeDeadline(async (ttlSeconds, restart) => {
    const pod = await register(fleet, "pod", ["job:*"], { ttlSeconds });
    await register(fleet, "silent", ["job:*"], { ttlSeconds });
    for (let isPastTtl = false; !isPastTtl; ) {
      isPastTtl = (await agentNamed(fleet, "silent"))?.online === false;
      expect(await agentNamed(fleet, "pod")).toMatchObject({ online: true });
      restart();
      await fleet.agents.heartbeat(pod);
    }
  });
});

scenario.concurrent("a registration has defaults, warnings and a bounded TTL", async ({ fleet: { agents } }) => {
  const agent = { name: "Pod", capabilities: ["JOB:a", "odd"] };
  expect(await agents.registerAgent({ agent })).toMatchObject({
    heartbeatTtl: { seconds: 30n },
    warnings: [expect.stringContaining("odd")],
    agent: { name: "pod", group: "pod", source: AgentSource.CODE, online: true, capacity: 1 },
  });
  for (const heartbeatTtl of [{}, { nanos: 999_000_000 }, { seconds: -1n }, { seconds: 86_401n }])
    await expectInvalid(agents.registerAgent({ agent, heartbeatTtl }), "heartbeat_ttl");
  await expectInvalid(agents.registerAgent({}), "agent");
  await expectInvalid(agents.heartbeat({ agentName: "pod" }), "registration_id");
});

scenario.concurrent("registering again replaces the patterns and outdates the earlier id", async ({ fleet }) => {
  const earlier = await register(fleet, "pod", ["job:old"], { downCapabilities: ["*"], draining: true });
  expect(obstaclesOf(await fleet.explain("job:old"), "pod")).toEqual(["DRAINING", "CAPABILITY_DOWN"]);
  const later = await register(fleet, "pod", ["job:new"]);
  await expectFailure(fleet.agents.heartbeat(earlier), Code.FailedPrecondition, "registered again");
  await expectFailure(fleet.agents.deregisterAgent(earlier), Code.FailedPrecondition, "registered again");
  await fleet.agents.heartbeat(later);
  expect(await fleet.lease("job:old")).toMatchObject(UNROUTABLE);
  await fleet.grant("job:new");
  await register(fleet, "pod", ["job:new"]);
  expect(await fleet.lease("job:new")).toMatchObject(BUSY);
});

scenario.concurrent("a tool that is down stops only its own work, until the next heartbeat", async ({ fleet }) => {
  const pod = await register(fleet, "pod", ["tool:*"], { capacity: 9 });
  await fleet.agents.heartbeat({ ...pod, downCapabilities: [" TOOL:git/*"] });
  expect(await agentNamed(fleet, "pod")).toMatchObject({ online: true, downCapabilities: ["tool:git/*"] });
  expect(await fleet.lease(["tool:mail", "tool:git/push"])).toMatchObject(UNROUTABLE_FOR_NOW);
  expect(obstaclesOf(await fleet.explain("tool:git/push"), "pod")).toEqual(["CAPABILITY_DOWN"]);
  await fleet.grant("tool:mail");
  await expectInvalid(fleet.agents.heartbeat({ ...pod, downCapabilities: [""] }), "down_capabilities");
  await fleet.agents.heartbeat(pod);
  await fleet.grant("tool:git/push");
});

scenario.concurrent("an agent's own draining keeps its leases, and is apart from the operator's", async ({ fleet }) => {
  const pod = await register(fleet, "pod", ["job:*"], { capacity: 9 });
  const { leaseId } = await fleet.grant("job:a");
  await fleet.agents.heartbeat({ ...pod, draining: true });
  await fleet.routing.renew({ leaseId });
  const { warnings } = await fleet.agents.setAgentState({ agentName: "pod", draining: false });
  expect(warnings).toEqual([expect.stringContaining("says so itself")]);
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE_FOR_NOW);
  await fleet.agents.setAgentState({ agentName: "pod", draining: true });
  await fleet.agents.heartbeat(pod);
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE_FOR_NOW);
  await fleet.agents.setAgentState({ agentName: "pod", draining: false });
  await fleet.grant("job:a");
});

scenario.concurrent("a deregistered agent is offline until it registers, and keeps its leases", async ({ fleet }) => {
  const pod = await register(fleet, "pod", ["job:*"], { capacity: 2 });
  await fleet.grant("job:a");
  await fleet.agents.deregisterAgent(pod);
  await expectFailure(fleet.agents.heartbeat(pod), Code.FailedPrecondition, "register again");
  expect(await agentNamed(fleet, "pod")).toMatchObject({ online: false, activeLeases: 1 });
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE_FOR_NOW);
  await register(fleet, "pod", ["job:*"], { capacity: 2 });
  expect(await fleet.grant("job:a")).toMatchObject({ slot: 1 });
});

scenario.concurrent("a deleted agent's registration does not fit its successor", async ({ fleet }) => {
  const pod = await register(fleet, "pod", ["job:*"]);
  await fleet.agents.deleteAgent({ agentName: "pod" });
  await expectFailure(fleet.agents.heartbeat(pod), Code.NotFound, "pod");
  await register(fleet, "pod", ["job:*"]);
  await expectFailure(fleet.agents.heartbeat(pod), Code.FailedPrecondition);
});

scenario.concurrent("switches survive a registration, and a group's covers new instances", async ({ fleet }) => {
  await register(fleet, "pod-1", ["job:*"], { group: "Pool" });
  await fleet.agents.setAgentState({ agentName: "pod-1", disabled: true });
  await fleet.agents.setAgentState({ agentName: "pool", disabled: true });
  for (const name of ["pod-1", "pod-2"]) await register(fleet, name, ["job:*"], { group: "pool" });
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
  await fleet.agents.setAgentState({ agentName: "pool", disabled: false });
  expect(await fleet.grant("job:a", { agent: "pool" })).toMatchObject({ selectedAgent: "pod-2" });
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
  await expectFailure(register(fleet, "pod-1", [], { group: "other" }), Code.FailedPrecondition, "pool");
  await expectFailure(register(fleet, "pool", [], { group: "other" }), Code.AlreadyExists, "pool");
});

scenario.concurrent("capabilities have one owner, until the agent is handed over", async ({ fleet }) => {
  const transfer = (source: AgentSource) => fleet.agents.transferAgent({ agentName: "pod", source });
  await expectFailure(transfer(AgentSource.CODE), Code.NotFound, "pod");
  await fleet.put("pod", ["job:a"]);
  await expectInvalid(transfer(AgentSource.UNSPECIFIED), "source");
  await expectFailure(register(fleet, "pod", ["*"]), Code.FailedPrecondition, "agents transfer");
  expect((await transfer(AgentSource.CODE)).agent).toMatchObject({ online: false, capabilities: ["job:a"] });

  const pod = await register(fleet, "pod", ["job:b"]);
  await transfer(AgentSource.CODE);
  await fleet.agents.heartbeat({ ...pod, draining: true, downCapabilities: ["*"] });
  await expectFailure(fleet.put("pod", ["*"]), Code.FailedPrecondition, "agents transfer");
  const applied = fleet.admin.applyFleet({ agents: [{ name: "pod", capabilities: ["*"] }] });
  await expectFailure(applied, Code.FailedPrecondition, "agents transfer");

  expect((await transfer(AgentSource.OPERATOR)).agent).toMatchObject({ source: AgentSource.OPERATOR, online: true });
  await expectFailure(fleet.agents.heartbeat(pod), Code.FailedPrecondition, "operator");
  await fleet.grant("job:b");
});

scenario.concurrent("an agent handed to an operator outlives its last heartbeat", async ({ fleet }) => {
  await register(fleet, "pod", ["job:*"], { ttlSeconds: 1n });
  await fleet.agents.transferAgent({ agentName: "pod", source: AgentSource.OPERATOR });
  await register(fleet, "silent", [], { ttlSeconds: 1n });
  await eventually(async () => expect(await agentNamed(fleet, "silent")).toMatchObject({ online: false }));
  expect(await agentNamed(fleet, "pod")).toMatchObject({ online: true });
});
