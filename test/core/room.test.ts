import { expect, test } from "vitest";
import { release, renew } from "../../src/core/commands/hold-lease.js";
import { deleteAgent } from "../../src/core/commands/operate-agent.js";
import { putAgent, WELL } from "../../src/core/commands/put-agent.js";
import { heartbeat, register } from "../../src/core/commands/registration.js";
import { requestLease } from "../../src/core/commands/request-lease.js";
import { putIfRoom } from "../../src/core/commands/room.js";
import { dispatch } from "../../src/core/commands/tasks.js";
import { Draft, type HeapUse } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import { keyOf, TABLES } from "../../src/core/fleet/rows/tables.js";
import { DEFAULT_LIMITS, type Limits } from "../../src/core/limits.js";
import { Rejection } from "../../src/core/rejection.js";
import { shortageOf } from "../../src/core/shares.js";
import { atOnce } from "../../src/core/slices.js";

const MEGABYTE = 1_000_000;
const EXCLUDED = Array.from({ length: 256 }, (_, n) => `${n}`.padEnd(128, "x"));
const UNSET = { group: undefined, description: "", version: "", endpoint: "", credentials: [], acceptsTasks: true };
let numbers = 0;

function draftOf(limits: Partial<Limits> = {}, fleet = new Fleet(), heap?: HeapUse): Draft {
  fleet.apply("rule", ALLOW_ALL.name, ALLOW_ALL);
  const moment = { now: 1, salt: `s${++numbers}`, sequence: 0, replica: "r", heap };
  return new Draft(fleet, { ...moment, limits: { ...DEFAULT_LIMITS, ...limits } });
}

const declared = (name: string, capabilities = ["job:*"]) => ({ ...UNSET, name, capabilities, capacity: 10_000 });

const work = (tokenId: string, route: Partial<Route> = {}) => ({
  route: { requirements: ["job:a"], principal: "p", ...route },
  terms: { owner: "p", tokenId },
  ...{ ttl: 1_000, maxWait: 1_000, waitForAgent: true, requestKey: `key-${++numbers}`, callId: "c", maxAttempts: 1 },
});

/** Repeats a command until it is refused. */
function fill(draft: Draft, command: (n: number) => unknown): { count: number; refusal: Rejection } {
  for (let count = 0; count < 5_000; count++) {
    try {
      draft.attempt(() => command(count));
    } catch (refusal) {
      if (refusal instanceof Rejection) return { count, refusal };
      throw refusal;
    }
  }
  throw new Error("nothing was refused");
}

test.for([
  ["a lone token has the whole limit", { all: 79, namespace: 79, token: 79 }, undefined],
  ["and no more", { all: 80, namespace: 80, token: 80 }, "token"],
  ["a small token beside it gets in", { all: 89, namespace: 89, token: 9 }, undefined],
  ["until it has an eighth", { all: 90, namespace: 90, token: 10 }, "token"],
  ["a namespace's tokens share one reserve", { all: 100, namespace: 100, token: 0 }, "namespace"],
  ["a small namespace has the other", { all: 109, namespace: 9, token: 9 }, undefined],
  ["which ends at half as much again", { all: 120, namespace: 0, token: 0 }, "all"],
] as const)("of a limit of 80, %s", ([, held, shortage]) => {
  expect(shortageOf(held, 1, 80)).toBe(shortage);
});

test("a token that fills the queue leaves room for another", () => {
  const draft = draftOf({ waitersPerNamespace: 16 });
  expect(fill(draft, () => dispatch(draft, work("greedy")))).toMatchObject({
    count: 16,
    refusal: { reason: "QUEUE_FULL", message: expect.stringContaining("this token has used up its share") },
  });
  expect(fill(draft, () => requestLease(draft, work("modest"))).count).toBe(2);
});

const patterns = (n: number) => Array.from({ length: 100 }, (_, at) => `tool:${n}-${at}`);

