import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { BUSY, obstaclesOf, UNROUTABLE, UNROUTABLE_FOR_NOW } from "../support/fleet.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

scenario("a refusal names the capability and sets no field of a grant", async ({ fleet }) => {
  expect(await fleet.lease("job:sync")).toMatchObject(UNROUTABLE);
  await fleet.put("idle", ["job:synd", "tool:*"]);
  const refusal = await fleet.lease("job:sync");
  expect(refusal).toMatchObject({ ...UNROUTABLE, leaseId: "", matchedCapabilities: [], fencingToken: 0n });
  expect([refusal.expireTime, refusal.ttl]).toEqual([undefined, undefined]);
  expect(refusal.routingReason).toContain("job:sync");
});

scenario("requirements are never split between agents", async ({ fleet }) => {
  await fleet.put("reader", ["tool:read"]);
  await fleet.put("writer", ["tool:write"]);
  expect(await fleet.lease(["tool:read", "tool:write"])).toMatchObject(UNROUTABLE);
  await fleet.put("both", ["tool:*"]);
  expect((await fleet.lease(["tool:read", "tool:write"])).selectedAgent).toBe("both");
});

scenario("BUSY needs an agent that lacks only a slot", async ({ fleet }) => {
  await fleet.put("worker", ["job:*"]);
  await fleet.put("unfit", ["tool:*"]);
  const held = await fleet.grant("job:a");
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
  expect(await fleet.lease("skill:a")).toMatchObject(UNROUTABLE);
  await fleet.agents.setAgentState({ agentName: "worker", draining: true });
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE_FOR_NOW);
  await fleet.agents.setAgentState({ agentName: "worker", disabled: true });
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
  await fleet.agents.setAgentState({ agentName: "worker", disabled: false, draining: false });
  await fleet.release(held);
  expect((await fleet.lease("job:a")).selectedAgent).toBe("worker");
});

scenario("the most hopeful agent sets the outcome", async ({ fleet }) => {
  for (const name of ["disabled", "draining"]) await fleet.put(name, ["job:sync"]);
  await fleet.agents.setAgentState({ agentName: "disabled", disabled: true });
  await fleet.agents.setAgentState({ agentName: "draining", draining: true });
  expect(await fleet.lease("job:sync")).toMatchObject(UNROUTABLE_FOR_NOW);
  await fleet.put("full", ["*"]);
  await fleet.grant("job:sync");
  expect(await fleet.lease("job:sync")).toMatchObject(BUSY);
});

scenario("a pin is no way round a gate, and nobody is substituted", async ({ fleet }) => {
  await fleet.put("pinned", ["job:*"]);
  await fleet.put("spare", ["job:sync", "tool:*"]);
  expect(await fleet.lease("tool:git", { agent: "pinned" })).toMatchObject(UNROUTABLE);
  expect(await fleet.lease("job:sync", { agent: "pinned", excludedAgents: ["pinned"] })).toMatchObject(UNROUTABLE);
  const lease = await fleet.grant("job:sync", { agent: "PINNED", preferredAgents: ["spare"] });
  expect(lease.selectedAgent).toBe("pinned");
  expect(await fleet.lease("job:sync", { agent: "pinned" })).toMatchObject(BUSY);
  await fleet.agents.setAgentState({ agentName: "pinned", disabled: true });
  const explanation = await fleet.explain("job:sync", { agent: "pinned" });
  expect(explanation).toMatchObject({ ...UNROUTABLE, consideredCount: 1, candidates: [{ agent: "pinned" }] });
});

scenario("an unknown pin or executor is NOT_FOUND", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  await expectFailure(fleet.lease("job:a", { agent: "stranger" }), Code.NotFound, "stranger");
  await expectFailure(fleet.explain("job:a", { agent: "stranger" }), Code.NotFound, "stranger");
  await expectFailure(fleet.lease("job:a", { executor: "moon" }), Code.NotFound, "moon");
});

scenario("a pin of only spaces does not widen to every agent", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  await expectInvalid(fleet.lease("job:a", { agent: "  " }), "agent");
});

scenario("pins and exclusions take a group or one instance", async ({ fleet }) => {
  await fleet.put("outsider", ["job:a"]);
  for (const name of ["p1", "p2"]) await fleet.put(name, ["job:*"], { group: "pool" });
  expect(await fleet.lease("job:a", { excludedAgents: ["Pool", "outsider"] })).toMatchObject(UNROUTABLE);
  expect((await fleet.lease("job:a", { agent: "pool", excludedAgents: ["p1", "stranger"] })).selectedAgent).toBe("p2");
  expect(await fleet.lease("job:a", { agent: "p2" })).toMatchObject(BUSY);
  expect((await fleet.lease("job:a", { agent: "pool" })).selectedAgent).toBe("p1");
  expect(await fleet.lease("job:a", { agent: "pool" })).toMatchObject(BUSY);
});

scenario("at most 256 agents are preferred or excluded", async ({ fleet }) => {
  await expectInvalid(fleet.lease("job:a", { preferredAgents: numbered("a", 257) }), "preferred_agents", "256");
  await expectInvalid(fleet.lease("job:a", { excludedAgents: numbered("a", 257) }), "excluded_agents", "256");
});

scenario("only an agent that accepts tasks is fit for one", async ({ fleet }) => {
  await fleet.put("called", ["job:a"]);
  await fleet.put("worker", ["*"], { acceptsTasks: true });
  const explanation = await fleet.explain("job:a", { forTask: true });
  expect(explanation.selectedAgent).toBe("worker");
  expect(obstaclesOf(explanation, "called")).toEqual(["TAKES_NO_TASKS"]);
  expect((await fleet.explain("job:a")).selectedAgent).toBe("called");
});

scenario("callers that race fill every slot once, and no more", async ({ fleet }) => {
  const agents = numbered("w", 20).map((name) => ({ name, capabilities: ["job:*"], capacity: 3 }));
  await fleet.admin.applyFleet({ agents });
  const answers = await Promise.all(numbered("job:", 80).map((requirement) => fleet.lease(requirement)));
  const grants = answers.filter(({ leaseId }) => leaseId !== "");
  const slots = grants.map(({ selectedAgent, slot }) => `${selectedAgent}/${slot}`);
  expect(slots.sort()).toEqual(agents.flatMap(({ name }) => [`${name}/0`, `${name}/1`, `${name}/2`]));
  expect(new Set(grants.map(({ fencingToken }) => fencingToken)).size).toBe(60);
  expect(answers.filter(({ leaseId }) => leaseId === "")).toMatchObject(Array(20).fill(BUSY));
});
