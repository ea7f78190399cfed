import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { LeaseState, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { BUSY, type LeaseFields, pagesOf } from "../support/fleet.js";
import { beforeDeadline } from "../support/waits.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

function millisecondsBetween(from: Timestamp | undefined, to: Timestamp | undefined): number {
  return from && to ? timestampMs(to) - timestampMs(from) : Number.NaN;
}

scenario("a grant, its record and its release tell one story", async ({ fleet }) => {
  await fleet.put("p1", ["job:*", "tool:git/*"], { group: "pool", endpoint: "https://p1.example/run" });
  const grant = await fleet.lease(["tool:git/push", "JOB:sync"], { labels: { run: "7" }, priority: 3 });
  const { routingReason, fencingToken, expireTime } = grant;
  const decision = { selectedAgent: "p1", matchedCapabilities: ["tool:git/*", "job:*"], routingReason };
  const held = { ...decision, slot: 0, ttl: { seconds: 60n }, agentEndpoint: "https://p1.example/run" };
  expect(grant).toMatchObject({ ...held, outcome: Outcome.GRANTED, retryable: false });
  expect(routingReason).toContain("tool:git/*");

  const live = await fleet.getLease(grant);
  expect(live).toMatchObject({ ...held, fencingToken, expireTime, state: LeaseState.ACTIVE, group: "pool" });
  expect(live).toMatchObject({ labels: { run: "7" }, priority: 3, endReason: "" });
  expect(live?.route).toMatchObject({ requiredCapabilities: ["tool:git/push", "job:sync"], principal: "anonymous" });
  expect(live?.endTime).toBeUndefined();
  expect(millisecondsBetween(live?.createTime, expireTime)).toBe(60_000);

  await fleet.put("p1", []);
  expect(await fleet.release(grant)).toMatchObject({ ...decision, state: LeaseState.RELEASED });
  expect(await fleet.getLease(grant)).toEqual({ ...live, state: LeaseState.RELEASED, endTime: expect.anything() });
});

scenario("a repeated release leaves the next holder's slot alone", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const first = await fleet.grant("job:a");
  const [released, twin] = await Promise.all([fleet.release(first), fleet.release(first)]);
  expect(twin).toEqual(released);
  await fleet.grant("job:a");
  expect(await fleet.release(first)).toEqual(released);
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
  await expectFailure(fleet.routing.renew({ leaseId: first.leaseId }), Code.FailedPrecondition, first.leaseId);
});

scenario("a freed slot is used again, and fencing tokens grow across agents", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 3 });
  await fleet.put("other", ["tool:*"]);
  const grants = [await fleet.grant("job:a"), await fleet.grant("job:a"), await fleet.grant("job:a")] as const;
  await fleet.release(grants[1]);
  const all = [...grants, await fleet.grant("tool:a"), await fleet.grant("job:a")];
  expect(all.map(({ slot }) => slot)).toEqual([0, 1, 2, 0, 1]);
  let last = 0n;
  for (const { fencingToken } of all) {
    expect(fencingToken).toBeGreaterThan(last);
    last = fencingToken;
  }
});

scenario("an unrenewed lease expires for good, and a renewed one lives on", async ({ fleet }) => {
  await fleet.put("solo", ["*"], { capacity: 2 });
  const kept = await beforeDeadline(async (seconds) => {
    const grant = await fleet.grant("job:a", { ttl: { seconds } });
    await fleet.routing.renew({ leaseId: grant.leaseId, ttl: { seconds: 600n } });
    return grant;
  });
  const lost = await fleet.grant("job:a", { ttl: kept.ttl });
  await expect.poll(async () => (await fleet.getLease(lost))?.state).toBe(LeaseState.EXPIRED);
  expect(millisecondsBetween(lost.expireTime, (await fleet.getLease(lost))?.endTime)).toBeGreaterThanOrEqual(0);
  await expectFailure(fleet.routing.renew({ leaseId: lost.leaseId }), Code.FailedPrecondition, "expired");
  expect((await fleet.grant("job:a")).slot).toBe(lost.slot);
  expect((await fleet.release(lost)).state).toBe(LeaseState.EXPIRED);
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
  expect((await fleet.getLease(kept))?.state).toBe(LeaseState.ACTIVE);
});

