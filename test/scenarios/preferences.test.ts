import { timestampMs } from "@bufbuild/protobuf/wkt";
import { expect } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { BUSY, type Fleet, obstaclesOf } from "../support/fleet.js";
import { chosen, chosenTogether, prefer, putQuota, ROOMY } from "../support/policy.js";
import { dispatch, fail, getTask, putWorker } from "../support/tasks.js";
import { eventually, queue } from "../support/waits.js";
import { expectInvalid, numbered, scenario } from "./scenario.js";

const HOUR = { seconds: 3_600n };
const LARGE = { capacity: 1_000 };
const canary = (weight: number) => [{ targets: [{ weight: 9 }, { version: "2.*", weight }] }];
const countOf = (names: string[], name: string) => names.filter((each) => each === name).length;
const keyed = (count: number) => numbered("talk-", count).map((affinityKey) => ({ affinityKey }));

async function twoVersions(fleet: Fleet): Promise<void> {
  await fleet.put("old", ["job:*"], { ...LARGE, group: "writer", version: "1.9" });
  await fleet.put("new", ["job:*"], { ...LARGE, group: "writer", version: "2.0-RC" });
}

/** The cheap agent's one slot is taken. */
async function cheapIsBusy(fleet: Fleet, spillAfter = HOUR) {
  await putWorker(fleet, "cheap");
  await putWorker(fleet, "dear", ROOMY);
  await prefer(fleet, [{ targets: [{ group: "cheap" }], spillAfter }, { targets: [{ group: "dear" }] }]);
  return fleet.grant("job:x");
}

scenario.concurrent(
  "a tier comes before specificity and after preferred_agents, and opens no gate",
  async ({ fleet }) => {
    await fleet.put("unable", ["tool:*"]);
    await fleet.put("general", ["job:*"]);
    await fleet.put("exact", ["job:x"]);
    await prefer(fleet, [{ targets: [{ group: "unable" }] }, { targets: [{ group: "gen*" }] }]);
    const { candidates, preference } = await fleet.explain("job:x");
    expect([preference, candidates.map(({ agent, tier }) => `${agent} ${tier}`)]).toEqual([
      "p",
      ["general 2", "exact 0", "unable 1"],
    ]);
    expect(await chosen(fleet, { preferredAgents: ["exact"] })).toBe("exact");
    expect((await fleet.grant("job:x")).routingReason).toContain("it is in tier 2 of preference p");
    expect((await fleet.grant("job:x")).routingReason).toContain("no tier of preference p can take it now");
  },
);

scenario.concurrent("the most specific preference applies", async ({ fleet }) => {
  for (const name of ["a", "b", "c"]) await fleet.put(name, ["job:*"]);
  await prefer(fleet, [{ targets: [{ group: "c" }] }], { name: "all" });
  await prefer(fleet, [{ targets: [{ group: "b" }] }], { name: "jobs", capabilities: ["job:x*"] });
  await prefer(fleet, [{ targets: [{ group: "a" }] }], {
    name: "vip",
    capabilities: ["job:x*"],
    principals: ["vip:*"],
  });
  expect([await chosen(fleet, {}, "job:y"), await chosen(fleet), await chosen(fleet, { principal: "vip:1" })]).toEqual([
    "c",
    "b",
    "a",
  ]);
});

scenario.concurrent("a canary gets its share, of any work, and Explain foretells each pick", async ({ fleet }) => {
  await twoVersions(fleet);
  await prefer(fleet, canary(1));
  const requests = numbered("", 1_000).map((_, at) => (at % 2 ? {} : { preferredAgents: ["writer"] }));
  const picks = await chosenTogether(fleet, requests);
  for (const half of [0, 1]) {
    const own = picks.filter((_, at) => at % 2 === half);
    expect(Math.abs(countOf(own, "new") - 50)).toBeLessThanOrEqual(3);
  }
  const foretold = [];
  for (let n = 0; n < 20; n++) {
    const { selectedAgent, routingReason } = await fleet.explain("job:x");
    expect(routingReason).toContain(`weight ${selectedAgent === "new" ? 1 : 9} of 10`);
    expect(await chosen(fleet)).toBe(selectedAgent);
    foretold.push(selectedAgent);
  }
  expect(foretold).toContain("new");
});

scenario.concurrent("a target with weight 0 gets only what the others cannot take", async ({ fleet }) => {
  await twoVersions(fleet);
  await prefer(fleet, canary(0));
  expect(await chosenTogether(fleet, [...keyed(50), ...Array(50).fill({})])).not.toContain("new");
  expect(await chosen(fleet, { excludedAgents: ["old"] })).toBe("new");
});

scenario.concurrent("a key stays on its side of a canary, and a wider canary only gains keys", async ({ fleet }) => {
  await twoVersions(fleet);
  await prefer(fleet, canary(1));
  const before = await chosenTogether(fleet, keyed(1_000));
  expect(Math.abs(countOf(before, "new") - 100)).toBeLessThan(30);
  await chosen(fleet);
  expect(await chosenTogether(fleet, keyed(1_000))).toEqual(before);
  await prefer(fleet, canary(9));
  const after = await chosenTogether(fleet, keyed(1_000));
  expect(after.filter((name, at) => before[at] === "new" && name !== "new")).toEqual([]);
  expect(countOf(after, "new")).toBeGreaterThan(440);
});

