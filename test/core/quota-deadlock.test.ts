import fc from "fast-check";
import { expect, test } from "vitest";
import type { TaskRequest } from "../../src/core/commands/tasks.js";
import { findDeadlocks } from "../../src/core/deadlock/find.js";
import type { QuotaRow } from "../../src/core/fleet/rows/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import type { TaskRow } from "../../src/core/fleet/rows/work.js";
import { atOnce } from "../../src/core/slices.js";
import { sample } from "../support/sample.js";
import { SEED } from "./arbitraries.js";
import { parentOf } from "./commands.js";
import { Staged } from "./staged.js";
import { stuckWaiters } from "./stuck-waiters.js";

const UNSET = { principals: [], capabilities: [], groups: [], per: null, label: null, unit: null, defaultCost: null };

function putQuota(stage: Staged, fields: Partial<QuotaRow>): void {
  stage.run((draft) => draft.put("quota", { ...UNSET, name: "q", limit: 1, window: null, ...fields }));
}

function ask(
  stage: Staged,
  need: string,
  parent?: TaskRow,
  route: Partial<Route> = {},
  more: Partial<TaskRequest> = {},
): TaskRow {
  return stage.dispatch(need, {
    route: { requirements: [need], principal: "one", forTask: true, ...route },
    parent: parent && parentOf(stage.now(parent).leaseId ?? "", false),
    ...more,
  });
}

function statesAfterChecks(stage: Staged, tasks: TaskRow[], seconds = 5): string[] {
  for (let second = 0; second < seconds; second++) stage.pass(1_000);
  return tasks.map((task) => stage.now(task).state);
}

const roomy = () => new Staged({ a: ["job:a"], b: ["job:b"] }, 100);
const gpus = (amount: number) => ({ costs: { gpus: amount } });

test("one check ends as many waits as a large cost needs, and no more", () => {
  const stage = roomy();
  putQuota(stage, { unit: "gpus", limit: 10 });
  const parents = Array.from({ length: 10 }, () => ask(stage, "job:a"));
  const children = parents.map((parent) => ask(stage, "job:b", parent, gpus(6)));
  expect(statesAfterChecks(stage, children, 3)).toEqual([...Array(4).fill("QUEUED"), ...Array(6).fill("UNROUTABLE")]);
  expect(stage.now(children[9]).error).toMatch(
    /^deadlock: job:b waits for room in quota q \(10 gpus at once\), held on a, whose work waits for this/,
  );
});

test("a cycle through a slot and a quota names both, but not another principal's quota to a restricted reader", () => {
  const reasonFor = (route: Partial<Route>) => {
    const stage = new Staged({ a: ["job:a"], b: ["job:b"], c: ["job:c"] });
    putQuota(stage, { name: "secret", capabilities: ["job:b", "job:c"] });
    const [a, b] = ["job:a", "job:b"].map((need) => ask(stage, need));
    const children = [ask(stage, "job:c", a), ask(stage, "job:a", b, route)];
    expect(statesAfterChecks(stage, children)).toEqual(["QUEUED", "UNROUTABLE"]);
    return stage.now(children[1]).error;
  };
  expect(reasonFor({})).toMatch(/a slot on a, whose work waits for room in quota secret .*, held on b, whose/);
  expect(reasonFor({ restricted: true })).toMatch(/a slot on a, whose work waits for room in another quota, held on b/);
});

test("a window, and a tier that is not reached yet, end a wait by themselves", () => {
  const windowed = roomy();
  putQuota(windowed, { window: 8_000 });
  const child = ask(windowed, "job:b", ask(windowed, "job:a"));
  expect([5, 5].flatMap((seconds) => statesAfterChecks(windowed, [child], seconds))).toEqual(["QUEUED", "RUNNING"]);

  const tiered = new Staged({ a: ["job:a"], cheap: ["job:b"], dear: ["job:b"] });
  const tiers = [{ targets: [{ group: "cheap", version: "", weight: 1 }], spillAfter: 8_000 }];
  tiered.run((draft) => draft.put("preference", { name: "p", principals: [], capabilities: [], tiers }));
  putQuota(tiered, { groups: ["a", "cheap"] });
  const held = ask(tiered, "job:b", ask(tiered, "job:a"));
  expect([5, 5].flatMap((seconds) => statesAfterChecks(tiered, [held], seconds))).toEqual(["QUEUED", "RUNNING"]);
});

test("a window is no way out while its room is kept for work that waits for the parent's slot", () => {
  const stage = new Staged({ a: ["job:a", "plan:a"], b: ["job:b"] });
  putQuota(stage, { capabilities: ["job:*"], unit: "gpus", limit: 10, window: 3_000 });
  stage.end(stage.lease("job:b", gpus(5)));
  const large = ask(stage, "job:a", undefined, gpus(9));
  const parent = ask(stage, "plan:a");
  expect(statesAfterChecks(stage, [large, parent])).toEqual(["QUEUED", "RUNNING"]);
  const child = ask(stage, "job:b", parent, gpus(2));
  expect(statesAfterChecks(stage, [large, child])).toEqual(["QUEUED", "UNROUTABLE"]);
  expect(stage.now(child).error).toMatch(
    /room in quota q .*, which is kept for work that waits for a slot on a, whose/,
  );
});

