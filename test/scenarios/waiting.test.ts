import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { type LeaseResponse, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { BUSY, type Fleet, fleetOf, type LeaseFields, UNROUTABLE, UNROUTABLE_FOR_NOW } from "../support/fleet.js";
import { beforeDeadline, liveLeaseIds, queue, untilWaiting, waiterCount } from "../support/waits.js";
import { expectInvalid, scenario } from "./scenario.js";

const PROTOCOLS = ["connect", "grpc", "grpc-web"] as const;

async function fullAgent(fleet: Fleet): Promise<LeaseResponse> {
  await fleet.put("solo", ["job:*"]);
  return fleet.grant("job:held");
}

/** Queues the requests in order for one slot, and returns their names in the order served. */
async function orderServed(fleet: Fleet, requests: Record<string, LeaseFields>): Promise<string[]> {
  const held = await fullAgent(fleet);
  const served: string[] = [];
  const finished: Promise<unknown>[] = [];
  for (const [name, fields] of Object.entries(requests)) {
    const { answer } = await queue(fleet, "job:a", fields);
    finished.push(
      answer.then((lease) => {
        served.push(name);
        return fleet.release(lease);
      }),
    );
  }
  await Promise.all([fleet.release(held), ...finished]);
  return served;
}

scenario.concurrent("waiters are served by priority, then arrival, whatever they ask for", async ({ fleet }) => {
  const other = { requiredCapabilities: ["job:b"] };
  const requests = { low: { priority: -1 }, first: {}, second: other, third: { agent: "solo" }, fourth: {} };
  const served = await orderServed(fleet, { ...requests, high: { priority: 5 } });
  expect(served).toEqual(["high", "first", "second", "third", "fourth", "low"]);
});

scenario.concurrent("principals of one priority take turns", async ({ fleet }) => {
  const [a, b, c] = [{ principal: "user:a" }, { principal: "user:b" }, { principal: "user:c" }];
  const served = await orderServed(fleet, { a1: a, a2: a, a3: a, b1: b, b2: b, c1: c });
  expect(served).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
});

scenario.concurrent("a waiter that cannot be placed blocks nobody", async ({ fleet }) => {
  const held = await fullAgent(fleet);
  const blocked = await queue(fleet, "job:a", { priority: 9, excludedAgents: ["solo"], waitForAgent: true });
  const behind = await queue(fleet, "job:a");
  await fleet.release(held);
  await fleet.release(await behind.answer);
  await fleet.grant("job:a");
  await fleet.put("other", ["job:*"]);
  expect(await blocked.answer).toMatchObject({ selectedAgent: "other" });
});

scenario.concurrent("a newcomer never takes a slot from a waiter that fits it", async ({ fleet }) => {
  let held = await fullAgent(fleet);
  for (let round = 0; round < 5; round++) {
    const { answer } = await queue(fleet, "job:a");
    const released = fleet.release(held);
    const newcomers = await Promise.all(Array.from({ length: 5 }, () => fleet.lease("job:b", { priority: 9 })));
    for (const newcomer of newcomers) expect(newcomer).toMatchObject(BUSY);
    [held] = await Promise.all([answer, released]);
    expect(held.outcome).toBe(Outcome.GRANTED);
  }
});

scenario.concurrent("only a retryable refusal waits, unless wait_for_agent is set", async ({ fleet }) => {
  expect(await fleet.lease("job:a", { maxWait: { seconds: 3_600n } })).toMatchObject(UNROUTABLE);
  expect(await fleet.lease("job:a", { waitForAgent: true })).toMatchObject(UNROUTABLE);
  expect(await fleet.lease("job:a", { waitForAgent: true, maxWait: { nanos: 50_000_000 } })).toMatchObject(UNROUTABLE);
  for (const seconds of [-1n, 86_401n]) await expectInvalid(fleet.lease("job:a", { maxWait: { seconds } }), "max_wait");
});

scenario.concurrent("a wait that runs out returns the current refusal", async ({ fleet }) => {
  await fullAgent(fleet);
  const routingReason = expect.stringContaining("draining");
  const { answer, due } = await beforeDeadline(async (seconds) => {
    await fleet.agents.setAgentState({ agentName: "solo", draining: false });
    await untilWaiting(fleet, 0);
    const due = performance.now() + Number(seconds) * 1_000;
    const { answer } = await queue(fleet, "job:a", { maxWait: { seconds }, priority: 2 });
    await fleet.agents.setAgentState({ agentName: "solo", draining: true });
    expect((await fleet.routing.listWaiters({})).waiters).toMatchObject([{ priority: 2, routingReason }]);
    return { answer, due };
  });
  expect(await answer).toMatchObject({ ...UNROUTABLE_FOR_NOW, routingReason });
  expect(performance.now()).toBeGreaterThan(due - 10);
  expect(await waiterCount(fleet)).toBe(0);
});

scenario.concurrent("an expiry wakes the queue, and the TTL counts from the grant", async ({ fleet }) => {
  const { leaseId } = await fullAgent(fleet);
  const { answer } = await queue(fleet, "job:a", { ttl: { seconds: 1n } });
  const { expireTime: freed = expect.fail() } = await fleet.routing.renew({ leaseId, ttl: { seconds: 2n } });
  const { expireTime = expect.fail() } = await answer;
  expect(timestampMs(expireTime)).toBeGreaterThanOrEqual(timestampMs(freed) + 1_000);
});

scenario.concurrent.for(PROTOCOLS)("a cancelled wait is withdrawn (%s)", async (protocol, { fleet, server }) => {
  const caller = fleetOf(connect(server, { namespace: fleet.namespace, protocol }));
  const held = await fullAgent(fleet);
  const abort = new AbortController();
  const { answer } = await queue(caller, "job:a", { requestId: "r" }, { signal: abort.signal });
  abort.abort();
  expect(await failureOf(answer)).toMatchObject({ code: Code.Canceled });
  await untilWaiting(fleet, 0);
  await fleet.release(held);
  expect(await liveLeaseIds(fleet)).toEqual([]);
  await caller.grant("job:a", { requestId: "r" });
});

scenario.concurrent.for(PROTOCOLS)(
  "a wait past its deadline is withdrawn (%s)",
  async (protocol, { fleet, server }) => {
    const caller = fleetOf(connect(server, { namespace: fleet.namespace, protocol }));
    const held = await fullAgent(fleet);
    const { answer } = await beforeDeadline(async (seconds) => {
      await untilWaiting(fleet, 0);
      return queue(caller, "job:a", {}, { timeoutMs: Number(seconds) * 1_000 });
    });
    expect(await failureOf(answer)).toMatchObject({ code: Code.DeadlineExceeded });
    await untilWaiting(fleet, 0);
    await fleet.release(held);
    expect(await liveLeaseIds(fleet)).toEqual([]);
  },
);
