import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { BUSY, type Fleet, obstaclesOf, UNROUTABLE } from "../support/fleet.js";
import { chosen, putQuota, ROOMY } from "../support/policy.js";
import { dispatch, getTask, putWorker } from "../support/tasks.js";
import { queue, waiterCount } from "../support/waits.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const HOUR = { seconds: 3_600n };
const tokens = (amount: number) => ({ costs: { tokens: amount } });

async function quotaOf({ policy }: Fleet, quotaName = "q") {
  return (await policy.getQuota({ quotaName })).quota;
}

scenario.concurrent(
  "a tenant's cap counts its delegated work, queues the rest, and leaves others alone",
  async ({ fleet }) => {
    await fleet.put("a", ["job:*"], ROOMY);
    await fleet.put("b", ["tool:*"], ROOMY);
    await putQuota(fleet, { per: QuotaScope.PRINCIPAL, limit: 2 });
    const ana = { principal: "user:ana" };
    const child = await fleet.grant("tool:x", { parentLeaseId: (await fleet.grant("job:x", ana)).leaseId });
    const refusal = await fleet.lease("job:x", ana);
    expect(refusal).toMatchObject(BUSY);
    expect(refusal.retryAfter).toBeUndefined();
    expect(refusal.routingReason).toContain("1 is over quota q (2 leases at once for each principal)");
    await fleet.grant("job:x", { principal: "user:bo" });
    expect(await quotaOf(fleet)).toMatchObject({
      used: 2,
      allowanceCount: 2,
      allowances: [
        { key: "user:ana", used: 2 },
        { key: "user:bo", used: 1 },
      ],
    });
    const { answer } = await queue(fleet, "job:x", ana);
    await fleet.release(child);
    expect(await answer).toMatchObject({ selectedAgent: "a" });
  },
);

scenario.concurrent(
  "a new quota counts the leases that are live, and a higher limit wakes the queue",
  async ({ fleet }) => {
    await fleet.put("a", ["job:*"], ROOMY);
    const held = [await fleet.grant("job:x"), await fleet.grant("job:x")];
    expect((await putQuota(fleet, { limit: 1 })).quota?.used).toBe(2);
    const first = await queue(fleet, "job:x");
    await putQuota(fleet, { limit: 3 });
    held.push(await first.answer);
    const second = await queue(fleet, "job:x");
    await fleet.policy.deleteQuota({ quotaName: "q" });
    held.push(await second.answer);
    await putQuota(fleet, { limit: 1 });
    for (const lease of held) await fleet.release(lease);
    expect(await quotaOf(fleet)).toMatchObject({ used: 0, allowanceCount: 0 });
  },
);

scenario.concurrent(
  "a window outlasts a release, says when to come back, and wakes the queue then",
  async ({ fleet }) => {
    await fleet.put("a", ["job:*"], ROOMY);
    await putQuota(fleet, { name: "slow", capabilities: ["job:slow"], limit: 1, window: HOUR });
    await chosen(fleet, {}, "job:slow");
    const { retryAfter = HOUR, ...refusal } = await fleet.lease("job:slow");
    expect(refusal).toMatchObject(BUSY);
    expect(durationMs(retryAfter)).toBeGreaterThan(3_500_000);
    expect(durationMs(retryAfter)).toBeLessThan(3_600_000);

    await putQuota(fleet, { capabilities: ["job:x"], limit: 1, window: { seconds: 1n } });
    const leases = [await fleet.grant("job:x"), await fleet.grant("job:x", { maxWait: HOUR })];
    const [first, second] = await Promise.all(leases.map(async (lease) => (await fleet.getLease(lease))?.createTime));
    expect(timestampMs(second) - timestampMs(first)).toBeGreaterThanOrEqual(1_000);
  },
);

