import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { type BatchLeaseResponse, type LeaseResponse, LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { BUSY, UNROUTABLE } from "../support/fleet.js";
import { liveLeaseIds, queue } from "../support/waits.js";
import { expectInvalid, scenario } from "./scenario.js";

const job = { requiredCapabilities: ["job:a"] };

function response(value: object): object {
  return { result: { case: "response", value } };
}

function error(code: Code, mention: string): object {
  return { result: { case: "error", value: { code, message: expect.stringContaining(mention) } } };
}

function responses({ results }: BatchLeaseResponse): LeaseResponse[] {
  return results.flatMap(({ result }) => (result.case === "response" ? [result.value] : []));
}

scenario("a batch is decided in order, and one bad request spoils no other", async ({ fleet }) => {
  await fleet.put("pair", ["job:*"], { capacity: 2 });
  const cases: [object, object][] = [
    [job, response({ slot: 0, selectedAgent: "pair" })],
    [{ requiredCapabilities: ["job:*"] }, error(Code.InvalidArgument, "required_capabilities")],
    [{ ...job, labels: { note: "a\0b" } }, error(Code.InvalidArgument, "labels")],
    [{ ...job, agent: "ghost" }, error(Code.NotFound, "ghost")],
    [{ ...job, maxWait: { seconds: 1n } }, error(Code.InvalidArgument, "max_wait")],
    [{ ...job, namespace: "default" }, error(Code.InvalidArgument, "namespace")],
    [{ ...job, requestId: "r", parentLeaseId: "\0" }, error(Code.InvalidArgument, "parent_lease_id")],
    [{ requiredCapabilities: ["tool:a"] }, response(UNROUTABLE)],
    [{ ...job, namespace: fleet.namespace }, response({ slot: 1 })],
    [job, response(BUSY)],
  ];
  const { results } = await fleet.routing.batchLease({ requests: cases.map(([request]) => request) });
  expect(results).toMatchObject(cases.map(([, result]) => result));
  expect(await liveLeaseIds(fleet)).toHaveLength(2);
});

scenario("request ids hold within a batch, between batches and with Lease", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 9 });
  const request = { ...job, requestId: "r" };
  const requests = [request, request, { ...request, agent: "wide" }];
  const batch = await fleet.routing.batchLease({ requests });
  const lease = await fleet.routing.lease(request);
  expect(batch.results).toMatchObject([response(lease), response(lease), error(Code.AlreadyExists, "agent")]);
  expect(await fleet.routing.batchLease({ requests })).toEqual(batch);
  await fleet.release(lease);
  const { results } = await fleet.routing.batchLease({ requests: [request] });
  expect(results).toMatchObject([error(Code.FailedPrecondition, "request_id")]);
});

scenario("each renewal and release of a batch has its own result", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 9 });
  const live = { leaseId: (await fleet.grant("job:a")).leaseId };
  const ended = { leaseId: (await fleet.grant("job:a")).leaseId };
  await fleet.release(ended);
  const requests = [ended, { leaseId: "ghost" }, {}, live];
  const unknown = [error(Code.NotFound, "ghost"), error(Code.InvalidArgument, "lease_id")];
  const ttl = { seconds: 90n };
  const renewed = await fleet.routing.batchRenew({ requests: [{ ...live, ttl }, ...requests] });
  const over = error(Code.FailedPrecondition, "released");
  expect(renewed.results).toMatchObject([response({ ttl }), over, ...unknown, response({ ttl })]);
  const released = response({ state: LeaseState.RELEASED, selectedAgent: "wide" });
  const { results } = await fleet.routing.batchRelease({ requests: [...requests, live] });
  expect(results).toMatchObject([released, ...unknown, released, released]);
});

scenario("a renewal in a batch revokes a lease that lost its authority", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const { leaseId } = await fleet.grant("job:a");
  await fleet.admin.putNamespace({ allowAll: false });
  const { results } = await fleet.routing.batchRenew({ requests: [{ leaseId }] });
  expect(results).toMatchObject([error(Code.PermissionDenied, "revoked")]);
  expect(await fleet.getLease({ leaseId })).toMatchObject({ state: LeaseState.REVOKED });
});

scenario("a batch of releases serves the queue by priority", async ({ fleet }) => {
  await fleet.put("pair", ["job:*"], { capacity: 2 });
  const held = responses(await fleet.routing.batchLease({ requests: [job, job] }));
  const low = await queue(fleet, "job:a");
  const high = await queue(fleet, "job:a", { priority: 1 });
  await fleet.routing.batchRelease({ requests: held.map(({ leaseId }) => ({ leaseId })) });
  expect((await high.answer).fencingToken).toBeLessThan((await low.answer).fencingToken);
});

scenario("a batch holds 0 to 1,000 requests", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 1_000 });
  const leases = responses(await fleet.routing.batchLease({ requests: Array.from({ length: 1_000 }, () => job) }));
  expect(leases.map(({ slot }) => slot)).toEqual([...Array(1_000).keys()]);
  await fleet.routing.batchRelease({ requests: leases.map(({ leaseId }) => ({ leaseId })) });
  expect(await liveLeaseIds(fleet)).toEqual([]);
  for (const rpc of ["batchLease", "batchRenew", "batchRelease"] as const) {
    expect((await fleet.routing[rpc]({})).results).toEqual([]);
    await expectInvalid(
      fleet.routing[rpc]({ requests: Array.from({ length: 1_001 }, () => ({})) }),
      "requests",
      "1000",
    );
  }
});