scenario.concurrent(
  "a key keeps its home under load, goes elsewhere while that is full, and comes back",
  async ({ fleet }) => {
    for (const name of ["a", "b", "c"]) await fleet.put(name, ["job:*"], { capacity: 2 });
    const key = { affinityKey: "talk" };
    const [first, second] = [await fleet.grant("job:x", key), await fleet.grant("job:x", key)];
    expect(second).toMatchObject({
      selectedAgent: first.selectedAgent,
      routingReason: expect.stringContaining("affinity key"),
    });
    expect(await chosen(fleet, key)).not.toBe(first.selectedAgent);
    await fleet.release(second);
    expect(await chosen(fleet, key)).toBe(first.selectedAgent);
    await fleet.put("exact", ["job:x"]);
    expect(await chosen(fleet, key)).toBe("exact");
  },
);

scenario.concurrent("an instance that joins takes its share of the keys, and no other key moves", async ({ fleet }) => {
  const instance = (name: string) => ({ name, group: "chat", capabilities: ["job:*"], ...LARGE });
  await fleet.admin.applyFleet({ agents: numbered("chat-", 19).map(instance) });
  const before = await chosenTogether(fleet, keyed(1_000));
  await fleet.agents.putAgent({ agent: instance("joiner") });
  const moved = (await chosenTogether(fleet, keyed(1_000))).filter((name, at) => name !== before[at]);
  expect(new Set(moved)).toEqual(new Set(["joiner"]));
  expect(Math.abs(moved.length - 50)).toBeLessThan(25);
});

scenario.concurrent(
  "only work that can wait does so for a busy tier, and it takes that tier's next slot",
  async ({ fleet }) => {
    const held = await cheapIsBusy(fleet);
    expect(await chosen(fleet)).toBe("dear");
    expect(await chosen(fleet, { maxWait: HOUR, preferredAgents: ["dear"] })).toBe("dear");
    const explained = await fleet.explain("job:x", { maxWait: HOUR });
    expect(explained).toMatchObject({
      ...BUSY,
      routingReason: expect.stringContaining("below tier 1 of preference p"),
    });
    expect(obstaclesOf(explained, "dear")).toEqual(["TIER_NOT_REACHED"]);
    const task = await dispatch(fleet);
    expect(await fleet.routing.explain({ taskId: task.taskId })).toMatchObject(BUSY);
    await fleet.release(held);
    expect(await getTask(fleet, task)).toMatchObject({ state: TaskState.RUNNING, selectedAgent: "cheap" });
  },
);

scenario.concurrent("work spills after spill_after", async ({ fleet }) => {
  await cheapIsBusy(fleet, { seconds: 1n });
  const first = await fleet.getLease(await fleet.grant("job:x"));
  const spilled = await fleet.getLease(await fleet.grant("job:x", { maxWait: HOUR }));
  expect(spilled?.selectedAgent).toBe("dear");
  expect(timestampMs(spilled.createTime) - timestampMs(first.createTime)).toBeGreaterThanOrEqual(1_000);
});

scenario.concurrent("work spills when its max_wait ends first, whether it is a call or a task", async ({ fleet }) => {
  await cheapIsBusy(fleet);
  const maxWait = { nanos: 300_000_000 };
  const task = await dispatch(fleet, { maxWait });
  expect(await chosen(fleet, { maxWait })).toBe("dear");
  await eventually(async () => expect(await getTask(fleet, task)).toMatchObject({ selectedAgent: "dear" }));
});

scenario.concurrent(
  "work spills at once when its tier is no longer only busy, or the preference goes",
  async ({ fleet }) => {
    await cheapIsBusy(fleet);
    const first = await queue(fleet, "job:x");
    await fleet.agents.setAgentState({ agentName: "cheap", draining: true });
    expect(await first.answer).toMatchObject({ selectedAgent: "dear" });
    await fleet.agents.setAgentState({ agentName: "cheap", draining: false });
    const second = await queue(fleet, "job:x");
    await fleet.policy.deletePreference({ preferenceName: "p" });
    expect(await second.answer).toMatchObject({ selectedAgent: "dear" });
  },
);

scenario.concurrent(
  "a tier that is over its quota is only busy, and one that failed a task does not hold it",
  async ({ fleet }) => {
    await fleet.release(await cheapIsBusy(fleet));
    const task = await dispatch(fleet, { maxAttempts: 2, initialBackoff: {} });
    expect(await fail(fleet, task)).toMatchObject({ state: TaskState.RUNNING, selectedAgent: "dear" });
    await putQuota(fleet, { groups: ["cheap"], limit: 1, window: HOUR });
    await chosen(fleet);
    expect(await fleet.explain("job:x", { maxWait: HOUR })).toMatchObject(BUSY);
  },
);

scenario.concurrent(
  "a bad preference is refused with its field, and an empty target is warned of",
  async ({ fleet }) => {
    await fleet.put("one", ["job:*"], { group: "team" });
    await expectInvalid(prefer(fleet, []), "preference.tiers", "empty");
    await expectInvalid(prefer(fleet, [{}]), "preference.tiers[0].targets", "empty");
    await expectInvalid(prefer(fleet, [{ targets: [{ weight: -1 }] }]), "targets[0].weight");
    await expectInvalid(prefer(fleet, [{ targets: [{ weight: 0 }] }]), "weight 0");
    await expectInvalid(prefer(fleet, [{ targets: [{}, { group: "*" }] }]), "targets[1]");
    await expectInvalid(fleet.lease("job:x", { affinityKey: "k".repeat(256) }), "affinity_key");
    const tiers = [
      { targets: [{ group: "one" }, { version: "7" }, { group: "t*" }] },
      { targets: [{ group: "team" }] },
    ];
    expect((await prefer(fleet, tiers)).warnings).toEqual([
      expect.stringContaining('name its group "team"'),
      'the target with version "7" in tier 1 matches no agent now',
      expect.stringContaining('group "team" in tier 2 has no agent of its own'),
    ]);
  },
);
