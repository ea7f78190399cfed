import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { freshNamespace } from "../support/clients.js";
import { BUSY, fleetOf, type LeaseFields, UNROUTABLE } from "../support/fleet.js";
import { cancel, type DispatchFields, dispatch, getTask, putWorker } from "../support/tasks.js";
import { eventually, liveLeaseIds, queue, rejoin, waiterCount } from "../support/waits.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const requestId = "order-7";

scenario.concurrent("one request id is one lease, however many calls race", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 30 });
  const [first, ...rest] = await Promise.all(Array.from({ length: 20 }, () => fleet.grant("job:a", { requestId })));
  for (const other of rest) expect(other).toEqual(first);
  await fleet.put("wide", []);
  expect(await fleet.lease(" JOB:a", { requestId, ttl: { seconds: 5n } })).toEqual(first);
  expect(await liveLeaseIds(fleet)).toEqual([first?.leaseId]);
});

scenario.concurrent("a request id is spent once its lease has ended", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 9 });
  await fleet.release(await fleet.grant("job:a", { requestId }));
  await expectFailure(fleet.lease("job:a", { requestId }), Code.FailedPrecondition, "released", "request_id");
  const brief = await fleet.grant("job:a", { requestId: "brief", ttl: { seconds: 1n } });
  await eventually(async () => expect(await fleet.getLease(brief)).toMatchObject({ state: LeaseState.EXPIRED }));
  await expectFailure(fleet.lease("job:a", { requestId: "brief" }), Code.FailedPrecondition, "expired");
});

scenario.concurrent("a request id with other routing fields is ALREADY_EXISTS", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  await fleet.release(await fleet.grant("job:a", { requestId: "ended" }));
  const held = await fleet.grant("job:a", { requestId: "live" });
  const { answer } = await queue(fleet, "job:a", { requestId: "waiting" });
  const changes: Record<string, LeaseFields> = {
    required_capabilities: { requiredCapabilities: ["job:b"] },
    agent: { agent: "solo" },
    preferred_agents: { preferredAgents: ["solo"] },
    excluded_agents: { excludedAgents: ["other"] },
    executor: { executor: "cloud" },
    delegation_scope: { delegationScope: { capabilities: [] } },
    parent_lease_id: { parentLeaseId: held.leaseId },
  };
  for (const id of ["ended", "live", "waiting"])
    for (const [field, change] of Object.entries(changes))
      await expectFailure(fleet.lease("job:a", { ...change, requestId: id }), Code.AlreadyExists, field);
  await fleet.release(held);
  expect(await answer).toMatchObject({ selectedAgent: "solo" });
});

scenario.concurrent("a request id belongs to its principal and namespace", async ({ fleet, server }) => {
  const elsewhere = fleetOf(await freshNamespace(server));
  for (const each of [fleet, elsewhere]) {
    await each.put("wide", ["job:*"], { capacity: 9 });
    for (const principal of ["user:a", "user:b"]) await each.grant("job:a", { requestId, principal });
    expect(await liveLeaseIds(each)).toHaveLength(2);
  }
});

scenario.concurrent("a refusal is decided afresh", async ({ fleet }) => {
  expect(await fleet.lease("job:a", { requestId })).toMatchObject(UNROUTABLE);
  await fleet.put("solo", ["job:*"]);
  const held = await fleet.grant("job:a");
  expect(await fleet.lease("job:b", { requestId, maxWait: { nanos: 50_000_000 } })).toMatchObject(BUSY);
  await fleet.release(held);
  await fleet.grant("job:c", { requestId });
});

scenario.concurrent("a request id is any text of up to 4,096 characters", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 9 });
  for (const id of ["é".repeat(4_096), "it's\n\\ --", "A", "a"]) await fleet.grant("job:a", { requestId: id });
  expect(await liveLeaseIds(fleet)).toHaveLength(4);
  await expectInvalid(fleet.lease("job:a", { requestId: "x".repeat(4_097) }), "request_id");
});

scenario.concurrent("a retry joins the wait, and both calls get the one lease", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const held = await fleet.grant("job:a");
  const first = await queue(fleet, "job:a", { requestId });
  const retry = await rejoin(fleet, "job:a", requestId);
  expect(await fleet.lease("job:a", { requestId })).toMatchObject(BUSY);
  expect(await waiterCount(fleet)).toBe(1);
  await fleet.release(held);
  expect(await retry.answer).toEqual(await first.answer);
  expect(await liveLeaseIds(fleet)).toEqual([(await first.answer).leaseId]);
});

scenario.concurrent("a retry keeps the wait when the first call is cancelled", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const held = await fleet.grant("job:a");
  const abort = new AbortController();
  await queue(fleet, "job:a", { requestId }, { signal: abort.signal });
  const retry = await rejoin(fleet, "job:a", requestId);
  abort.abort();
  await fleet.release(held);
  const { leaseId } = await retry.answer;
  await fleet.routing.renew({ leaseId });
  expect(await liveLeaseIds(fleet)).toEqual([leaseId]);
});

scenario.concurrent("a task's request id with other work or terms is ALREADY_EXISTS", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 9 });
  const { leaseId: parentLeaseId } = await fleet.grant("job:parent");
  await fleet.put("child", ["job:a"], { acceptsTasks: true });
  const first = { requestId, parentLeaseId, input: { a: 1, b: { c: [1, 2], d: null } } };
  const task = await dispatch(fleet, first);
  const changes: Record<string, DispatchFields> = {
    input: { input: { a: 1, b: { c: [2, 1], d: null } } },
    delegation_scope: { delegationScope: { capabilities: ["job:a"] } },
    detach: { detach: true },
    workflow: { workflow: "other" },
    start_time: { startTime: { seconds: 1n } },
    timeout: { timeout: { seconds: 9n } },
    max_attempts: { maxAttempts: 2 },
    initial_backoff: { initialBackoff: { seconds: 9n } },
    max_backoff: { maxBackoff: { seconds: 9n } },
  };
  const same = { input: { b: { d: null, c: [1, 2] }, a: 1 }, maxAttempts: 1, maxWait: {}, labels: { try: "2" } };
  for (const _state of ["live", "ended"]) {
    for (const [field, change] of Object.entries(changes))
      await expectFailure(dispatch(fleet, { ...first, ...change }), Code.AlreadyExists, `value of ${field};`);
    expect((await dispatch(fleet, { ...first, ...same })).taskId).toBe(task.taskId);
    await cancel(fleet, task);
  }
});

scenario.concurrent("of racing inputs under one request id, only the stored one is accepted", async ({ fleet }) => {
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "a" } });
  const run = (n: number) => fleet.catalog.runWorkload({ workloadId: workload?.workloadId, requestId, input: { n } });
  const results = await Promise.allSettled(Array.from({ length: 20 }, (_, n) => run(n)));
  const refusals = results.flatMap((result) => (result.status === "rejected" ? result.reason.code : []));
  expect(refusals).toEqual(Array(19).fill(Code.AlreadyExists));
  const n = results.findIndex(({ status }) => status === "fulfilled");
  expect((await getTask(fleet, await dispatch(fleet, { requestId, input: { n } }))).input).toEqual({ n });
});