scenario("a renewal counts from now, also when it shortens, and its TTL becomes the lease's own", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const { leaseId, expireTime, fencingToken } = await fleet.grant("job:a", { ttl: { seconds: 86_400n } });
  const ttl = { seconds: 90n, nanos: 500_000_000 };
  const shortened = await fleet.routing.renew({ leaseId, ttl });
  expect(millisecondsBetween(expireTime, shortened.expireTime)).toBeLessThan(-80_000_000);
  const again = await fleet.routing.renew({ leaseId });
  expect(again.ttl).toMatchObject(ttl);
  expect(await fleet.getLease({ leaseId })).toMatchObject({ ttl, fencingToken, expireTime: again.expireTime });
});

scenario("a TTL outside 1s to 24h is refused", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const { leaseId } = await fleet.grant("job:a");
  for (const ttl of [{}, { nanos: 999_999_999 }, { seconds: -5n }, { seconds: 86_401n }, { seconds: 2n ** 62n }]) {
    await expectInvalid(fleet.lease("job:a", { ttl }), "ttl");
    await expectInvalid(fleet.routing.renew({ leaseId, ttl }), "ttl");
  }
});

scenario("labels are bounded", async ({ fleet }) => {
  const tooMany = Object.fromEntries(numbered("k", 33).map((key) => [key, "v"]));
  for (const labels of [tooMany, { ["k".repeat(64)]: "v" }, { k: "v".repeat(256) }]) {
    await expectInvalid(fleet.lease("job:a", { labels }), "labels");
  }
});

scenario.for(["release", "renew", "getLease"] as const)("%s needs a known lease", async (rpc, { fleet }) => {
  for (const leaseId of ["unknown", "00000000-0000-4000-8000-000000000000", "'; select 1 --"]) {
    await expectFailure(fleet.routing[rpc]({ leaseId }), Code.NotFound);
  }
  await expectInvalid(fleet.routing[rpc]({}), "lease_id");
});

scenario("leases are listed newest first, in pages that a new lease does not shift", async ({ fleet }) => {
  await fleet.put("solo", ["*"], { capacity: 100 });
  const grants = await Promise.all(numbered("job:", 60).map((requirement) => fleet.grant(requirement)));
  const newestFirst = grants.sort((a, b) => Number(b.fencingToken - a.fencingToken)).map(({ leaseId }) => leaseId);
  const pages = await pagesOf(async (pageToken) => {
    const page = await fleet.routing.listLeases({ pageToken });
    await fleet.grant("job:late");
    return page;
  });
  expect(pages.map(({ leases }) => leases.length)).toEqual([50, 10]);
  expect(pages.flatMap(({ leases }) => leases.map(({ leaseId }) => leaseId))).toEqual(newestFirst);
  await expectInvalid(fleet.routing.listLeases({ pageSize: -1 }), "page_size");
  await expectInvalid(fleet.routing.listLeases({ pageToken: "made-up" }), "page_token");
});

scenario("leases are filtered by state, agent or group, principal and labels", async ({ fleet }) => {
  for (const name of ["p1", "p2"]) await fleet.put(name, ["*"], { group: "pool" });
  await fleet.put("solo", ["*"]);
  const grant = (agent: string, fields: LeaseFields) => fleet.grant("job:a", { agent, ...fields });
  await grant("p1", { principal: "user:a", labels: { team: "x", run: "1" } });
  await fleet.release(await grant("p2", { principal: "user:b", labels: { team: "x" } }));
  await grant("solo", { principal: "user:a" });
  const found = async (filter: Parameters<typeof fleet.routing.listLeases>[0]): Promise<string[]> =>
    (await fleet.routing.listLeases(filter)).leases.map(({ selectedAgent }) => selectedAgent);
  expect(await found({ state: LeaseState.ACTIVE })).toEqual(["solo", "p1"]);
  expect(await found({ state: LeaseState.RELEASED })).toEqual(["p2"]);
  expect(await found({ agent: "POOL" })).toEqual(["p2", "p1"]);
  expect(await found({ agent: "p1" })).toEqual(["p1"]);
  expect(await found({ principal: "user:a", agent: "pool" })).toEqual(["p1"]);
  expect(await found({ labels: { team: "x" } })).toEqual(["p2", "p1"]);
  expect(await found({ labels: { team: "x", run: "1" } })).toEqual(["p1"]);
  expect(await found({ labels: { $ne: "x" } })).toEqual([]);
  await expectInvalid(fleet.routing.listLeases({ state: 99 as LeaseState }), "state");
});