test.for<[string, (draft: Draft, n: number) => unknown]>([
  ["leases", (draft) => requestLease(draft, work("greedy", { excluded: EXCLUDED }))],
  ["waiters", (draft) => requestLease(draft, work("greedy", { requirements: ["no:a"], excluded: EXCLUDED }))],
  ["tasks", (draft) => dispatch(draft, work("greedy", { requirements: ["no:a"], excluded: EXCLUDED }))],
  ["delayed tasks", (draft) => dispatch(draft, { ...work("greedy", { excluded: EXCLUDED }), startTime: 1e6 })],
  ["agents", (draft, n) => putAgent(draft, declared(`a${n}`, patterns(n)), "agent")],
  ["instances", (draft, n) => atOnce(register(draft, { ...declared(`a${n}`, patterns(n)), group: "g" }, WELL, 1_000))],
  ["rules", (draft, n) => putIfRoom(draft, "rule", { ...ALLOW_ALL, name: `r${n}`, principals: patterns(n) })],
])("one holder's %s stop at a namespace's memory, and leave room for another's work", ([, command]) => {
  const draft = draftOf({ namespaceBytes: MEGABYTE });
  putAgent(draft, declared("worker"), "agent");
  const [start, before] = [draft.mark(), draft.fleet.footprint.bytes];
  const { refusal } = fill(draft, (n) => command(draft, n));
  expect(refusal).toMatchObject({ reason: "MEMORY_FULL", message: expect.stringContaining("--namespace-bytes") });
  expect(draft.fleet.footprint.bytes / MEGABYTE).toSatisfy((part: number) => part > 0.9 && part < 1.2);
  expect(requestLease(draft, work("modest")).outcome).toBe("GRANTED");
  draft.undo(start);
  expect(draft.fleet.footprint.bytes).toBe(before);
});

test("a namespace that is over its memory loads, keeps its work and agents, and shrinks", () => {
  const roomy = draftOf();
  const agent = atOnce(register(roomy, declared("worker"), WELL, 1_000)).row;
  requestLease(roomy, work("one"));
  const loaded = new Fleet();
  for (const table of TABLES) for (const row of roomy.fleet.rows(table)) loaded.apply(table, keyOf(table, row), row);
  expect(loaded.footprint.bytes).toBe(roomy.fleet.footprint.bytes);

  const draft = draftOf({ namespaceBytes: 1 }, loaded);
  const [lease] = loaded.leases.values();
  const worker = atOnce(register(draft, declared(agent.name), WELL, 1_000));
  renew(draft, lease, undefined);
  heartbeat(draft, worker, { ...WELL, downCapabilities: agent.capabilities });
  expect(() => heartbeat(draft, worker, { ...WELL, downCapabilities: patterns(0) })).toThrow(/bytes of memory/);
  release(draft, lease, undefined);
  atOnce(deleteAgent(draft, agent.name, false));
  expect(loaded.footprint.bytes).toBe(draftOf().fleet.footprint.bytes);
});

test("when a replica's namespaces together are at its heap's limit, only the small ones grow", () => {
  const draft = draftOf({ namespaceBytes: MEGABYTE }, new Fleet(), { used: 2 * MEGABYTE, limit: 2 * MEGABYTE });
  const { count, refusal } = fill(draft, () => dispatch(draft, work("one")));
  expect(refusal.message).toContain("larger heap");
  expect(count).toBeGreaterThan(50);
  expect(draft.fleet.footprint.bytes).toBeLessThan(0.26 * MEGABYTE);
});

test("the default holds 100,000 ordinary agents with a lease each, or as many queued tasks", () => {
  const [busy, queued, part] = [draftOf(), draftOf(), 100];
  for (let n = 0; n < 100_000 / part; n++) {
    const shared = Array.from({ length: 7 }, (_, at) => `report:daily-${at}-team-${n % 5}`);
    putAgent(busy, declared(`agent-${n}`, [...shared, `skill:own-${n}`]), "agent");
    expect(requestLease(busy, work("one", { requirements: [shared[0]] })).outcome).toBe("GRANTED");
    dispatch(queued, work("one"));
  }
  for (const { fleet } of [busy, queued])
    expect(part * fleet.footprint.bytes).toBeLessThan(DEFAULT_LIMITS.namespaceBytes);
});

test("an agent's details count as memory, and removing them makes room", () => {
  const draft = draftOf({ namespaceBytes: MEGABYTE });
  const inputSchema = JSON.stringify({ description: "x".repeat(100_000) });
  const details = [{ capability: "job:*", description: "", inputSchema, originalName: "", digest: "d" }];
  const put = (n: number) => putAgent(draft, { ...declared(`a${n}`), details }, "agent");
  expect(fill(draft, put)).toMatchObject({ count: 4, refusal: { reason: "MEMORY_FULL" } });
  putAgent(draft, { ...declared("a0"), details: [] }, "agent");
  expect(put(4).row.details).toBe(details);
});
