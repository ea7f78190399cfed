import { EventEmitter } from "node:events";
import { create } from "@bufbuild/protobuf";
import { pino } from "pino";
import { Registry } from "prom-client";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { ROOT } from "../../src/api/caller.js";
import type { Context } from "../../src/api/context.js";
import { type Call, implement } from "../../src/api/service.js";
import { auditService } from "../../src/control/audit/service.js";
import { adminService } from "../../src/control/fleet/service.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { LeaseRow, WaiterRow } from "../../src/core/fleet/rows/work.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { decide } from "../../src/core/routing/decide.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import type { Sliced } from "../../src/core/slices.js";
import { AgentService } from "../../src/gen/caproute/v1/agent_pb.js";
import { LeaseState, RoutingService } from "../../src/gen/caproute/v1/routing_pb.js";
import { fleetSeries } from "../../src/operations/metrics/fleet-series.js";
import { operatorHandlers } from "../../src/scheduling/agents/operator.js";
import { rosterHandlers } from "../../src/scheduling/agents/roster.js";
import { listingHandlers } from "../../src/scheduling/leases/listing.js";
import { ENTITIES } from "../../src/store/entities/all.js";
import { createOrm } from "../../src/store/orm.js";

const SIZE = 5_000;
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

const engine = {
  ready: true,
  loaded: ["n"],
  now: 0,
  peek: () => fleet,
  observe() {},
  events: new EventEmitter(),
  async read(_namespace: string, read: (fleet: Fleet, now: number) => unknown) {
    looks.push(0);
    return read(fleet, 0);
  },
  async inSlices(work: Sliced<unknown>) {
    for (;;) {
      looks.push(0);
      const step = work.next();
      if (step.done) return step.value;
    }
  },
};
const noRows = { em: () => orm.em, query: async () => [], run: async () => [{ rows: [] }, { rows: [] }] };
const callers = { rebuild: async () => ROOT };
const context = { engine, callers, limits: DEFAULT_LIMITS, database: { for: () => noRows } } as unknown as Context;

function call(name: string, fields: object): unknown {
  const handlers = { ...operatorHandlers(context), ...rosterHandlers(context), ...listingHandlers(context) };
  const { method, handler } =
    [
      ...implement(AgentService, handlers as never),
      ...implement(RoutingService, handlers as never),
      ...adminService(context),
      ...auditService(context),
    ].find(({ method }) => method.name === name) ?? expect.unreachable();
  return handler.handle(create(method.input, fields), { namespace: "n", caller: ROOT } as Call);
}

beforeAll(() => {
  fleet.apply("rule", ALLOW_ALL.name, ALLOW_ALL);
  const terms = { owner: "user:a" };
  for (let at = 0; at < SIZE; at++) {
    const name = `agent-${(at * 7_919) % SIZE}`;
    const id = String(at).padStart(12, "0");
    const agent = {
      name,
      group: name,
      description: "Does the job",
      capabilities: ["job:a", `job:${name}`],
      capacity: 1,
    };
    const health = { offlineTime: null, credentials: [], downCapabilities: [`job:${name}`], stuckHandlers: 0 };
    fleet.apply("agent", name, {
      ...agent,
      ...health,
      source: "OPERATOR",
      version: "",
      endpoint: "",
    } as unknown as AgentRow);
    const held = { id, route, terms, createTime: 0, expireTime: 1, ttl: 1_000, reason: "", endpoint: "" };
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
});

afterEach(() => void vi.restoreAllMocks());

test.for<[string, () => unknown]>([
  ["ListAgents", () => call("ListAgents", { query: "the job" })],
  ["GetRoster", () => call("GetRoster", {})],
  ["ListAgentStates", () => call("ListAgentStates", {})],
  ["ListWaiters", () => call("ListWaiters", {})],
  ["ListLeases", () => call("ListLeases", { state: LeaseState.ACTIVE })],
  ["GetDrift", () => call("GetDrift", {})],
  ["a scrape", () => fleetSeries(context, new Registry())()],
])("%s goes through a large fleet in short parts, and only a few times", async ([, read]) => {
  vi.spyOn(orm.em.getDriver(), "find").mockResolvedValue([]);
  // Each look at the clock takes a twentieth of a millisecond.
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => ++now / 20);
  looks = [];
  await read();
  const total = looks.reduce((sum, count) => sum + count, 0);
  expect(total).toBeGreaterThanOrEqual(SIZE);
  expect(total).toBeLessThanOrEqual(3 * SIZE);
  expect(looks.reduce((most, count) => Math.max(most, count))).toBeLessThanOrEqual(101);
});
