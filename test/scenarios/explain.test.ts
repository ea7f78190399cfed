import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { Gate, ObstacleKind, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { BUSY, type Fleet, obstaclesOf, pagesOf, UNROUTABLE } from "../support/fleet.js";
import { allow, allowNothing, deny, under } from "../support/rules.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

/** Two agents that lack `job:sync`, and one each that is excluded, disabled, draining and full. */
async function putMixedFleet(fleet: Fleet): Promise<{ excludedAgents: string[] }> {
  await fleet.admin.applyFleet({
    agents: [
      ...["alien", "another"].map((name) => ({ name, capabilities: ["tool:*"] })),
      ...["barred", "disabled", "draining", "full"].map((name) => ({ name, capabilities: ["job:*"] })),
    ],
    agentStates: [
      { agentName: "alien", disabled: true },
      { agentName: "disabled", disabled: true, draining: true },
      { agentName: "draining", draining: true },
    ],
  });
  await fleet.grant("job:sync", { agent: "full" });
  return { excludedAgents: ["barred"] };
}

scenario("a refusal counts each agent once, by its first obstacle", async ({ fleet }) => {
  const fields = await putMixedFleet(fleet);
  const { routingReason } = await fleet.lease("job:sync", fields);
  expect(routingReason).toMatch(/^0 of 6 agents can take job:sync/);
  const counts = [...routingReason.matchAll(/[:,] (\d+) /g)].map(([, count]) => Number(count));
  expect(counts.sort(), routingReason).toEqual([1, 1, 1, 1, 2]);
  expect(routingReason).toContain("2 do not declare");
  expect(await fleet.explain("job:sync", fields)).toMatchObject({ ...BUSY, routingReason });
});

scenario("the funnel counts the agents left after each gate, and the nearest is listed first", async ({ fleet }) => {
  const { gates, candidates, consideredCount } = await fleet.explain("job:sync", await putMixedFleet(fleet));
  expect(consideredCount).toBe(6);
  expect(gates.map(({ gate, passedCount }) => [Gate[gate], passedCount])).toEqual([
    ["DECLARED", 4],
    ["AUTHORIZED", 4],
    ["COMPATIBLE", 3],
    ["AVAILABLE", 1],
    ["HAS_FREE_SLOT", 0],
  ]);
  expect(candidates[0]).toMatchObject({ agent: "full", group: "full", activeLeases: 1, capacity: 1 });
  expect([candidates[1]?.agent, candidates.at(-1)?.agent]).toEqual(["draining", "alien"]);
});

scenario("a candidate shows all its obstacles, in gate order", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  await fleet.grant("job:a");
  await fleet.agents.setAgentState({ agentName: "solo", disabled: true, draining: true });
  const explanation = await fleet.explain(["tool:b", "job:a", "tool:c"], { excludedAgents: ["solo"], forTask: true });
  expect(obstaclesOf(explanation, "solo")?.join(" ")).toBe(
    "NOT_DECLARED NOT_DECLARED TAKES_NO_TASKS EXCLUDED DISABLED DRAINING AT_CAPACITY",
  );
  const { obstacles = [], matchedCapabilities } = explanation.candidates[0] ?? {};
  expect(matchedCapabilities).toEqual(["", "job:*", ""]);
  expect(obstacles.slice(0, 2)).toMatchObject([
    { kind: ObstacleKind.NOT_DECLARED, capability: "tool:b", gate: Gate.DECLARED },
    { kind: ObstacleKind.NOT_DECLARED, capability: "tool:c", gate: Gate.DECLARED },
  ]);
  for (const { detail } of obstacles) expect(detail).not.toBe("");
});

scenario.concurrent("an obstacle has in fields what its remedy needs", async ({ fleet }) => {
  await fleet.put("boss", ["job:lead"]);
  await fleet.put("w-1", ["job:a"], { group: "w", credentials: ["key", "pass"] });
  await fleet.grant("job:a");
  const parent = await fleet.grant("job:lead", { principal: "user:1", delegationScope: { capabilities: ["tool:*"] } });
  await fleet.admin.applyFleet({
    agentStates: [
      { agentName: "w", disabled: true },
      { agentName: "w-1", draining: true },
    ],
    executors: [{ name: "cloud", remote: true }],
  });
  await allow(fleet, "lead", ["*"], ["job:lead"]);
  await allowNothing(fleet);
  await deny(fleet, "no-users", ["user:*"], ["job:a"]);
  const { candidates } = await fleet.explain("job:a", { ...under(parent), agent: "w", executor: "cloud" });
  const obstacles = candidates[0]?.obstacles ?? [];
  expect(obstacles.slice(0, 3).map(({ principal, rule, scopeGroup }) => [principal, rule, scopeGroup])).toEqual([
    ["user:1", "no-users", undefined],
    ["agent:boss", undefined, undefined],
    [undefined, undefined, "boss"],
  ]);
  expect(obstacles.slice(3)).toMatchObject([
    { credentials: ["key", "pass"] },
    { switchName: "w" },
    { switchName: "w-1" },
    { neededLimit: 2 },
  ]);
});

