import { expect } from "vitest";
import type { Fleet, LeaseFields } from "../support/fleet.js";
import { scenario } from "./scenario.js";

/** The agents of `count` grants that are all kept. Explain must foresee each. */
async function order(fleet: Fleet, count: number, wanted: string | string[], fields?: LeaseFields): Promise<string[]> {
  const agents: string[] = [];
  while (agents.length < count) {
    const foreseen = await fleet.explain(wanted, fields);
    const { selectedAgent, matchedCapabilities, routingReason } = await fleet.grant(wanted, fields);
    expect(foreseen).toMatchObject({ selectedAgent, matchedCapabilities, routingReason });
    agents.push(selectedAgent);
  }
  return agents;
}

scenario("preferences go first, in their order, and then anyone may step in", async ({ fleet }) => {
  await fleet.put("a", ["job:sync"]);
  await fleet.put("b", ["job:*"]);
  await fleet.put("c", ["*"]);
  await fleet.put("unfit", ["tool:*"]);
  const preferredAgents = ["stranger", "unfit", "C", "b", "c"];
  expect(await order(fleet, 3, "job:sync", { preferredAgents })).toEqual(["c", "b", "a"]);
});

scenario("preferring a group prefers each of its instances", async ({ fleet }) => {
  await fleet.put("a", ["job:sync"]);
  await fleet.put("p1", ["*"], { group: "pool" });
  await fleet.put("p2", ["job:*"], { group: "pool" });
  await fleet.put("p3", ["*"], { group: "pool" });
  expect(await order(fleet, 4, "job:sync", { preferredAgents: ["p3", "pool"] })).toEqual(["p3", "p2", "p1", "a"]);
});

scenario("more literal characters win, and an exact pattern gains one", async ({ fleet }) => {
  await fleet.put("a", ["*"]);
  await fleet.put("b", ["j*********"]);
  await fleet.put("c", ["job:*"]);
  await fleet.put("d", ["job:sync*"]);
  await fleet.put("e", ["job:sync"]);
  expect(await order(fleet, 5, "job:sync")).toEqual(["e", "d", "c", "b", "a"]);
});

scenario("specificity counts characters, not UTF-16 units", async ({ fleet }) => {
  await fleet.put("a", ["job:🙂🙂*"]);
  await fleet.put("b", ["job:*xyz"]);
  expect(await order(fleet, 2, "job:🙂🙂xyz")).toEqual(["b", "a"]);
});

scenario("specificity is summed over the requirements", async ({ fleet }) => {
  await fleet.put("a", ["job:sync", "*"]);
  await fleet.put("b", ["job:s*", "tool:*"]);
  expect(await order(fleet, 2, ["job:sync", "tool:git"])).toEqual(["b", "a"]);
});

scenario("each requirement reports its best pattern, the first by alphabet among equals", async ({ fleet }) => {
  await fleet.put("solo", ["*", "job:x*", "job:*y", "tool:*", "tool:git"]);
  const { matchedCapabilities } = await fleet.grant(["tool:git", "skill:plan", "job:xy", "tool:svn"]);
  expect(matchedCapabilities).toEqual(["tool:git", "*", "job:*y", "tool:*"]);
});

scenario("specificity outranks load", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], { capacity: 9 });
  await fleet.put("b", ["job:sync"], { capacity: 2 });
  expect(await order(fleet, 3, "job:sync")).toEqual(["b", "b", "a"]);
});

scenario("load is the share of slots in use, and outranks the pattern count", async ({ fleet }) => {
  await fleet.put("large", ["job:*", "tool:*"], { capacity: 5 });
  await fleet.put("small", ["job:*"], { capacity: 2 });
  expect(await order(fleet, 7, "job:a")).toEqual(["small", "large", "large", "large", "small", "large", "large"]);
});

scenario("the agent with fewer patterns is chosen, however recently it worked", async ({ fleet }) => {
  await fleet.put("allrounder", ["job:sync", "job:train"]);
  await fleet.put("specialist", ["job:sync"]);
  await fleet.release(await fleet.grant("job:sync"));
  expect(await order(fleet, 2, "job:sync")).toEqual(["specialist", "allrounder"]);
});

scenario("equal agents go by name, and then by the longest since their last lease", async ({ fleet }) => {
  for (const name of ["c", "a", "b"]) await fleet.put(name, ["job:*"]);
  const leases = [await fleet.grant("job:a"), await fleet.grant("job:a"), await fleet.grant("job:a")];
  expect(leases.map(({ selectedAgent }) => selectedAgent)).toEqual(["a", "b", "c"]);
  for (const lease of leases) await fleet.release(lease);
  await fleet.release(await fleet.grant("job:a", { agent: "a" }));
  expect(await order(fleet, 3, "job:a")).toEqual(["b", "c", "a"]);
});

scenario("a grant's reason names the pattern and tells the ranking steps apart", async ({ fleet }) => {
  await fleet.put("first", ["job:s*"], { capacity: 2 });
  const reasonAgainst = async (patterns: string[], preferredAgents: string[] = []): Promise<string> => {
    await fleet.put("second", patterns);
    const { selectedAgent, routingReason } = await fleet.explain("job:sync", { preferredAgents });
    expect(selectedAgent).toBe("first");
    expect(routingReason).toContain("job:s*");
    return routingReason;
  };
  expect(await reasonAgainst(["job:sync"], ["first"])).toMatch(/prefer/);
  expect(await reasonAgainst(["job:*"])).toMatch(/specific/);
  expect(await reasonAgainst(["job:s*", "tool:*"])).toMatch(/fewe/);
  expect(await reasonAgainst(["job:s*"])).not.toMatch(/prefer|most specific|fewe/);
});
