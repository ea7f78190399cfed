import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { dispatch } from "../support/tasks.js";
import { untilWaiting } from "../support/waits.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

scenario("a lease is found by request id, requirement, owner and time, live or ended", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 3 });
  const requestId = "ördér 'one'";
  const ended = await fleet.grant("job:a", { requestId, principal: "ann" });
  const live = await fleet.grant("job:b", { requestId, principal: "bob" });
  const other = await fleet.grant("job:b");
  await fleet.release(ended);
  const found = async (filter: object) => (await fleet.routing.listLeases(filter)).leases.map(({ leaseId }) => leaseId);

  expect(await found({ requestId })).toEqual([live.leaseId, ended.leaseId]);
  expect(await found({ requestId, state: LeaseState.ACTIVE })).toEqual([live.leaseId]);
  expect(await found({ requestId, owner: "anonymous", principal: "ann" })).toEqual([ended.leaseId]);
  expect(await found({ requestId: "another" })).toEqual([]);
  for (const state of [undefined, LeaseState.ACTIVE]) {
    expect(await found({ state, capability: "JOB:B" })).toEqual([other.leaseId, live.leaseId]);
    expect(await found({ state, owner: "ann" })).toEqual([]);
    const all = (await fleet.routing.listLeases({ state })).leases;
    const times = all.map(({ createTime }) => (createTime ? timestampMs(createTime) : 0));
    for (const time of [...times, Date.now() + 1e6]) {
      const from = all.filter((_, at) => (times[at] ?? 0) >= time).map(({ leaseId }) => leaseId);
      expect(await found({ state, startTime: timestampFromMs(time) })).toEqual(from);
      expect(await found({ state, endTime: timestampFromMs(time) })).toHaveLength(all.length - from.length);
    }
  }
  await expectInvalid(found({ startTime: timestampFromMs(2), endTime: timestampFromMs(1) }), "end_time");
});

scenario("a waiter is found by id, request id, label, requirement and time, and explained", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"], { acceptsTasks: true });
  const held = await fleet.grant("job:a");
  const labels = { order: "7" };
  const call = fleet.lease("job:b", { requestId: "call", labels, principal: "ann", maxWait: { seconds: 60n } });
  await untilWaiting(fleet, 1);
  const { taskId } = await dispatch(fleet, { requiredCapabilities: ["job:c"], requestId: "task" });
  const { waiters } = await fleet.routing.listWaiters({});
  expect(waiters).toMatchObject([
    { labels, route: { forTask: false } },
    { taskId, route: { forTask: true } },
  ]);
  const [waiterId] = waiters.map((waiter) => waiter.waiterId);
  const found = async (filter: object) => (await fleet.routing.listWaiters(filter)).waiters.map((it) => it.waiterId);

  for (const filter of [{ waiterId }, { requestId: "call" }, { labels }, { capability: "job:b" }, { principal: "ann" }])
    expect(await found(filter)).toEqual([waiterId]);
  expect(await found({ requestId: "task", startTime: waiters[0]?.createTime })).toEqual([taskId]);
  expect(await found({ endTime: waiters[0]?.createTime })).toEqual([]);
  expect(await fleet.routing.explain({ waiterId })).toMatchObject({ outcome: Outcome.BUSY, route: waiters[0]?.route });
  await fleet.tasks.cancelTask({ taskId });
  await fleet.release(held);
  await call;
  await expectFailure(fleet.routing.explain({ waiterId }), Code.NotFound, "no longer waits");
});

scenario(
  "a refusal is found by id and label, and is explained as made, or again with its labels",
  async ({ fleet }) => {
    await fleet.put("wide", ["job:*"], { capacity: 3 });
    await fleet.admin.applyFleet({ quotas: [{ name: "each", limit: 1, per: QuotaScope.LABEL, label: "order" }] });
    const labels = { order: "7" };
    const held = await fleet.grant("job:a", { labels });
    const { routingReason } = await fleet.lease("job:a", { labels });
    const { decisions } = await fleet.audit.listDecisions({ labels });
    expect(decisions).toMatchObject([
      { outcome: Outcome.BUSY, labels },
      { leaseId: held.leaseId, labels },
    ]);
    for (const decision of decisions)
      expect((await fleet.audit.listDecisions({ decisionId: decision.decisionId })).decisions).toEqual([decision]);

    const decisionId = decisions[0]?.decisionId;
    expect((await fleet.routing.explain({ decisionId, decideAgain: true })).outcome).toBe(Outcome.BUSY);
    await fleet.release(held);
    expect(await fleet.routing.explain({ decisionId })).toMatchObject({ outcome: Outcome.BUSY, routingReason });
    expect((await fleet.routing.explain({ decisionId, decideAgain: true })).outcome).toBe(Outcome.GRANTED);
    await expectFailure(fleet.routing.explain({ decisionId: "unknown" }), Code.NotFound);
    await expectInvalid(fleet.routing.explain({ decisionId, leaseId: held.leaseId }), "comes with other fields");
  },
);

scenario("a lease is found by its id, and by any lease that it was delegated from", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 4 });
  await fleet.put("second", ["tool:b"]);
  await fleet.put("third", ["tool:c"]);
  const root = await fleet.grant("job:a");
  const child = await fleet.grant("tool:b", { parentLeaseId: root.leaseId });
  const grandchild = await fleet.grant("tool:c", { parentLeaseId: child.leaseId });
  await fleet.grant("job:a");
  const found = async (filter: object) => (await fleet.routing.listLeases(filter)).leases.map(({ leaseId }) => leaseId);
  for (const state of [undefined, LeaseState.ACTIVE]) {
    expect(await found({ state, leaseId: child.leaseId })).toEqual([child.leaseId]);
    expect(await found({ state, leaseId: child.leaseId, agent: "wide" })).toEqual([]);
    expect(await found({ state, delegatedFrom: root.leaseId })).toEqual([grandchild.leaseId, child.leaseId]);
    expect(await found({ state, delegatedFrom: grandchild.leaseId })).toEqual([]);
  }
  await expectInvalid(fleet.routing.listLeases({ leaseId: "x".repeat(256) }), "lease_id");
});

scenario("a route is explained whole, with a chain whose leases have ended", async ({ fleet }) => {
  await fleet.put("planner", ["action:plan"]);
  await fleet.put("coder", ["job:*"]);
  const parent = await fleet.grant("action:plan", { delegationScope: { capabilities: ["job:a"] } });
  const { routingReason } = await fleet.lease("job:b", { parentLeaseId: parent.leaseId, excludedAgents: ["planner"] });
  await fleet.release(parent);
  const route = (await fleet.audit.listDecisions({ outcome: Outcome.UNROUTABLE })).decisions[0]?.route;
  expect(await fleet.routing.explain({ route })).toMatchObject({ outcome: Outcome.UNROUTABLE, routingReason, route });
  const anyone = { requiredCapabilities: ["job:b"], principal: "*" };
  expect((await fleet.routing.explain({ route: anyone })).outcome).toBe(Outcome.GRANTED);
  expect((await fleet.routing.explain({ route: { ...anyone, forTask: true } })).outcome).toBe(Outcome.UNROUTABLE);
});

scenario("a search of agents finds a pattern that covers the text", async ({ fleet }) => {
  await fleet.put("hub", ["tool:github/*"]);
  await fleet.put("lab", ["tool:gitlab/*"]);
  expect((await fleet.agents.listAgents({ query: "tool:GitHub/create_issue" })).agents).toMatchObject([
    { name: "hub" },
  ]);
});