scenario("Explain reserves nothing and moves nobody down the order", async ({ fleet }) => {
  for (const name of ["a", "b"]) await fleet.put(name, ["job:*"]);
  const first = await fleet.explain("job:a");
  expect(first).toMatchObject({ outcome: Outcome.GRANTED, retryable: false, selectedAgent: "a", suggestions: [] });
  expect(first.candidates[0]).toMatchObject({ agent: "a", obstacles: [] });
  expect(await fleet.explain("job:a")).toEqual(first);
  expect((await fleet.routing.listLeases({})).leases).toEqual([]);
});

scenario("a near spelling is suggested and never routed", async ({ fleet }) => {
  await fleet.put("solo", ["report:quarterly", "tool:compile"]);
  const near = await fleet.explain("report:quartelry");
  expect(near).toMatchObject(UNROUTABLE);
  expect(near.suggestions.map(({ capability }) => capability).filter(Boolean)).toEqual(["report:quarterly"]);
  const far = await fleet.explain("skill:juggling");
  expect(far.suggestions.map(({ capability }) => capability).filter(Boolean)).toEqual([]);
});

scenario("the first suggestion is the smallest change", async ({ fleet }) => {
  await fleet.put("far", ["tool:*"]);
  await fleet.put("near", ["job:*"]);
  await fleet.agents.setAgentState({ agentName: "near", disabled: true });
  const { suggestions } = await fleet.explain(["job:a", "job:b"]);
  expect(suggestions[0]).toMatchObject({ agent: "near", message: expect.stringMatching(/enable/i) });
});

scenario("candidates come 50 to a page, each once", async ({ fleet }) => {
  const names = numbered("a", 120);
  await fleet.admin.applyFleet({ agents: names.map((name, i) => ({ name, capabilities: [`job:${i % 3}`] })) });
  const pages = await pagesOf((pageToken) => fleet.explain("job:1", { pageToken }));
  expect(pages.map(({ candidates }) => candidates.length)).toEqual([50, 50, 20]);
  const candidates = pages.flatMap((page) => page.candidates);
  expect(candidates.map(({ agent }) => agent).sort()).toEqual(names);
  expect(candidates.findIndex(({ obstacles }) => obstacles.length > 0)).toBe(40);
  await expectInvalid(fleet.explain("job:1", { pageSize: -1 }), "page_size");
  await expectInvalid(fleet.explain("job:1", { pageToken: "made-up" }), "page_token");
});

scenario("a lease is explained as it was decided, beside the candidates of today", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const { leaseId, selectedAgent, matchedCapabilities, routingReason } = await fleet.grant("job:a");
  const decided = { outcome: Outcome.GRANTED, selectedAgent, matchedCapabilities, routingReason };
  expect(await fleet.routing.explain({ leaseId })).toMatchObject(decided);
  await fleet.release({ leaseId });
  await fleet.put("solo", ["tool:*"]);
  const later = await fleet.routing.explain({ leaseId });
  expect(later).toMatchObject({ ...decided, route: { requiredCapabilities: ["job:a"] } });
  expect(obstaclesOf(later, "solo")).toEqual(["NOT_DECLARED"]);
});

scenario("a lease can be explained after its pinned agent is gone", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const { leaseId } = await fleet.grant("job:a", { agent: "solo" });
  await fleet.agents.deleteAgent({ agentName: "solo", force: true });
  expect(await fleet.routing.explain({ leaseId })).toMatchObject({ selectedAgent: "solo", candidates: [] });
});

scenario("Explain takes the routing fields or one id", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const { leaseId } = await fleet.grant("job:a");
  await expectInvalid(fleet.routing.explain({}));
  await expectInvalid(fleet.explain("job:a", { leaseId }), "lease_id");
  await expectInvalid(fleet.routing.explain({ leaseId, agent: "solo" }), "lease_id");
  await expectInvalid(fleet.routing.explain({ leaseId, taskId: leaseId }), "lease_id");
  await expectFailure(fleet.routing.explain({ leaseId: "unknown" }), Code.NotFound);
  await expectFailure(fleet.routing.explain({ taskId: "unknown" }), Code.NotFound);
});

scenario.concurrent("a requirement in brackets or quotes is answered with the name inside", async ({ fleet }) => {
  await fleet.put("coder", ["tool:git/*", "job:f(x)"]);
  const advice = async (requirement: string) =>
    (await fleet.routing.explain({ requiredCapabilities: [requirement] })).suggestions;
  for (const wrapped of [
    '["tool:git/push"]',
    "'tool:git/push'",
    "[tool:git/push]",
    "`tool:git/push`",
    "“tool:git/push”",
    "tool:'git/push'",
    '["tool:gti/push"]',
  ])
    expect(await advice(wrapped)).toMatchObject([{ capability: "tool:git/*", respelled: "tool:git/push" }]);
  expect(await advice("(job:f(x))")).toMatchObject([{ capability: "job:f(x)", respelled: "job:f(x)" }]);
  expect(await advice('["skill:unheard"]')).toMatchObject([{ capability: "", respelled: "skill:unheard" }]);
  expect(await advice('["job:a", "job:b"]')).toMatchObject([
    { message: "Send job:a and job:b as separate requirements, without brackets or quotes." },
  ]);
});
