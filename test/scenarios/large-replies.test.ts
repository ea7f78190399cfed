import { toBinary } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { expect, vi } from "vitest";
import { ApplyFleetResponseSchema } from "../../src/gen/caproute/v1/admin_pb.js";
import { RegisterAgentResponseSchema } from "../../src/gen/caproute/v1/agent_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { createClient } from "../../src/sdk/client.js";
import { dispatch, getTask, putWorker, succeed } from "../support/tasks.js";
import { expectFailure, MANY_CALLS, numbered, scenario } from "./scenario.js";

const STOCK_LIMIT = 4 * 1024 * 1024;
const long = (prefix: string, count: number): string[] => numbered(prefix, count).map((text) => text.padEnd(250, "字"));
const WORK = long("job:", 32);

scenario("a batch whose reply would be too large is refused, and changes nothing", async ({ fleet }) => {
  await fleet.put("wide", WORK, { capacity: 1_000 });
  const held = async () => (await fleet.agents.getAgent({ agentName: "wide" })).agent?.activeLeases;
  const lease = (count: number) =>
    fleet.routing.batchLease({ requests: Array(count).fill({ requiredCapabilities: WORK }) });
  await expectFailure(lease(170), Code.ResourceExhausted, "nothing was changed", "batches of at most");
  expect(await held()).toBe(0);

  const results = [await lease(60), await lease(60), await lease(60)].flatMap((reply) => reply.results);
  const requests = results.map(({ result }) => ({ leaseId: result.case === "response" ? result.value.leaseId : "" }));
  await expectFailure(fleet.routing.batchRelease({ requests }), Code.ResourceExhausted, "nothing was changed");
  expect(await held()).toBe(180);
});

scenario("the SDK's calls all succeed where their batch's reply is too large", async ({ fleet, server }) => {
  await fleet.put("wide", WORK, { capacity: 1_000 });
  const client = createClient({ url: server.url, namespace: fleet.namespace, timeoutMs: 60_000 });
  const leases = await Promise.all(Array.from({ length: 200 }, () => client.lease(WORK)));
  expect(new Set(leases.map(({ leaseId }) => leaseId)).size).toBe(200);
  await Promise.all(leases.map(({ leaseId }) => client.release(leaseId)));
  await client.close();
  expect((await fleet.agents.getAgent({ agentName: "wide" })).agent?.activeLeases).toBe(0);
});

scenario("a large fleet is applied, with a line for each entry and fewer details", MANY_CALLS, async ({ fleet }) => {
  const apply = (prefix: string) =>
    fleet.admin.applyFleet({ agents: numbered("a", 400).map((name) => ({ name, capabilities: long(prefix, 10) })) });
  await apply("job:");
  const reply = await apply("tool:");
  expect(toBinary(ApplyFleetResponseSchema, reply).length).toBeLessThan(STOCK_LIMIT);
  expect(reply.changes.map(({ details }) => details.length)).toMatchObject({ length: 400, 0: 1, 399: 0 });
  expect(reply.warnings).toEqual([expect.stringContaining("no room for the details")]);
});

scenario("a rule that could not be read back is refused", async ({ fleet }) => {
  // Each of these notes is three characters once it is normalised.
  const list = numbered("job:", 2_000).map((text) => text + "\u{1d160}".repeat(80));
  const rule = { name: "big", effect: 1, principals: list, capabilities: list, groups: list };
  await expectFailure(fleet.policy.putRule({ rule }), Code.ResourceExhausted, "nothing was changed");
  await expectFailure(fleet.admin.applyFleet({ rules: [rule] }), Code.ResourceExhausted, "nothing was changed");
  await expectFailure(fleet.policy.getRule({ ruleName: "big" }), Code.NotFound);
});

scenario("warnings give way to the agent that they are about", async ({ fleet }) => {
  const capabilities = numbered("", 2_000).map((text) => `${"𠀀".repeat(240)} ?${text}`);
  const reply = await fleet.agents.registerAgent({
    agent: { name: "odd", capabilities, downCapabilities: capabilities },
  });
  expect(toBinary(RegisterAgentResponseSchema, reply).length).toBeLessThan(STOCK_LIMIT);
  expect(reply.warnings.at(-1)).toMatch(/more warnings$/);
});

scenario("a task's payloads can be read however long its past is", MANY_CALLS, async ({ fleet }) => {
  await putWorker(fleet);
  const input = { a: Array(131_000).fill(0) };
  const task = await dispatch(fleet, { input, maxAttempts: 100, maxBackoff: {} });
  const nextLease = () =>
    vi.waitFor(async () => {
      const { leases } = await fleet.routing.listLeases({ state: LeaseState.ACTIVE });
      return leases[0]?.leaseId ?? expect.unreachable();
    }, 20_000);
  let { leaseId } = task;
  for (let attempt = 1; attempt < 100; attempt++) {
    const result = { case: "error", value: "𠀀".repeat(4_096) } as const;
    await fleet.tasks.completeTask({ leaseId, result, retryAfter: {} });
    leaseId = await nextLease();
  }
  await succeed(fleet, { leaseId }, input);
  const { output, attempts } = await getTask(fleet, task);
  expect([output, attempts.length, attempts[0]?.error]).toEqual([input, 100, "𠀀".repeat(256)]);
});
