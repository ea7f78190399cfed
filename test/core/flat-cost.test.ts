import { afterEach, expect, test, vi } from "vitest";
import { putAgent, WELL } from "../../src/core/commands/put-agent.js";
import { register as registerAgent } from "../../src/core/commands/registration.js";
import { Agent } from "../../src/core/fleet/agent.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import { Pool } from "../../src/core/fleet/pool.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { RuleRow } from "../../src/core/fleet/rows/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { surveyField } from "../../src/core/routing/candidates.js";
import { decide } from "../../src/core/routing/decide.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { atOnce } from "../../src/core/slices.js";

interface Case {
  agent(at: number, size: number): Partial<AgentRow>;
  readonly rules?: Partial<RuleRow>[];
  route?(at: number): Partial<Route>;
  readonly outcome: string;
}

const ONLY_THE_LAST = { rules: [{ groups: ["open-*"] }], outcome: "GRANTED" };
const CASES: Record<string, Case> = {
  "all are draining": { agent: () => ({ draining: true }), outcome: "UNROUTABLE" },
  "each has a pattern of its own beside a catch-all": {
    agent: (at) => ({ capabilities: ["*", `tool:own-${at}`], draining: true }),
    route: (at) => ({ requirements: [`tool:own-${at}`, "job:x"] }),
    outcome: "UNROUTABLE",
  },
  "most are hidden from the caller": {
    agent: (at) => ({ group: `team-${at >> 3}` }),
    rules: [{ groups: ["nobody"] }],
    route: () => ({ restricted: true, requirements: ["job:x", "job:y"] }),
    outcome: "UNROUTABLE",
  },
  "rules refuse all but two": {
    agent: (at, size) => (at >= size - 2 ? { group: `open-${at}`, name: `z-${at}` } : {}),
    ...ONLY_THE_LAST,
  },
  "the request excludes the one large group": {
    agent: (at, size) => (at >= size - 2 ? { name: `z-${at}` } : { group: "large" }),
    route: () => ({ excluded: ["large"] }),
    outcome: "GRANTED",
  },
  "many hold each requirement and none holds both": {
    agent: (at) => ({ capabilities: [at % 2 ? "job:x" : "job:y"] }),
    route: () => ({ requirements: ["job:x", "job:y"] }),
    outcome: "UNROUTABLE",
  },
  "the pinned group matches less closely than another": {
    agent: (at) => (at === 0 ? { capabilities: ["job:x"] } : { group: "large" }),
    route: () => ({ pin: "large" }),
    outcome: "GRANTED",
  },
};

function draftOf(limits = DEFAULT_LIMITS): Draft {
  return new Draft(new Fleet(), { now: 0, salt: "", sequence: 0, replica: "", limits });
}

function put(draft: Draft, fields: Partial<AgentRow> & { name: string }): void {
  const blank = { description: "", version: "", endpoint: "", capacity: 1, acceptsTasks: true, credentials: [] };
  const { row } = putAgent(draft, { ...blank, group: undefined, capabilities: ["job:*"], ...fields }, "agent");
  draft.put("agent", { ...row, ...fields });
}

/** How often agents are touched by twenty different requests, with a change to an agent before each. */
function looksAt(size: number, { agent, rules = [{}], route, outcome }: Case): number {
  const draft = draftOf();
  for (const rule of rules) draft.put("rule", { ...ALLOW_ALL, ...rule });
  for (let at = 0; at < size; at++) put(draft, { name: `a-${at}`, ...agent(at, size) });
  const ask = (at: number) => {
    put(draft, { name: `a-${at}`, ...agent(at, size), description: "changed" });
    const asked = { requirements: ["job:x"], principal: `user:${at}`, ...route?.(at) };
    expect(decide(inquire(draft.fleet, asked)).outcome).toBe(outcome);
  };
  ask(0);
  const spies = [vi.spyOn(Agent.prototype, "group", "get"), vi.spyOn(Pool.prototype, "has")];
  for (let at = 1; at <= 20; at++) ask(at);
  const looks = spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  vi.restoreAllMocks();
  return looks;
}

afterEach(() => vi.restoreAllMocks());

test.each(Object.entries(CASES))("a decision costs about the same at ten times the agents when %s", (_, shape) => {
  // Heaps are deeper by a third.
  expect(looksAt(5_000, shape)).toBeLessThan(1.5 * looksAt(500, shape));
});

test("an explanation pauses at least once for each hundred agents, and keeps only its page", () => {
  const draft = draftOf();
  for (let at = 0; at < 2_000; at++) put(draft, { name: `a-${at}` });
  const survey = surveyField(inquire(draft.fleet, { requirements: ["job:x"], principal: "one" }), 5);
  let [step, pauses] = [survey.next(), 0];
  for (; !step.done; step = survey.next()) pauses++;
  expect(pauses).toBeGreaterThan(20);
  expect([step.value.count, step.value.candidates.length]).toEqual([2_000, 5]);
});

test("the first decision on a large fleet pauses, and sees what changes meanwhile", () => {
  const draft = draftOf();
  const { fleet } = draft;
  for (let at = 0; at < 5_000; at++) put(draft, { name: `a-${at}`, draining: true });
  const ask = () => decide(inquire(fleet, { requirements: ["job:x"], principal: "one" }));
  const deciding = fleet.agents.partitions.patiently(ask);
  let [step, pauses] = [deciding.next(), 0];
  for (; !step.done; step = deciding.next()) {
    draft.remove("agent", `a-${pauses}`);
    draft.remove("agent", `a-${4_999 - pauses++}`);
  }
  expect(pauses).toBeGreaterThanOrEqual(4);
  expect(step.value.reason).toContain(`${5_000 - 2 * pauses} are not authorized`);
});

test("patterns with two wildcards run no regular expression", () => {
  const draft = draftOf();
  put(draft, { name: "a", capabilities: Array.from({ length: 2_000 }, (_, at) => `*a*a${at}`) });
  const run = vi.spyOn(RegExp.prototype, "test");
  const { needs } = inquire(draft.fleet, { requirements: [`${"a".repeat(250)}17`], principal: "one" });
  const runs = run.mock.calls.length;
  expect([runs, needs[0]?.patterns.map(({ text }) => text)]).toEqual([0, ["*a*a17"]]);
});

test("a group that has used up the namespace's wildcards leaves another group room for a few", () => {
  const draft = draftOf({ ...DEFAULT_LIMITS, wildcardsPerNamespace: 80 });
  const register = (name: string, count: number) =>
    draft.attempt(() => {
      const capabilities = Array.from({ length: count }, (_, at) => `*:${name}-${at}`);
      const blank = { description: "", version: "", endpoint: "", capacity: 1, acceptsTasks: true, credentials: [] };
      atOnce(registerAgent(draft, { ...blank, name, group: name.slice(0, 1), capabilities }, WELL, 1_000));
    });
  register("a1", 80);
  expect(() => register("a2", 1)).toThrow(/over 80 different patterns.*--wildcards-per-namespace/);
  register("b1", 10);
  register("a1", 79);
  expect(draft.fleet.innerWildcards).toBe(89);
});
