import assert from "node:assert/strict";
import { queryObjects } from "node:v8";
import fc from "fast-check";
import { expect, test } from "vitest";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { Allowance } from "../../src/core/fleet/allowances.js";
import { Bucket } from "../../src/core/fleet/bucket.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { Line } from "../../src/core/fleet/line.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { Change } from "../../src/core/fleet/rows/tables.js";
import { decide } from "../../src/core/routing/decide.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { sample } from "../support/sample.js";
import { PRINCIPALS, preferences, quotas, RUN } from "./arbitraries.js";
import {
  FLEET_COMMANDS,
  FLOW_COMMANDS,
  fewAgents,
  fewGeneralists,
  LEASE_COMMANDS,
  sentBy,
  TASK_COMMANDS,
  usedUnder,
} from "./commands.js";
import { pictureOf } from "./picture.js";
import { askingOf, checkClaims, checkNoneFits } from "./queue-checks.js";
import { QuotaLedger } from "./quota-ledger.js";
import * as reference from "./reference.js";
import { REPLICAS, World } from "./world.js";

const HISTORIES = Number(process.env.HISTORIES ?? sample(400));
const COMMANDS = [...LEASE_COMMANDS, ...TASK_COMMANDS, ...FLEET_COMMANDS];

function historiesOf(commands: typeof COMMANDS, pauses: readonly number[]) {
  const turns = fc.record({
    replica: fc.constantFrom(...REPLICAS),
    elapsed: fc.constantFrom(...pauses),
    commands: fc.array(fc.oneof(...commands), { maxLength: 6 }),
    streamsSend: fc.boolean(),
    rows: fc.constantFrom(Infinity, Infinity, Infinity, 1),
    fault: fc.constantFrom(...Array(12).fill("none"), "commit lost", "reply lost", "restart", "other replica dead"),
  });
  return fc.array(turns, { minLength: 5, maxLength: 25, size: "max" });
}

const MIXES = {
  "of leases, tasks and agents": {
    fleets: fc.array(fewAgents, { minLength: 2, maxLength: 5 }),
    policies: fc.constant({ quotas: [], preferences: [] }),
    histories: historiesOf(COMMANDS, [0, 0, 10, 10, 10, 700, 700, 3_000, 40_000]),
    expected: ["grants", "fromQueue", "graced", "revoked", "retried", "returned", "ejected", "delayed"],
  },
  "under quotas and preferences": {
    fleets: fc.array(fewGeneralists, { minLength: 1, maxLength: 6 }),
    policies: fc.record({
      quotas: fc.array(quotas, { minLength: 1, maxLength: 4 }),
      preferences: fc.array(preferences, { maxLength: 2 }),
    }),
    histories: historiesOf([...COMMANDS, ...FLOW_COMMANDS], [0, 0, 10, 10, 10, 150, 700, 700, 3_000]),
    expected: ["grants", "fromQueue", "charged", "claimed", "split", "behind"],
  },
};

function checkSlots(fleet: Fleet, changes: readonly Change[]): void {
  const leases = [...fleet.rows("lease")];
  assert.equal(
    new Set(leases.map(({ agent, slot }) => `${agent} ${slot}`)).size,
    leases.length,
    "a slot is held twice",
  );
  for (const agent of fleet.agents.byName.values()) {
    assert.equal(agent.activeLeases, reference.usedSlots(fleet, agent.row), "used slots are not the live leases");
    // Lowering the capacity ends no lease, so it binds only when a lease is granted.
    const granted = changes.some(
      (c) => c.table === "lease" && !c.before && c.row?.state === "ACTIVE" && c.row.agent === agent.name,
    );
    const resized = changes.some((c) => c.table === "agent" && c.key === agent.name);
    if (granted && !resized) assert.ok(agent.activeLeases <= agent.capacity, `${agent.name} is over its capacity`);
  }
}

