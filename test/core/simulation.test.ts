import assert from "node:assert/strict";
import fc from "fast-check";
import { expect, test } from "vitest";
import { putAgent } from "../../src/core/commands/put-agent.js";
import type { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { Change } from "../../src/core/fleet/rows.js";
import { SEED } from "./arbitraries.js";
import { FLEET_COMMANDS, fewAgents, LEASE_COMMANDS, sentBy, TASK_COMMANDS } from "./commands.js";
import { pictureOf } from "./picture.js";
import * as reference from "./reference.js";
import { REPLICAS, World } from "./world.js";

const HISTORIES = Number(process.env.HISTORIES ?? 1_000);

const turns = fc.record({
  replica: fc.constantFrom(...REPLICAS),
  elapsed: fc.constantFrom(0, 0, 10, 10, 10, 700, 700, 3_000, 40_000),
  commands: fc.array(fc.oneof(...LEASE_COMMANDS, ...TASK_COMMANDS, ...FLEET_COMMANDS), { maxLength: 6 }),
  streamsSend: fc.boolean(),
  fault: fc.constantFrom(...Array(12).fill("none"), "commit lost", "reply lost", "restart", "other replica dead"),
});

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
  for (const { id, route, startTime, deadlock } of fleet.rows("waiter")) {
    assert.ok(startTime === null || startTime > now, `${id} is still delayed after its time`);
    if (startTime !== null || deadlock !== null) continue;
    const fits = reference
      .considered(fleet, route)
      .find((agent) => reference.obstacles(fleet, agent, route).length === 0);
    assert.equal(fits?.name, undefined, `${id} waits although a slot fits it`);
    assert.ok(!fleet.leaseByRequest.has(id), `${id} waits although it has a lease`);
  }
  for (const { id, route, expireTime } of [...fleet.rows("lease"), ...fleet.rows("waiter")]) {
    assert.ok(expireTime > now, `${id} has outlived its time`);
    const parent = route.chain?.at(-1);
    if (parent && !parent.detached) assert.ok(fleet.leases.get(parent.leaseId), `${id} has outlived its parent`);
  }
}

function checkTasks(fleet: Fleet): void {
  const holders = [...fleet.rows("lease"), ...fleet.rows("waiter")].flatMap(({ terms }) => terms.taskId ?? []);
  assert.deepEqual(holders.sort(), [...fleet.tasks.keys()].sort(), "a live task has one lease or one waiter");
  for (const { id, state, leaseId, agent, attempts, maxAttempts } of fleet.rows("task")) {
    assert.equal(state, fleet.leases.get(leaseId ?? "") ? "RUNNING" : "QUEUED", `${id} is not as its lease says`);
    assert.ok(attempts.length + Number(state === "QUEUED") <= maxAttempts, `${id} has too many attempts`);
    if (agent) assert.ok(fleet.agents.byName.get(agent)?.online, `${id} runs on an offline agent`);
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

test(`the promises hold through ${HISTORIES} random histories on two replicas`, { timeout: 600_000 }, () => {
  const seen = { grants: 0, fromQueue: 0, graced: 0, revoked: 0, retried: 0, returned: 0, ejected: 0, delayed: 0 };
  const fleets = fc.array(fewAgents, { minLength: 2, maxLength: 5 });
  const property = fc.property(
    fleets,
    fc.array(turns, { minLength: 5, maxLength: 25, size: "max" }),
    (agents, history) => {
      const world = new World();
      world.turn("left", [
        (draft) => draft.put("rule", ALLOW_ALL),
        (draft) => agents.map((a) => putAgent(draft, a, "")),
      ]);
      let lastToken = 0;
      const sent = new Map<string, Set<string>>();
      sentBy.clear();
      for (const { replica, elapsed, commands, streamsSend, fault } of history) {
        world.now += elapsed;
        world.dead.clear();
        if (fault === "restart") world.restart(replica);
        if (fault === "other replica dead") for (const name of REPLICAS) world.dead.add(name);
        const changes = world.turn(replica, commands, {
          commit: fault !== "commit lost",
          heard: fault !== "reply lost",
        });
        const fleet = world.memoryOf(replica);
        checkSlots(fleet, changes);
        checkTasks(fleet);
        if (fault !== "commit lost") checkPending(fleet, world.now);
        if (streamsSend) send(fleet, sent);

        for (const { table, before, row } of changes) {
          if (table === "scorecard" && row?.ejection && !before?.ejection) seen.ejected++;
          if (table === "task" && row?.outcome === "DELAYED") seen.delayed++;
          if (table !== "lease" || !row) continue;
          if (row.graced && !before?.graced) seen.graced++;
          if (row.state === "REVOKED") seen.revoked++;
          if (row.endCode === "UNSENT") {
            assert.ok(!sent.get(row.terms.taskId)?.has(row.id), `${row.id} was taken back although it was sent`);
            seen.returned++;
          }
          if (before) continue;
          assert.ok(row.fencingToken > lastToken, "a fencing token did not grow");
          lastToken = row.fencingToken;
          seen.grants++;
          if ((row.terms.attempt ?? 0) > 1) seen.retried++;
          if (changes.some((c) => c.table === "waiter" && c.key === row.requestKey)) seen.fromQueue++;
        }
      }
      const loaded = pictureOf(world.load());
      for (const replica of REPLICAS) assert.deepEqual(pictureOf(world.memoryOf(replica)), loaded);
    },
  );
  fc.assert(property, { seed: SEED, numRuns: HISTORIES });
  // Histories in which nothing happens would pass too.
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(HISTORIES / 20);
});
