import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { runDue } from "../../src/core/commands/due.js";
import { release } from "../../src/core/commands/hold-lease.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { requestLease } from "../../src/core/commands/request-lease.js";
import { Awakening } from "../../src/core/fleet/awakening.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { QuotaRow } from "../../src/core/fleet/rows/policy.js";
import type { Route, Terms } from "../../src/core/fleet/rows/request.js";
import type { LeaseRow } from "../../src/core/fleet/rows/work.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { atOnce } from "../../src/core/slices.js";
import { sample } from "../support/sample.js";
import { quotas as anyQuota, labels, plainRoutes, RUN } from "./arbitraries.js";
import { checkClaims, checkNoneFits } from "./queue-checks.js";

const DAY = 86_400_000;
const QUOTA = {
  principals: [],
  capabilities: [],
  groups: [],
  per: null,
  label: null,
  unit: null,
  defaultCost: null,
  limit: 1,
  window: null,
};
const AGENT = { group: undefined, description: "", version: "", endpoint: "", credentials: [], acceptsTasks: true };
const CALM = { liveReplicas: new Set([""]), heartbeats: { rows: [], isFull: false } };

/** A fleet whose queue is settled after every step, with nothing stored. */
class Desk {
  readonly fleet = new Fleet();
  now = 0;
  #sequence = 0;

  constructor(capacities: readonly number[], quotas: readonly Partial<QuotaRow>[]) {
    this.#turn((draft) => {
      draft.put("rule", ALLOW_ALL);
      for (const [at, capacity] of capacities.entries())
        putAgent(draft, { ...AGENT, name: `agent-${at}`, capabilities: ["*"], capacity }, "agent");
      for (const [at, quota] of quotas.entries()) draft.put("quota", { ...QUOTA, name: `quota-${at}`, ...quota });
    });
  }

  /** Oldest first. */
  get leases(): LeaseRow[] {
    return [...this.fleet.rows("lease")];
  }

  ask(requestKey: string, route: Partial<Route>, terms: Partial<Terms> = {}, ttl = DAY): void {
    const work = { route: { requirements: ["job:a"], principal: "one", ...route }, terms: { owner: "", ...terms } };
    this.#turn((draft) =>
      requestLease(draft, { ...work, requestKey, ttl, maxWait: DAY, waitForAgent: false, callId: "" }),
    );
  }

  endOldest(): void {
    this.#turn((draft) => release(draft, this.leases[0] as LeaseRow));
  }

  toggleDraining(name: string): void {
    const row = this.fleet.get("agent", name);
    if (row) this.#turn((draft) => draft.put("agent", { ...row, draining: !row.draining }));
  }

  pass(millis: number): void {
    this.now += millis;
    this.#turn(() => undefined);
  }

  #turn(command: (draft: Draft) => unknown): void {
    const limits = { ...DEFAULT_LIMITS, waitersPerNamespace: Infinity };
    const draft = new Draft(this.fleet, { now: this.now, salt: "", sequence: this.#sequence, replica: "", limits });
    command(draft);
    atOnce(runDue(draft, CALM, this.now));
    this.#sequence = draft.sequence;
  }
}

interface Waiting {
  readonly id: string;
  readonly priority: number;
  readonly caller: string;
  readonly principal: string;
}

const SHARES: Record<string, number> = { "app:a": 1, "app:b": 2, "app:c": 3 };

/** The order of serving at one priority, as plain lists. */
class PlainLevel {
  readonly waiting: Waiting[] = [];
  #fresh: string[] = [];
  #served: string[] = [];
  #principals: string[] = [];
  readonly #counts = new Map<string, number>();

