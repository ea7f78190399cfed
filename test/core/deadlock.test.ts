import fc from "fast-check";
import { expect, test } from "vitest";
import { completeTask } from "../../src/core/commands/tasks.js";
import { findDeadlocks } from "../../src/core/deadlock/find.js";
import type { TaskRow } from "../../src/core/fleet/rows/work.js";
import { atOnce } from "../../src/core/slices.js";
import { SEED } from "./arbitraries.js";
import { parentOf } from "./commands.js";
import { Staged } from "./staged.js";
import { stuckWaiters } from "./stuck-waiters.js";

const ring = (size: number, capacity = 1) =>
  new Staged(Object.fromEntries(Array.from({ length: size }, (_, at) => [`n${at}`, [`job:${at}`]])), capacity);

function statesAfterChecks(stage: Staged, tasks: TaskRow[]): string[] {
  for (let second = 0; second < 5; second++) stage.pass(1_000);
  return tasks.map((task) => stage.now(task).state);
}

test("of a cycle only the youngest ends, and not a younger one that merely waits behind it", () => {
  const stage = ring(4);
  const parents = [0, 1, 2, 3].map((at) => stage.dispatch(`job:${at}`));
  const children = [1, 2, 0, 0].map((next, at) => stage.delegate(parents[at], `job:${next}`));
  expect(statesAfterChecks(stage, children)).toEqual(["QUEUED", "QUEUED", "UNROUTABLE", "QUEUED"]);
  expect(stage.now(children[2]).error).toMatch(
    /^deadlock: job:0 waits for a slot on n0, .* on n1, .* on n2, whose work waits for this/,
  );
});

test("a parent's stuck children end together, so the other parent loses none", () => {
  const stage = ring(2);
  const parents = [0, 1].map((at) => stage.dispatch(`job:${at}`));
  const children = [0, 1, 0, 1].map((at) => stage.delegate(parents[at], `job:${1 - at}`));
  expect(statesAfterChecks(stage, children)).toEqual(["QUEUED", "UNROUTABLE", "QUEUED", "UNROUTABLE"]);
});

test("a hand-off is no such wait, nor is one for a slot that other work will free", () => {
  const handing = ring(2);
  const [a, b] = [0, 1].map((at) => handing.dispatch(`job:${at}`));
  const handedOff = [handing.delegate(a, "job:1"), handing.delegate(b, "job:0", true)];
  expect(statesAfterChecks(handing, handedOff)).toEqual(["QUEUED", "QUEUED"]);

  const roomy = ring(2, 2);
  const parents = [0, 0, 1, 1].map((at) => roomy.dispatch(`job:${at}`));
  const children = [1, 1, 0].map((next, at) => roomy.delegate(parents[at], `job:${next}`));
  expect(statesAfterChecks(roomy, children)).toEqual(["QUEUED", "QUEUED", "QUEUED"]);
});

test("an ejected agent is a way out only for work that can be its trial", () => {
  const stage = new Staged({ a: ["job:a"], b: ["job:b"], broken: ["job:b"] });
  stage.fail(4, "broken", "job:b");
  const [a, b] = ["job:a", "job:b"].map((need) => stage.dispatch(need));
  const older = stage.dispatch("job:b", { maxAttempts: 3, parent: parentOf(a.leaseId, false) });
  const children = [older, stage.delegate(b, "job:a")];
  expect(statesAfterChecks(stage, children)).toEqual(["QUEUED", "QUEUED"]);
  stage.pass(25_000);
  stage.run((draft) => completeTask(draft, draft.lease(stage.now(older).leaseId), { error: "broke" }));
  expect(statesAfterChecks(stage, children)).toEqual(["QUEUED", "UNROUTABLE"]);
});

test("a cycle through 300 agents is ended, in a reason of bounded length", () => {
  const stage = ring(300);
  const parents = Array.from({ length: 300 }, (_, at) => stage.dispatch(`job:${at}`));
  const children = parents.map((parent, at) => stage.delegate(parent, `job:${(at + 1) % 300}`));
  expect(statesAfterChecks(stage, children).indexOf("UNROUTABLE")).toBe(299);
  expect(stage.now(children[299]).error.length).toBeLessThan(600);
});

test("a deadlock is found exactly when some waits can only end each other", () => {
  const job = fc.constantFrom("job:0", "job:1", "job:2", "job:3");
  const fleets = fc.array(fc.uniqueArray(job, { minLength: 1, maxLength: 2 }), { minLength: 2, maxLength: 5 });
  const steps = fc.array(fc.tuple(fc.nat(20), job, fc.constantFrom("root", "child", "child", "child", "hand-off")), {
    minLength: 8,
    maxLength: 25,
  });
  let deadlocks = 0;
  const property = fc.property(fleets, fc.integer({ min: 1, max: 2 }), steps, (agents, capacity, history) => {
    const stage = new Staged(Object.fromEntries(agents.map((jobs, at) => [`n${at}`, jobs.sort()])), capacity);
    for (const [pick, need, kind] of history) {
      const running = [...stage.fleet.tasks.values()].filter(({ state }) => state === "RUNNING");
      if (kind === "root" || running.length === 0) stage.dispatch(need);
      else stage.delegate(running[pick % running.length], need, kind === "hand-off");
      const stuck = stuckWaiters(stage.fleet);
      const ended = atOnce(findDeadlocks(stage.fleet, Infinity)).flatMap(({ waiters }) => waiters.map(({ id }) => id));
      expect(ended.length > 0).toBe(stuck.length > 0);
      expect(stuck).toEqual(expect.arrayContaining(ended));
      deadlocks += Number(ended.length > 0);
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 300 });
  expect(deadlocks).toBeGreaterThan(50);
});