test("the deadlocks of many tenants on a large fleet are found in one check", () => {
  const stage = new Staged(Object.fromEntries(Array.from({ length: 1_000 }, (_, at) => [`n${at}`, ["job:a"]])));
  putQuota(stage, { per: "PRINCIPAL" });
  for (let at = 0; at < 250; at++) ask(stage, "job:a", ask(stage, "job:a", undefined, { principal: `user:${at}` }));
  expect(atOnce(findDeadlocks(stage.fleet, Infinity))).toHaveLength(250);
}, 60_000);

test("a healthy agent that is only over its quota keeps the work from an ejected one, unless it can never fit", () => {
  const stage = new Staged({ broken: ["tool:a"], healthy: ["tool:a"] }, 5);
  stage.fail(4, "broken");
  putQuota(stage, { groups: ["healthy"], unit: "gpus", limit: 2 });
  expect([2, 2, 3].map((cost) => stage.lease("tool:a", gpus(cost))?.agent)).toEqual(["healthy", undefined, "broken"]);
});

test("a first tier that fails is ejected although the next has had no work, and then holds none back", () => {
  const stage = new Staged({ cheap: ["tool:a"], dear: ["tool:a"] }, 5);
  const tiers = [{ targets: [{ group: "cheap", version: "", weight: 1 }], spillAfter: 60_000 }];
  stage.run((draft) => draft.put("preference", { name: "p", principals: [], capabilities: [], tiers }));
  for (let failures = 0; failures < 4; failures++) stage.end(stage.lease("tool:a"), "FAILED");
  expect(stage.obstacles("cheap")).toEqual(["EJECTED"]);
  expect(stage.now(ask(stage, "tool:a")).state).toBe("RUNNING");
});

test("with quotas of every scope, a deadlock is found exactly when some waits can only end each other", () => {
  const job = fc.constantFrom("job:0", "job:1", "job:2");
  const fleets = fc.array(fc.uniqueArray(job, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 6 });
  const quota = fc.record({
    capabilities: fc.uniqueArray(job, { maxLength: 2 }),
    groups: fc.constantFrom([], [], ["n0"], ["n0", "n1"]),
    per: fc.constantFrom<QuotaRow["per"]>(null, "PRINCIPAL", "GROUP", "AGENT", "LABEL"),
    unit: fc.constantFrom(null, "gpus"),
    limit: fc.integer({ min: 1, max: 5 }),
    window: fc.constantFrom(null, null, 60_000),
  });
  const step = fc.record({
    pick: fc.nat(20),
    need: job,
    kind: fc.constantFrom("root", "child", "child", "child", "hand-off"),
    cost: fc.nat(3),
    principal: fc.constantFrom("one", "two"),
    labels: fc.constantFrom(undefined, { team: "x" }, { team: "y" }),
  });
  const [quotas, steps] = [
    fc.array(quota, { minLength: 1, maxLength: 3 }),
    fc.array(step, { minLength: 8, maxLength: 20 }),
  ];
  let onQuotas = 0;
  const property = fc.property(
    fleets,
    fc.integer({ min: 1, max: 4 }),
    quotas,
    steps,
    (agents, slots, rows, history) => {
      const stage = new Staged(Object.fromEntries(agents.map((jobs, at) => [`n${at}`, jobs.sort()])), slots);
      for (const [at, row] of rows.entries())
        putQuota(stage, { ...row, name: `q${at}`, label: row.per === "LABEL" ? "team" : null });
      for (const { pick, need, kind, cost, principal, labels } of history) {
        const running = [...stage.fleet.tasks.values()].filter(({ state }) => state === "RUNNING");
        const above = kind === "root" ? undefined : running[pick % running.length];
        const parent = above && parentOf(above.leaseId ?? "", kind === "hand-off");
        ask(stage, need, undefined, { ...gpus(cost), principal }, { parent, terms: { owner: "owner", labels } });
        const ended: string[] = [];
        for (const { waiters, cycle } of atOnce(findDeadlocks(stage.fleet, Infinity))) {
          const ids = waiters.map(({ id }) => id);
          expect(stuckWaiters(stage.fleet, ended)).toEqual(expect.arrayContaining(ids));
          ended.push(...ids);
          onQuotas += Number(cycle.some((link) => link.quota));
        }
        expect(stuckWaiters(stage.fleet, ended)).toEqual([]);
      }
    },
  );
  fc.assert(property, { seed: SEED, numRuns: sample(300) });
  expect(onQuotas).toBeGreaterThan(sample(50));
}, 60_000);