scenario.concurrent("what was used replaces the estimate, down and up, and only once", async ({ fleet }) => {
  await putWorker(fleet, "w", ROOMY);
  await putQuota(fleet, { unit: "Tokens", defaultCost: 50, limit: 1_000, window: HOUR });
  const { leaseId } = await fleet.grant("job:x", { costs: { TOKENS: 900 } });
  expect(await fleet.lease("job:x", tokens(500))).toMatchObject(BUSY);
  await fleet.routing.release({ leaseId, used: { tokens: 100.5 } });
  await fleet.routing.release({ leaseId, used: { tokens: 0 } });
  const task = await dispatch(fleet);
  expect((await quotaOf(fleet))?.used).toBe(150.5);
  await fleet.tasks.completeTask({ leaseId: task.leaseId, used: { tokens: 2_000 } });
  expect((await quotaOf(fleet))?.used).toBe(2_100.5);
  expect(await fleet.lease("job:x", tokens(0))).toMatchObject(BUSY);
});

scenario.concurrent("fractions add up exactly", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], ROOMY);
  await putQuota(fleet, { unit: "usd", limit: 0.3 });
  for (let n = 0; n < 3; n++) await fleet.grant("job:x", { costs: { usd: 0.1 } });
  expect(await fleet.lease("job:x", { costs: { usd: 1e-9 } })).toMatchObject(BUSY);
});

scenario.concurrent(
  "a cost above the limit is unroutable, and Explain gives the smallest change",
  async ({ fleet }) => {
    await fleet.put("a", ["job:*"], ROOMY);
    await putQuota(fleet, { unit: "tokens", limit: 1_000, window: HOUR });
    expect(await fleet.lease("job:x", { ...tokens(1_001), maxWait: HOUR })).toMatchObject(UNROUTABLE);
    const tooLarge = await fleet.explain("job:x", tokens(1_001));
    expect(obstaclesOf(tooLarge, "a")).toEqual(["OVER_QUOTA"]);
    expect(tooLarge.candidates[0]?.obstacles).toMatchObject([{ neededLimit: 1_001, fittingCosts: { tokens: 1_000 } }]);
    expect(tooLarge.suggestions[0]?.message).toContain(
      "cut the cost to 1000 tokens, or raise the limit of quota q to 1001",
    );

    await chosen(fleet, tokens(700));
    const { candidates, suggestions, retryAfter } = await fleet.explain("job:x", tokens(400));
    expect(candidates[0]?.obstacles).toMatchObject([
      {
        quota: "q",
        neededLimit: 1_100,
        fittingCosts: { tokens: 300 },
        detail: expect.stringMatching(/no room for 400 tokens: its use is 700; there will be room at 20/),
      },
    ]);
    expect(suggestions[0]?.message).toContain("cut the cost to 300 tokens, or raise its limit to 1100");
    expect(retryAfter).toBeDefined();
  },
);

scenario.concurrent("work goes round a provider that is over its quota, and says so", async ({ fleet }) => {
  await fleet.put("north", ["job:x"], ROOMY);
  await fleet.put("south", ["job:*"], ROOMY);
  await putQuota(fleet, { groups: ["north"], limit: 1, window: HOUR });
  expect(await chosen(fleet)).toBe("north");
  expect(await fleet.grant("job:x")).toMatchObject({
    selectedAgent: "south",
    routingReason: expect.stringContaining("others are over quota q"),
  });
});

scenario.concurrent("a grant that one quota refuses charges no other", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], ROOMY);
  await putQuota(fleet, { name: "wide", limit: 10, window: HOUR });
  await putQuota(fleet, { limit: 1 });
  await fleet.grant("job:x");
  expect(await fleet.lease("job:x")).toMatchObject(BUSY);
  expect((await quotaOf(fleet, "wide"))?.used).toBe(1);
});