function checkPending(fleet: Fleet, now: number): void {
  checkNoneFits(fleet, now);
  checkClaims(fleet, now);
  for (const { id, startTime, deadlock } of fleet.rows("waiter")) {
    assert.ok(startTime === null || startTime > now, `${id} is still delayed after its time`);
    if (startTime !== null || deadlock !== null) continue;
    assert.ok(!fleet.leaseByRequest.has(id), `${id} waits although it has a lease`);
  }
  for (const { id, route, expireTime } of [...fleet.rows("lease"), ...fleet.rows("waiter")]) {
    assert.ok(expireTime > now, `${id} has outlived its time`);
    const parent = route.chain?.at(-1);
    if (parent && !parent.detached) assert.ok(fleet.leases.get(parent.leaseId), `${id} has outlived its parent`);
  }
}

/** A lost agent's tasks are taken back over several turns, in which it gets no new one. */
function checkTasks(fleet: Fleet, changes: readonly Change[], isSettled: boolean): void {
  const granted = new Set(changes.flatMap(({ table, key, before }) => (table === "lease" && !before ? key : [])));
  const holders = [...fleet.rows("lease"), ...fleet.rows("waiter")].flatMap(({ terms }) => terms.taskId ?? []);
  assert.deepEqual(holders.sort(), [...fleet.tasks.keys()].sort(), "a live task has one lease or one waiter");
  for (const { id, state, leaseId, agent, attempts, maxAttempts } of fleet.rows("task")) {
    assert.equal(state, fleet.leases.get(leaseId ?? "") ? "RUNNING" : "QUEUED", `${id} is not as its lease says`);
    assert.ok(attempts.length + Number(state === "QUEUED") <= maxAttempts, `${id} has too many attempts`);
    if (agent && (isSettled || granted.has(leaseId ?? "")))
      assert.ok(fleet.agents.byName.get(agent)?.online, `${id} runs on an offline agent`);
  }
}

/** Has every open stream send its agent's assignments, and counts the leases under which each task was sent. */
function send(fleet: Fleet, sent: Map<string, Set<string>>): void {
  for (const { id, agent, fencingToken, terms } of fleet.rows("lease")) {
    const task = fleet.tasks.get(terms.taskId ?? "");
    for (const stream of task ? (fleet.get("streams", agent)?.open ?? []) : []) {
      sentBy.set(stream.id, Math.max(sentBy.get(stream.id) ?? 0, fencingToken));
      const leases = (sent.get(task.id) ?? new Set()).add(id);
      sent.set(task.id, leases);
      assert.ok(leases.size <= task.maxAttempts, `${task.id} was sent more often than it has attempts`);
    }
  }
}

function decisionsOf(fleet: Fleet, world: World): unknown {
  return world.stored("waiter").flatMap((waiter) =>
    [askingOf(waiter, world.now), { priority: 2 }].map((asking) => {
      const decision = decide(inquire(fleet, waiter.route, asking));
      return decision.outcome === "GRANTED"
        ? [decision.agent.name, decision.split]
        : [decision.outcome, decision.retryable, decision.retryTime];
    }),
  );
}

/** Lets every lease, wait and window run out. */
function runOut(world: World): Fleet[] {
  const isIdle = ({ leases, queue, quotas }: Fleet) => leases.size + queue.waiters.size + quotas.charges.size === 0;
  for (let hours = 0; !isIdle(world.memoryOf("left")); hours++) {
    assert.ok(hours < 200, "something never ends");
    world.now += 3_600_000;
    world.turn("left", []);
  }
  for (const replica of REPLICAS) world.turn(replica, []);
  return REPLICAS.map((replica) => world.memoryOf(replica));
}

/** A turn that had been kept would be found again, and not made anew behind the one before it. */
function checkNoTurnIsKept({ queue: { rotation } }: Fleet): void {
  for (const priority of [0, 1]) {
    const places = ["new", "app:a", "app:b", ...PRINCIPALS].map(
      (principal) => rotation.join({ route: { requirements: [], principal }, terms: { owner: "", priority } })[0].at,
    );
    assert.ok(
      places.every((at, n) => at < 0 && at > (places[n - 1] ?? -Infinity)),
      "a caller's turn was kept",
    );
  }
}

/** Every shelf has a line, and each fleet keeps one for its untried buckets. */
function liveObjects(): number[] {
  const types = [Allowance, Bucket, Line, Fleet];
  // A search of the heap takes seconds, so the four types get a common ancestor for the time of one.
  class Counted {}
  for (const { prototype } of types) Object.setPrototypeOf(prototype, Counted.prototype);
  const found = queryObjects(Counted, { format: "summary" });
  for (const { prototype } of types) Object.setPrototypeOf(prototype, Object.prototype);
  return types.map(({ name }) => found.filter((summary) => summary.startsWith(`${name} {`)).length);
}

