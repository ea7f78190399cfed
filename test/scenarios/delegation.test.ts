import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { LeaseState, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { BUSY, type Fleet, obstaclesOf, UNROUTABLE } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { allow, allowNothing, deny, under } from "../support/rules.js";
import { liveLeaseIds, queue, waiterCount } from "../support/waits.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

const SHOP = { principal: "tenant:shop" };
const scoped = (...capabilities: string[]) => ({ delegationScope: { capabilities } });

async function generalists(fleet: Fleet, names: string[], capacity = 9): Promise<void> {
  await fleet.admin.applyFleet({ agents: names.map((name) => ({ name, capabilities: ["*"], capacity })) });
}

scenario.concurrent("a delegation inherits principal and priority, and records its chain", async ({ fleet }) => {
  await generalists(fleet, ["a", "b", "c"]);
  const root = await fleet.grant("job:a", { ...SHOP, priority: 3, agent: "a", ...scoped("job:*") });
  const child = await fleet.grant("job:a", { ...under(root), priority: 99, agent: "b", principal: "Tenant:Shop" });
  const chain = [
    { leaseId: root.leaseId, group: "a", ...scoped("job:*") },
    { leaseId: child.leaseId, group: "b" },
  ];
  expect(await fleet.getLease(await fleet.grant("job:a", under(child)))).toMatchObject({
    priority: 3,
    route: { ...SHOP, ...under(child), chain },
  });
  await expectInvalid(fleet.lease("job:a", { ...under(child), principal: "tenant:other" }), "principal");
});

scenario.concurrent("a delegation waits at its parent's priority, not at the one it states", async ({ fleet }) => {
  await generalists(fleet, ["solo"], 1);
  await fleet.put("boss", ["plan:*"], { capacity: 2 });
  const held = await fleet.grant("job:a");
  const low = await queue(fleet, "job:a", { ...under(await fleet.grant("plan:a")), priority: 99 });
  const high = await queue(fleet, "job:a", under(await fleet.grant("plan:a", { priority: 1 })));
  await fleet.release(held);
  const first = await Promise.race([low.answer, high.answer]);
  expect((await fleet.getLease(first))?.priority).toBe(1);
  await fleet.release(first);
  expect((await fleet.getLease(await low.answer))?.priority).toBe(0);
});

scenario.concurrent("the principal and every agent up the chain must be authorized", async ({ fleet }) => {
  await generalists(fleet, ["a", "b", "c"]);
  await allowNothing(fleet);
  await allow(fleet, "shop", ["tenant:shop"], ["job:all", "job:not-a", "job:not-b"]);
  await allow(fleet, "a", ["agent:a"], ["job:all", "job:not-shop", "job:not-b"]);
  await allow(fleet, "b", ["agent:b"], ["job:all", "job:not-shop", "job:not-a"]);
  const root = await fleet.grant("job:all", { ...SHOP, agent: "a" });
  const child = await fleet.grant("job:all", { ...under(root), agent: "b" });
  await fleet.grant("job:all", under(child));
  for (const [work, who] of Object.entries({
    "job:not-shop": "tenant:shop",
    "job:not-a": "agent:a",
    "job:not-b": "agent:b",
  })) {
    expect(await fleet.lease(work, under(child))).toMatchObject({
      ...UNROUTABLE,
      routingReason: expect.stringContaining(`not authorized for ${who}`),
    });
    expect(obstaclesOf(await fleet.explain(work, under(child)), "c")).toEqual(["NOT_AUTHORIZED"]);
  }
});

scenario.concurrent(
  "scopes only narrow, an empty one forbids delegation, and none binds its own lease",
  async ({ fleet }) => {
    await generalists(fleet, ["a", "b", "c"]);
    const root = await fleet.grant("job:a", { agent: "a", ...scoped("tool:get-*") });
    const child = await fleet.grant("tool:get-x", { ...under(root), agent: "b", ...scoped("tool:*-x") });
    await fleet.grant("tool:get-x", under(child));
    for (const work of [["tool:put-x"], ["tool:get-y"], ["tool:get-x", "job:a"]]) {
      expect(await fleet.lease(work, under(child))).toMatchObject(UNROUTABLE);
      expect(new Set(obstaclesOf(await fleet.explain(work, under(child)), "c"))).toEqual(new Set(["NOT_AUTHORIZED"]));
    }
    const sealed = await fleet.grant("job:a", scoped());
    expect((await fleet.getLease(sealed))?.delegationScope).toMatchObject({ capabilities: [] });
    expect(await fleet.lease("job:a", under(sealed))).toMatchObject(UNROUTABLE);
  },
);

scenario.concurrent("no instance of a group in the chain is eligible, even when pinned", async ({ fleet }) => {
  for (const name of ["pool-1", "pool-2"]) await register(fleet, name, ["*"], { group: "pool" });
  await generalists(fleet, ["b"]);
  const root = await fleet.grant("job:a", { agent: "pool-1" });
  const child = await fleet.grant("job:a", { ...under(root), preferredAgents: ["pool"] });
  expect(child.selectedAgent).toBe("b");
  expect(await fleet.lease("job:a", { ...under(child), agent: "pool-2" })).toMatchObject(UNROUTABLE);
  expect(obstaclesOf(await fleet.explain("job:a", under(child)), "pool-2")).toEqual(["IN_DELEGATION_CHAIN"]);
});

scenario.concurrent("a chain is 8 delegations deep at most, and ends with its root", async ({ fleet }) => {
  await generalists(fleet, numbered("agent-", 10));
  const root = await fleet.grant("job:a");
  let last = root;
  for (let depth = 1; depth <= 8; depth++) last = await fleet.grant("job:a", under(last));
  await expectFailure(fleet.lease("job:a", under(last)), Code.ResourceExhausted, "8");
  await fleet.release(root);
  expect(await liveLeaseIds(fleet)).toEqual([]);
  expect((await fleet.getLease(last))?.state).toBe(LeaseState.REVOKED);
});

scenario("a tree has 1,000 live descendants at most, at any depth and with its waiters", async ({ fleet }) => {
  await generalists(fleet, ["a", "b", "c"], 2_000);
  const root = await fleet.grant("job:a", { agent: "a" });
  const child = await fleet.grant("job:a", { ...under(root), agent: "b" });
  const { answer } = await queue(fleet, "job:a", { ...under(root), agent: "a", waitForAgent: true });
  const requests = Array.from({ length: 999 }, () => ({ requiredCapabilities: ["job:a"], ...under(child) }));
  const { results } = await fleet.routing.batchLease({ requests });
  expect(results.findIndex(({ result }) => result.case === "error")).toBe(998);
  await expectFailure(fleet.lease("job:a", under(root)), Code.ResourceExhausted, "1000");
  await fleet.release(child);
  await fleet.grant("job:a", under(root));
  await fleet.release(root);
  await expectFailure(answer, Code.FailedPrecondition);
});

const ENDINGS: Record<string, (fleet: Fleet, leaseId: string) => Promise<unknown>> = {
  "is released": (fleet, leaseId) => fleet.release({ leaseId }),
  expires: ({ routing }, leaseId) => routing.renew({ leaseId, ttl: { seconds: 1n } }),
  "loses its agent": ({ agents }) => agents.deleteAgent({ agentName: "b", force: true }),
  async "loses its authority"(fleet, leaseId) {
    await deny(fleet, "stop", ["agent:a"], ["*"], ["b"]);
    await expectFailure(fleet.routing.renew({ leaseId }), Code.PermissionDenied, "agent:a");
  },
};

for (const [how, end] of Object.entries(ENDINGS))
  scenario.concurrent(`a parent that ${how} ends the leases and waits below it, and no others`, async ({ fleet }) => {
    await generalists(fleet, ["a", "b", "c", "d", "e"], 1);
    const root = await fleet.grant("job:a", { agent: "a" });
    const sibling = await fleet.grant("job:a", { ...under(root), agent: "e" });
    const parent = await fleet.grant("job:a", { ...under(root), agent: "b" });
    const child = await fleet.grant("job:a", { ...under(parent), agent: "c" });
    const grandchild = await fleet.grant("job:a", under(child));
    const below = await queue(fleet, "job:a", { ...under(child), agent: "d" });
    const outsider = await queue(fleet, "job:a", { agent: "d" });
    await end(fleet, parent.leaseId);
    await expectFailure(below.answer, Code.FailedPrecondition, child.leaseId);
    expect(await liveLeaseIds(fleet)).toEqual(
      [root, sibling, await outsider.answer].map(({ leaseId }) => leaseId).sort(),
    );
    expect(await fleet.getLease(child)).toMatchObject({
      state: LeaseState.REVOKED,
      endReason: expect.stringContaining(parent.leaseId),
    });
    await expectFailure(fleet.routing.renew({ leaseId: grandchild.leaseId }), Code.FailedPrecondition, "revoked");
    await expectFailure(fleet.lease("job:a", under(parent)), Code.FailedPrecondition, "parent_lease_id");
  });

scenario.concurrent(
  "a waiting delegation is not placed while a delegating agent lacks authority",
  async ({ fleet }) => {
    await generalists(fleet, ["a", "b"], 1);
    const root = await fleet.grant("job:a", { agent: "a" });
    const held = await fleet.grant("job:a");
    expect(await fleet.lease("job:a", under(root))).toMatchObject(BUSY);
    const { answer } = await queue(fleet, "job:a", under(root));
    await deny(fleet, "stop", ["agent:a"]);
    await fleet.release(held);
    expect(await waiterCount(fleet)).toBe(1);
    await fleet.policy.deleteRule({ ruleName: "stop" });
    expect(await answer).toMatchObject({ outcome: Outcome.GRANTED, selectedAgent: "b" });
  },
);