scenario.concurrent("each agent, group or label value has an allowance of its own", async ({ fleet }) => {
  for (const name of ["a1", "a2", "b1"]) await fleet.put(name, ["job:*"], { ...ROOMY, group: name[0] });
  const grants = async (requirement: string, fields = {}) => {
    let count = 0;
    while ((await fleet.lease(requirement, fields)).leaseId) count++;
    return count;
  };
  await putQuota(fleet, { name: "heavy", capabilities: ["job:h"], per: QuotaScope.AGENT, unit: "room", limit: 9 });
  await putQuota(fleet, { name: "each", capabilities: ["job:g"], per: QuotaScope.GROUP, limit: 2 });
  await putQuota(fleet, { capabilities: ["job:l"], per: QuotaScope.LABEL, label: "constructor", limit: 3 });
  expect(await grants("job:h", { costs: { room: 4 } })).toBe(6);
  expect(await grants("job:g")).toBe(4);
  expect([await grants("job:l"), await grants("job:l", { labels: { other: "x" } })]).toEqual([3, 0]);
  expect(await grants("job:l", { labels: { constructor: "x" } })).toBe(3);
  expect(await fleet.explain("job:l", { labels: { constructor: "x" } })).toMatchObject(BUSY);
  expect((await fleet.explain("job:l", { labels: { constructor: "y" } })).selectedAgent).not.toBe("");
});

scenario.concurrent("small costs do not starve a large one, but a higher priority passes it", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], ROOMY);
  await putQuota(fleet, { unit: "tokens", limit: 10 });
  const small = await fleet.grant("job:x", tokens(4));
  const large = await queue(fleet, "job:x", tokens(9));
  expect(await fleet.lease("job:y", { ...tokens(2), principal: "user:other" })).toMatchObject(BUSY);
  expect((await quotaOf(fleet))?.allowances).toMatchObject([{ used: 4, reserved: 9 }]);
  await chosen(fleet, { ...tokens(2), priority: 1 });
  await fleet.release(small);
  await large.answer;
  await fleet.grant("job:x", tokens(1));
});

scenario.concurrent("a large cost that no agent can take holds nothing back", async ({ fleet }) => {
  await fleet.put("big", ["job:big"], ROOMY);
  await fleet.put("a", ["job:x"], ROOMY);
  await putQuota(fleet, { unit: "tokens", limit: 10 });
  await fleet.grant("job:x", tokens(4));
  await queue(fleet, "job:big", tokens(9));
  const small = await queue(fleet, "job:x", tokens(2));
  await fleet.agents.setAgentState({ agentName: "big", draining: true });
  await small.answer;
  expect(await waiterCount(fleet)).toBe(1);
});

scenario.concurrent(
  "a tenant that has spent its own budget keeps none of a shared quota from others",
  async ({ fleet }) => {
    await putWorker(fleet, "w", ROOMY);
    await putQuota(fleet, { name: "budget", per: QuotaScope.PRINCIPAL, unit: "tokens", limit: 10, window: HOUR });
    await putQuota(fleet, { unit: "tokens", limit: 10 });
    await fleet.grant("job:x", { ...tokens(6), principal: "user:ana" });
    const task = await dispatch(fleet, { ...tokens(9), principal: "user:ana" });
    await fleet.grant("job:x", { ...tokens(4), principal: "user:bo" });
    expect(await getTask(fleet, task)).toMatchObject({
      state: TaskState.QUEUED,
      routingReason: expect.stringContaining("quota budget"),
    });
  },
);

scenario.concurrent("a change of limit, or deleting and putting again, keeps a window's use", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], ROOMY);
  await putQuota(fleet, { limit: 1, window: HOUR });
  await chosen(fleet);
  await fleet.policy.deleteQuota({ quotaName: "q" });
  await expectFailure(quotaOf(fleet), Code.NotFound, "quota_name");
  expect((await putQuota(fleet, { limit: 2, window: HOUR })).quota?.used).toBe(1);
});

