import { expect, test } from "vitest";
import { Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { numbered } from "../scenarios/scenario.js";
import { freshNamespace } from "../support/clients.js";
import { BUSY, type Fleet, fleetOf } from "../support/fleet.js";
import { putQuota, ROOMY } from "../support/policy.js";
import { queue } from "../support/waits.js";
import { onEachDeployment, through } from "./deployment.js";

const HOUR = { seconds: 3_600n };
const tokens = (amount: number) => ({ costs: { tokens: amount } });

async function picksOf(fleet: Fleet, keys: readonly string[]): Promise<string[]> {
  const picks: string[] = [];
  for (const affinityKey of keys) {
    const grant = await fleet.grant("job:a", { affinityKey });
    await fleet.release(grant);
    picks.push(grant.selectedAgent);
  }
  return picks;
}

async function putCanary(fleet: Fleet): Promise<void> {
  for (const name of numbered("agent-", 6))
    await fleet.put(name, ["job:*"], { group: "pool", version: name < "agent-3" ? "1" : "2" });
  const targets = [
    { version: "1", weight: 2 },
    { version: "2", weight: 1 },
  ];
  await fleet.policy.putPreference({ preference: { name: "canary", tiers: [{ targets }] } });
}

onEachDeployment(({ pair, start }) => {
  test.each([
    ["held", undefined],
    ["in a window", HOUR],
  ])("two replicas together admit exactly a quota's limit, %s", async (_, window) => {
    const [a, b] = await pair();
    await a.put("solo", ["job:*"], ROOMY);
    await putQuota(a, { unit: "tokens", limit: 21, window });
    const answers = await Promise.all(
      Array.from({ length: 30 }, (_, at) => (at % 2 ? a : b).lease("job:a", tokens(3))),
    );
    expect(answers.filter(({ outcome }) => outcome === Outcome.GRANTED)).toHaveLength(7);
    for (const { policy } of [a, b]) expect((await policy.getQuota({ quotaName: "q" })).quota?.used).toBe(21);
  });

  test("room that one replica keeps for a large cost is kept on all, and given when another hears of `used`", async () => {
    const [a, b] = await pair();
    await a.put("solo", ["job:*"], ROOMY);
    await putQuota(a, { unit: "tokens", limit: 10, window: HOUR });
    const { leaseId } = await a.grant("job:a", tokens(6));
    const { answer } = await queue(b, "job:a", tokens(8));
    const fresh = through(await start(), a);
    for (const replica of [a, fresh]) expect(await replica.lease("job:a", tokens(1))).toMatchObject(BUSY);
    await fresh.routing.release({ leaseId, used: { tokens: 2 } });
    expect(await answer).toMatchObject({ selectedAgent: "solo" });
  });

  test("use, the split and each key's home survive a restart", async () => {
    const old = await start();
    const [first, control] = [fleetOf(await freshNamespace(old)), fleetOf(await freshNamespace(old))];
    const work = numbered("chat-", 8).flatMap((key) => [key, ""]);
    for (const fleet of [first, control]) {
      await putCanary(fleet);
      await putQuota(fleet, { name: "held", limit: 9 });
      await putQuota(fleet, { name: "hourly", unit: "tokens", limit: 99, window: HOUR });
      await fleet.put("other", ["tool:*"]);
      await fleet.grant("tool:a", tokens(5));
      await picksOf(fleet, work);
    }
    const expected = await picksOf(control, work);
    await old.close();
    const restarted = through(await start(), first);
    const { quotas } = await restarted.policy.listQuotas({});
    expect(quotas.map(({ used }) => used)).toEqual([1, 5 + work.length]);
    expect(await picksOf(restarted, work)).toEqual(expected);
    expect(new Set(expected).size).toBeGreaterThan(3);
  });

  test("a fresh replica names the agent that an old one then picks, by weight and by key", async () => {
    const [a, b] = await pair();
    await putCanary(a);
    await picksOf(b, ["", "", ""]);
    const fresh = through(await start(), a);
    for (const [at, affinityKey] of numbered("chat-", 6)
      .flatMap((key) => [key, ""])
      .entries()) {
      const { candidates } = await fresh.explain("job:a", { affinityKey });
      expect(await picksOf(at % 3 ? a : b, [affinityKey])).toEqual([candidates[0]?.agent]);
    }
  });
});