  join(waiter: Waiting): void {
    const { caller } = waiter;
    if (![...this.#fresh, ...this.#served].includes(caller)) this.#fresh.push(caller);
    if (!this.#principals.includes(pairOf(waiter))) this.#principals.push(pairOf(waiter));
    this.waiting.push(waiter);
  }

  serve(): Waiting {
    const caller = [...this.#fresh, ...this.#served].find((name) => this.waiting.some((w) => w.caller === name)) ?? "";
    const pair = this.#principals.find((each) => each.startsWith(caller));
    const [next] = this.waiting.splice(
      this.waiting.findIndex((w) => pairOf(w) === pair),
      1,
    ) as [Waiting];
    this.#principals = this.#principals.filter((each) => each !== pair);
    if (this.waiting.some((w) => pairOf(w) === pair)) this.#principals.push(pairOf(next));
    const count = (this.#counts.get(caller) ?? 0) + 1;
    this.#counts.set(caller, count);
    if (count % (SHARES[caller] ?? 1) === 0) {
      this.#fresh = this.#fresh.filter((name) => name !== caller);
      this.#served = [...this.#served.filter((name) => name !== caller), caller];
    }
    return next;
  }
}

const pairOf = ({ caller, principal }: Waiting) => `${caller} ${principal}`;

const arrivals = fc.record({
  priority: fc.constantFrom(0, 0, 0, 1),
  caller: fc.constantFrom(...Object.keys(SHARES)),
  principal: fc.constantFrom("user:a", "user:b", "user:c"),
  need: fc.constantFrom("job:a", "job:b"),
});

test.each<[string, number, Partial<QuotaRow>[]]>([
  ["a slot", 1, []],
  ["a quota of leases", 9, [{}]],
  ["a quota with a window", 9, [{ window: 1_000 }]],
  ["a slot and a quota", 1, [{}]],
])(
  "waiters for %s are served by priority, then callers by share, then principals, then arrival",
  (_, slots, quotas) => {
    const steps = fc.array(fc.option(arrivals, { freq: 3 }), { maxLength: 60, size: "max" });
    const property = fc.property(steps, (history) => {
      const desk = new Desk([slots], quotas);
      const levels = [new PlainLevel(), new PlainLevel()];
      desk.ask("first", {});
      for (const [at, step] of [...history, ...history.map(() => null)].entries()) {
        const top = levels.findLastIndex(({ waiting }) => waiting.length > 0);
        if (step) {
          const { priority, caller, principal, need } = step;
          desk.ask(`${at}`, { caller, principal, requirements: [need] }, { priority, share: SHARES[caller] });
          levels[priority]?.join({ ...step, id: `${at}` });
        } else if (top >= 0) {
          desk.endOldest();
          desk.pass(1_000);
          expect(desk.leases.map(({ requestKey }) => requestKey)).toEqual([levels[top]?.serve().id]);
          if (levels[top]?.waiting.length === 0) levels[top] = new PlainLevel();
        }
      }
    });
    fc.assert(property, { ...RUN, numRuns: sample(40) });
  },
);

test("a steady stream of small costs never starves a large one", { timeout: 600_000 }, () => {
  const windows = fc.constantFrom(null, 1_000, 2_000);
  const per = fc.constantFrom(null, "AGENT" as const);
  const cases = fc.record({
    capacities: fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 3 }),
    costly: fc.array(
      fc.record({
        unit: fc.constant("tokens"),
        limit: fc.integer({ min: 8, max: 10 }),
        window: windows,
        per,
        capabilities: fc.constantFrom([], ["job:a"]),
        groups: fc.constantFrom([], [], ["agent-0"], ["agent-1"]),
      }),
      { minLength: 1, maxLength: 2 },
    ),
    counted: fc.array(fc.record({ limit: fc.integer({ min: 1, max: 6 }), window: windows, per }), { maxLength: 1 }),
    smalls: fc.array(
      fc.record({
        tokens: fc.integer({ min: 1, max: 3 }),
        ttl: fc.constantFrom(100, 300, 700),
        principal: fc.constantFrom("one", "two"),
        need: fc.constantFrom("job:a", "job:a", "job:b"),
      }),
      { minLength: 1, maxLength: 4 },
    ),
    larges: fc.subarray(["one", "three", "four"], { minLength: 1 }),
  });
  const property = fc.property(cases, ({ capacities, costly, counted, smalls, larges }) => {
    const desk = new Desk(capacities, [...costly, ...counted]);
    const isWaiting = (name: string) => desk.fleet.get("waiter", name) !== undefined;
    for (let step = 0; step <= 10 || larges.some(isWaiting); step++) {
      expect(step, "a large cost still waits").toBeLessThan(600);
      for (const [at, { tokens, ttl, principal, need }] of smalls.entries())
        if (desk.fleet.queue.waiters.size < 8)
          desk.ask(`${step} ${at}`, { principal, requirements: [need], costs: { tokens } }, {}, ttl);
      if (step === 10)
        for (const principal of larges) desk.ask(principal, { principal, costs: { tokens: 8 } }, {}, 100);
      desk.pass(100);
    }
  });
  // The one agent is full whenever a charge runs out.
  const alwaysFull = {
    capacities: [1],
    costly: [{ unit: "tokens", limit: 8, window: 1_000, per: null }],
    counted: [],
    smalls: [{ tokens: 1, ttl: 300, principal: "two", need: "job:a" }],
    larges: ["three"],
  } as const;
  // Small costs that only the second quota covers are always first to claim room in it.
  const tokens = { unit: "tokens", limit: 8, window: 2_000 };
  const twoQuotas = {
    capacities: [3, 4, 1],
    costly: [{ ...tokens, capabilities: ["job:a"] }, tokens],
    counted: [{ limit: 5, window: 2_000 }],
    smalls: [
      { tokens: 2, ttl: 100, principal: "two", need: "job:a" },
      { tokens: 2, ttl: 100, principal: "two", need: "job:b" },
      { tokens: 3, ttl: 100, principal: "one", need: "job:a" },
    ],
    larges: ["four"],
  };
  fc.assert(property, {
    ...RUN,
    numRuns: Number(process.env.HISTORIES ?? sample(50)),
    examples: [[alwaysFull as never], [twoQuotas as never]],
  });
});

test("where slots and quotas run short in turn, no waiter is left beside room", { timeout: 600_000 }, () => {
  const asks = fc.record({
    route: plainRoutes,
    terms: fc.record({ labels, priority: fc.constantFrom(0, 0, 0, 1) }),
    ttl: fc.constantFrom(100, 700, 2_000),
  });
  const pauses = fc.constantFrom(100, 300, 700);
  const cases = fc.record({
    capacities: fc.array(fc.integer({ min: 1, max: 2 }), { minLength: 1, maxLength: 3 }),
    rate: fc.record({ limit: fc.integer({ min: 2, max: 5 }), per: fc.constantFrom(null, "GROUP" as const) }),
    quotas: fc.array(anyQuota, { maxLength: 2 }),
    steps: fc.array(fc.oneof(asks, asks, pauses, pauses, fc.constantFrom("agent-0", "agent-1")), {
      minLength: 30,
      maxLength: 50,
    }),
  });
  const property = fc.property(cases, ({ capacities, rate, quotas, steps }) => {
    const desk = new Desk(capacities, [{ ...rate, window: 2_000 }, ...quotas]);
    for (const [at, step] of steps.entries()) {
      if (typeof step === "number") desk.pass(step);
      else if (typeof step === "string") desk.toggleDraining(step);
      else desk.ask(`${at}`, step.route, step.terms, step.ttl);
      checkNoneFits(desk.fleet, desk.now);
      checkClaims(desk.fleet, desk.now);
    }
  });
  fc.assert(property, { ...RUN, numRuns: Number(process.env.HISTORIES ?? sample(80)) });
});

afterEach(() => vi.restoreAllMocks());

const TOKENS = { unit: "tokens", defaultCost: 2, limit: 3 };
const MANY = 10_000;

test.each<[string, number, Partial<QuotaRow>[]]>([
  ["wait for one slot", 1, []],
  ["are each at their own cap", MANY + 9, [{ per: "PRINCIPAL", ...TOKENS }]],
  ["wait for one quota", 9, [{}]],
  ["wait for one quota of a cost", 9, [TOKENS]],
  ["wait for fewer slots than a window has room for", 1, [{ window: 4_000, limit: 3 }]],
  [
    "wait for fewer slots than a group's tokens have room for",
    1,
    [{ ...TOKENS, per: "GROUP", window: 4_000, limit: 7 }],
  ],
])("room beside 10,000 principals that %s tries a handful of buckets", (_, slots, quotas) => {
  const desk = new Desk([slots], quotas);
  for (let round = quotas[0]?.per ? 2 : 1; round > 0; round--)
    for (let at = 0; at < MANY; at++) desk.ask(`${round} ${at}`, { principal: `user:${at}` });
  const waiting = desk.fleet.queue.waiters.size;
  const tries = vi.spyOn(Awakening.prototype, "next");
  for (let round = 0; round < 12; round++) {
    if (desk.leases.length > 0) desk.endOldest();
    desk.pass(1_000);
  }
  expect(waiting - desk.fleet.queue.waiters.size).toBeGreaterThanOrEqual(6);
  expect(tries.mock.calls.length).toBeLessThan(12 * 10);
});
