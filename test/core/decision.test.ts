import fc from "fast-check";
import { expect, test } from "vitest";
import { endLease } from "../../src/core/commands/end-lease.js";
import { grant } from "../../src/core/commands/grant.js";
import { deleteAgent, setAgentState } from "../../src/core/commands/operate-agent.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { AgentRow, Route } from "../../src/core/fleet/rows.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { surveyField } from "../../src/core/routing/candidates.js";
import { decide } from "../../src/core/routing/decide.js";
import { CHECKS, gateOf, obstaclesOf } from "../../src/core/routing/gates.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { atOnce } from "../../src/core/slices.js";
import { AGENTS, declarations, executors, GROUPS, names, PRINCIPALS, routes, rules, SEED } from "./arbitraries.js";
import * as reference from "./reference.js";

type Step = (draft: Draft, lastLeases: Map<string, number>) => void;

function checkDecision(draft: Draft, lastLeases: Map<string, number>, route: Route): void {
  const { fleet } = draft;
  const inquiry = inquire(fleet, route);
  const decision = decide(inquiry);
  const expected = reference.verdict(fleet, route, lastLeases);
  const { candidates, funnel } = atOnce(surveyField(inquiry));
  const firsts = candidates.map(({ agent }) => {
    const obstacles = obstaclesOf(agent, inquiry);
    expect([...new Set(obstacles.map(({ kind }) => kind))]).toEqual(reference.obstacles(fleet, agent.row, route));
    return obstacles[0];
  });
  expect(candidates).toHaveLength(reference.considered(fleet, route).length);
  for (const [at, { gate, passed }] of funnel.entries())
    expect((funnel[at - 1]?.passed ?? candidates.length) - passed).toBe(
      firsts.filter((first) => first && gateOf(first) === gate).length,
    );
  expect(atOnce(surveyField(inquiry, 3)).candidates).toEqual(candidates.slice(0, 3));

  if (decision.outcome !== "GRANTED") {
    expect({ outcome: decision.outcome, retryable: decision.retryable }).toEqual(expected);
    const counts = [...decision.reason.matchAll(/[:,] (\d+) /g)].map(([, count]) => Number(count));
    const byKind = CHECKS.map(({ kind }) => firsts.filter((first) => first?.kind === kind).length);
    expect(counts).toEqual(byKind.filter(Boolean));
    return;
  }
  expect({ outcome: "GRANTED", retryable: false, agent: decision.agent.name, matched: decision.matched }).toEqual(
    expected,
  );
  expect(candidates[0]?.agent).toBe(decision.agent);
  const lease = grant(draft, decision, { route, terms: { owner: "" }, ttl: 1_000, requestKey: null, calls: [] });
  lastLeases.set(lease.agent, lease.fencingToken);
}

function putEjection(draft: Draft, agent: AgentRow, pattern: string, caller: string | null, trialOpen: boolean): void {
  const id = draft.fleet.scorecards.find(agent.name, [pattern], caller)?.id ?? draft.next().id;
  draft.put("scorecard", {
    ...{ id, agent: agent.name, group: agent.group, patterns: [pattern], caller },
    ...{ results: [], failureTime: 0, streakTime: 0, outageTime: 0, pauses: 1, endReason: null },
    ejection: { startTime: 0, evidence: "", afterToken: 0, trialTime: 1, trialOpen, trialLeaseId: null },
  });
}

const as = <T>(weight: number, values: fc.Arbitrary<T>, step: (value: T, ...args: Parameters<Step>) => unknown) => ({
  weight,
  arbitrary: values.map(
    (value): Step => Object.assign(step.bind(null, value), { toString: () => fc.stringify(value) }),
  ),
});

const health = fc.record(
  {
    offlineTime: fc.constantFrom(null, 1),
    streamClosed: fc.boolean(),
    selfDraining: fc.boolean(),
    stuckHandlers: fc.constantFrom(0, 1),
    downCapabilities: fc.constantFrom([], ["tool:*"], ["job:a"]),
  },
  { requiredKeys: [] },
);

const steps = fc.oneof(
  as(8, routes, (route, draft, lastLeases) => checkDecision(draft, lastLeases, route)),
  as(2, fc.tuple(routes, fc.subarray(AGENTS, { minLength: 1 })), ([route, avoided], draft, lastLeases) =>
    checkDecision(draft, lastLeases, { ...route, avoided }),
  ),
  as(4, fc.tuple(fc.nat(), fc.constantFrom(null, null, ...PRINCIPALS), fc.boolean()), ([pick, caller, open], draft) => {
    const agent = [...draft.fleet.rows("agent")][pick % draft.fleet.agents.byName.size];
    for (const pattern of agent?.capabilities ?? []) if (agent) putEjection(draft, agent, pattern, caller, open);
  }),
  as(
    2,
    fc.tuple(routes, fc.constantFrom(...GROUPS, "agent-3"), fc.boolean()),
    ([route, group, task], draft, lastLeases) =>
      checkDecision(draft, lastLeases, { ...route, chain: [{ leaseId: "", group }], forTask: task || undefined }),
  ),
  as(2, fc.tuple(fc.constantFrom(...AGENTS), health), ([name, fields], draft) => {
    const row = draft.fleet.get("agent", name);
    if (row) draft.put("agent", { ...row, ...fields });
  }),
  as(3, declarations, (agent, draft) => putAgent(draft, agent, "agent")),
  as(1, rules, (rule, draft) => draft.put("rule", rule)),
  as(1, executors, (executor, draft) => draft.put("executor", executor)),
  as(1, fc.record({ name: names, disabled: fc.boolean(), draining: fc.boolean() }), (state, draft) => {
    if (draft.fleet.agents.named(state.name)) setAgentState(draft, state.name, state, "agent_name");
  }),
  as(1, fc.constantFrom(...AGENTS), (name, draft, lastLeases) => {
    if (draft.fleet.get("agent", name)) atOnce(deleteAgent(draft, name, true));
    lastLeases.delete(name);
  }),
  as(4, fc.nat(), (pick, draft) => {
    const lease = [...draft.fleet.rows("lease")][pick % draft.fleet.leases.size];
    if (lease) endLease(draft, lease, { state: "RELEASED", reason: null });
  }),
);

// With 1, every pattern and group of more than one agent is decided by cohort. With 16, none is.
test.each([1, 2, 16])(
  "the indexed decision is the one that looking at every agent gives, as the fleet changes (%i)",
  (few) => {
    const fleets = fc.array(declarations, { maxLength: 40, size: "max" });
    const property = fc.property(fleets, fc.array(steps, { maxLength: 120, size: "max" }), (agents, history) => {
      const draft = new Draft(new Fleet(few), { now: 0, salt: "", sequence: 0, replica: "", limits: DEFAULT_LIMITS });
      draft.put("rule", ALLOW_ALL);
      for (const agent of agents) putAgent(draft, agent, "agent");
      const lastLeases = new Map<string, number>();
      for (const step of history) step(draft, lastLeases);
    });
    fc.assert(property, { seed: SEED, numRuns: 120 });
  },
);