test.each(Object.entries(MIXES))(
  `the promises hold through ${HISTORIES} random histories %s, on two replicas`,
  { timeout: 1_800_000 },
  (_, { fleets, policies, histories, expected }) => {
    const seen = new Map<string, number>();
    const see = (what: string, isSo: unknown) => isSo && seen.set(what, (seen.get(what) ?? 0) + 1);
    const idle: Fleet[] = [];
    const property = fc.property(
      fleets,
      policies,
      fc.constantFrom(1, 2, 16),
      histories,
      (agents, policy, few, history) => {
        const world = new World(few);
        world.turn("left", [
          (draft) => draft.put("rule", ALLOW_ALL),
          (draft) => agents.map((a) => putAgent(draft, a, "")),
          (draft) => policy.quotas.map((row) => draft.put("quota", row)),
          (draft) => policy.preferences.map((row) => draft.put("preference", row)),
        ]);
        const ledger = new QuotaLedger(world.memoryOf("left"));
        let lastToken = 0;
        const sent = new Map<string, Set<string>>();
        sentBy.clear();
        for (const { replica, elapsed, commands, streamsSend, rows, fault } of history) {
          world.now += elapsed;
          world.dead.clear();
          usedUnder.clear();
          if (fault === "restart") world.restart(replica);
          if (fault === "other replica dead") for (const name of REPLICAS) world.dead.add(name);
          const changes = world.turn(replica, commands, {
            commit: fault !== "commit lost",
            heard: fault !== "reply lost",
            rows,
          });
          const fleet = world.memoryOf(replica);
          const isSettled = fault !== "commit lost" && !world.isBehind;
          checkSlots(fleet, changes);
          checkTasks(fleet, changes, isSettled);
          ledger.check(fleet, changes, usedUnder, world.now, isSettled);
          if (isSettled) checkPending(fleet, world.now);
          if (streamsSend) send(fleet, sent);

          see("behind", world.isBehind);
          for (const { table, before, row } of changes) {
            see("ejected", table === "scorecard" && row?.ejection && !before?.ejection);
            see("delayed", table === "task" && row?.outcome === "DELAYED");
            see("claimed", table === "waiter" && row?.claim && !before?.claim);
            see("charged", table === "charge" && row);
            see("split", table === "split");
            if (table !== "lease" || !row) continue;
            see("graced", row.graced && !before?.graced);
            see("revoked", row.state === "REVOKED");
            if (see("returned", row.endCode === "UNSENT"))
              assert.ok(
                !sent.get(row.terms.taskId ?? "")?.has(row.id),
                `${row.id} was taken back although it was sent`,
              );
            if (before) continue;
            assert.ok(row.fencingToken > lastToken, "a fencing token did not grow");
            lastToken = row.fencingToken;
            see("grants", true);
            see("retried", (row.terms.attempt ?? 0) > 1);
            see(
              "fromQueue",
              changes.some((c) => c.table === "waiter" && c.key === row.requestKey),
            );
          }
        }
        const viewOf = (fleet: Fleet) => [pictureOf(fleet), decisionsOf(fleet, world)];
        const loaded = viewOf(world.load());
        for (const replica of REPLICAS) assert.deepEqual(viewOf(world.memoryOf(replica)), loaded);
        if (idle.length < 100) idle.push(...runOut(world));
      },
    );
    fc.assert(property, { ...RUN, numRuns: HISTORIES });
    // Histories in which nothing happens would pass too.
    for (const what of expected) expect(seen.get(what), what).toBeGreaterThan(HISTORIES / 20);

    // The optimising compiler may still hold an object of an earlier history. A search ends its work.
    liveObjects();
    const [kept, count] = [liveObjects(), idle.length];
    idle.splice(0).forEach(checkNoTurnIsKept);
    const freed = liveObjects().map((left, at) => (kept[at] ?? 0) - left);
    expect(freed).toEqual([0, 0, freed[3], freed[3]]);
    expect(freed[3]).toBeGreaterThan(count / 2);
  },
);