scenario.concurrent(
  "a bad quota or amount is refused with its field, and a doubtful one is warned of",
  async ({ fleet }) => {
    await fleet.put("one", ["job:*"], { group: "team" });
    await expectInvalid(putQuota(fleet, {}), "quota.limit", "above 0");
    await expectInvalid(putQuota(fleet, { limit: -1 }), "quota.limit");
    await expectInvalid(putQuota(fleet, { limit: Number.NaN }), "quota.limit");
    await expectInvalid(putQuota(fleet, { limit: 0.5 }), "whole number");
    await expectInvalid(putQuota(fleet, { limit: 1, window: { seconds: 0n } }), "quota.window");
    await expectInvalid(putQuota(fleet, { limit: 1, per: QuotaScope.LABEL }), "quota.label");
    await expectInvalid(putQuota(fleet, { limit: 1, label: "team" }), "quota.label");
    await expectInvalid(putQuota(fleet, { limit: 1, defaultCost: 2 }), "quota.default_cost");
    await expectInvalid(putQuota(fleet, { limit: 1, groups: ["a, b"] }), "quota.groups[0]", "two entries");
    await expectInvalid(fleet.lease("job:x", tokens(-1)), 'costs["tokens"]');
    await expectInvalid(fleet.lease("job:x", tokens(Infinity)), "costs");
    await expectInvalid(fleet.lease("job:x", { costs: { a: 1, A: 2 } }), "twice");
    const { leaseId } = await fleet.grant("job:x");
    await expectInvalid(fleet.routing.release({ leaseId, used: { tokens: -1 } }), "used");
    const { warnings } = await putQuota(fleet, {
      groups: ["one", "nobody-*", "te*"],
      unit: "u",
      defaultCost: 5,
      limit: 2,
    });
    expect(warnings).toEqual([
      expect.stringContaining('"nobody-*" matches no group'),
      expect.stringContaining('name its group "team"'),
      expect.stringContaining("default_cost is above its limit"),
    ]);
  },
);

scenario.concurrent("parents that hold all of a quota which their children need are a deadlock", async ({ fleet }) => {
  await fleet.put("planner", ["job:*"], ROOMY);
  await fleet.put("searcher", ["tool:*"], ROOMY);
  await putQuota(fleet, { per: QuotaScope.PRINCIPAL, limit: 2 });
  const [first, second] = [await fleet.grant("job:x"), await fleet.grant("job:x")];
  const older = await queue(fleet, "tool:x", { parentLeaseId: first.leaseId });
  const refusal = await fleet.lease("tool:x", { parentLeaseId: second.leaseId, maxWait: { seconds: 50n } });
  expect(refusal).toMatchObject({ ...UNROUTABLE, retryable: false });
  expect(refusal.routingReason).toMatch(/^deadlock: tool:x waits for room in quota q .*, held on planner, whose/);
  await fleet.release(second);
  expect(await older.answer).toMatchObject({ selectedAgent: "searcher" });
});

scenario.concurrent("what was used counts for as long as the window is now", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], ROOMY);
  await putQuota(fleet, { limit: 1, window: HOUR });
  await chosen(fleet);
  await putQuota(fleet, { limit: 1, window: { seconds: 36_000n } });
  expect(durationMs((await fleet.lease("job:x")).retryAfter)).toBeGreaterThan(35_000_000);
  const { answer } = await queue(fleet, "job:x");
  await putQuota(fleet, { limit: 1, window: { seconds: 1n } });
  expect(await answer).toMatchObject({ selectedAgent: "a" });
});

scenario.concurrent(
  "delegated work passes a large cost only if its parent holds some of the quota",
  async ({ fleet }) => {
    await fleet.put("lead", ["job:*"], ROOMY);
    await fleet.put("gpu", ["tool:*"], ROOMY);
    await putQuota(fleet, { capabilities: ["tool:*", "job:heavy"], unit: "tokens", limit: 10 });
    const [light, heavy] = [await fleet.grant("job:light"), await fleet.grant("job:heavy", tokens(2))];
    await queue(fleet, "tool:x", tokens(10));
    expect(await fleet.lease("tool:x", { ...tokens(2), parentLeaseId: light.leaseId })).toMatchObject(BUSY);
    await fleet.grant("tool:x", { ...tokens(2), parentLeaseId: heavy.leaseId });
  },
);
