import { create, type DescMethod } from "@bufbuild/protobuf";
import { pino } from "pino";
import { ENTITIES } from "../../src/store/entities/all.js";
import { createOrm } from "../../src/store/orm.js";
import { Registry } from "prom-client";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { ROOT } from "../../src/api/caller.js";
import type { Context } from "../../src/api/context.js";
import type { Call } from "../../src/api/service.js";
import { auditService } from "../../src/control/audit/service.js";
import { adminService } from "../../src/control/fleet/service.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { AgentRow, LeaseRow, WaiterRow } from "../../src/core/fleet/rows.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { decide } from "../../src/core/routing/decide.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import type { Sliced } from "../../src/core/slices.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { fleetSeries } from "../../src/operations/metrics/fleet-series.js";
import { agentService } from "../../src/scheduling/agents/service.js";
import { routingService } from "../../src/scheduling/routing/service.js";

const SIZE = Number(process.env.N_SIZE ?? 5_000);
// Only its metadata is used.
const orm = await createOrm({ socketDir: "unused" }, ENTITIES, pino({ level: "silent" }));
const fleet = new Fleet();
const route = { requirements: ["job:a"], principal: "user:a" };

/** How many agents, groups, leases and waiters were looked at between each two pauses. */
let looks: number[] = [];

function counted<Item>(items: () => Iterable<Item>): () => Generator<Item> {
  return function* () {
    for (const item of items()) {
      looks.push((looks.pop() ?? 0) + 1);
      yield item;
    }
  };
}
const cpu: number[] = [];
const engine = {
  ready: true,
  loaded: ["n"],
  now: 0,
  peek: () => fleet,
  observe() {},
  async read(_namespace: string, read: (fleet: Fleet, now: number) => unknown) {
    looks.push(0);
    const t = process.cpuUsage(); const r = read(fleet, 0); cpu.push(process.cpuUsage(t).user); return r;
  },
  async inSlices(work: Sliced<unknown>) {
    for (;;) {
      looks.push(0);
      const t = performance.now(); const step = work.next(); if (performance.now() - t > 5) cpu.push((performance.now() - t) * 1000);
      if (step.done) return step.value;
    }
  },
};
const noRows = { em: () => orm.em, query: async () => [], run: async () => [{ rows: [] }, { rows: [] }] };
const context = { engine, limits: DEFAULT_LIMITS, database: { for: () => noRows } } as unknown as Context;

function call(name: string, fields: object): Promise<unknown> {
  const rpcs = [agentService, routingService, adminService, auditService].flatMap((service) => service(context));
  const rpc = rpcs.find(({ method }) => method.name === name);
  const request = create((rpc?.method as DescMethod).input, fields);
  return rpc?.handler.handle(request, { namespace: "n", caller: ROOT } as Call) as Promise<unknown>;
}

beforeAll(() => {
  fleet.apply("rule", ALLOW_ALL.name, ALLOW_ALL);
  const terms = { owner: "user:a" };
  for (let at = 0; at < SIZE; at++) {
    const name = `agent-${(at * 7_919) % SIZE}`;
    const id = String(at).padStart(12, "0");
    const agent = { name, group: name, description: "Does the job", capabilities: ["job:a", `job:${name}`], capacity: 1 };
    const health = { offlineTime: null, credentials: [], downCapabilities: [`job:${name}`], stuckHandlers: 0 };
    fleet.apply("agent", name, { ...agent, ...health, source: "OPERATOR" } as unknown as AgentRow);
    const held = { id, route, terms, createTime: 0, expireTime: 1, ttl: 1_000 };
    const lease = { ...held, state: "ACTIVE", agent: name, group: name, slot: 0, fencingToken: at, matched: [] };
    fleet.apply("lease", id, lease as unknown as LeaseRow);
    fleet.apply("waiter", id, { ...held, arrival: at, calls: [], startTime: null, deadlock: null } as WaiterRow);
  }
  // What the first decision builds is no part of a list's cost.
  decide(inquire(fleet, route));
  const { agents, leases, queue } = fleet;
  for (const rows of [agents.byName, leases, queue.waiters])
    Object.assign(rows, { values: counted<unknown>(rows.values.bind(rows)) });
  Object.assign(agents.byGroup, { [Symbol.iterator]: counted(() => agents.byGroup.entries()) });
}, 60000);

afterEach(() => void vi.restoreAllMocks());

test.for<[string, () => Promise<unknown>]>([
  ["ListAgents", () => call("ListAgents", { query: "the job" })],
  ["GetRoster", () => call("GetRoster", {})],
  ["ListAgentStates", () => call("ListAgentStates", {})],
  ["ListWaiters", () => call("ListWaiters", {})],
  ["ListLeases", () => call("ListLeases", { state: LeaseState.ACTIVE })],
  ["GetDrift", () => call("GetDrift", {})],
  ["a scrape", () => fleetSeries(context, new Registry())()],
])("%s goes through a large fleet in short parts, and only a few times", async ([_n, read]) => {
  // Each look at the clock takes a twentieth of a millisecond.
  let now = 0;
  if (!process.env.N_SIZE) vi.spyOn(performance, "now").mockImplementation(() => ++now / 20);
  looks = [];
  cpu.length = 0; const t = process.cpuUsage();
  await read();
  if (process.env.N_SIZE) return console.log(_n, "max", Math.max(...cpu) / 1000, "total", process.cpuUsage(t).user / 1000);
  const total = looks.reduce((sum, count) => sum + count, 0);
  expect(total).toBeGreaterThanOrEqual(SIZE);
  expect(total).toBeLessThanOrEqual(3 * SIZE);
  expect(looks.reduce((most, count) => Math.max(most, count))).toBeLessThanOrEqual(101);
});
