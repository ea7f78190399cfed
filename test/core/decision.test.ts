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
import { inquire } from "../../src/core/routing/inquiry.js";
import { AGENTS, declarations, executors, names, PRINCIPALS, routes, rules, SEED } from "./arbitraries.js";
import * as reference from "./reference.js";

type Step = (draft: Draft, lastLeases: Map<string, number>) => void;

function checkDecision(draft: Draft, lastLeases: Map<string, number>, route: Route): void {
  const { fleet } = draft;
  const inquiry = inquire(fleet, route);
  const decision = decide(inquiry);
  const expected = reference.verdict(fleet, route, lastLeases);
  const { candidates } = surveyField(inquiry);
  for (const { agent, obstacles } of candidates)
    expect([...new Set(obstacles.map(({ kind }) => kind))]).toEqual(reference.obstacles(fleet, agent.row, route));

  if (decision.outcome !== "GRANTED") {
    expect({ outcome: decision.outcome, retryable: decision.retryable }).toEqual(expected);
    const counts = [...decision.reason.matchAll(/[:,] (\d+) /g)].map(([, count]) => Number(count));
    expect(counts.reduce((sum, count) => sum + count, 0)).toBe(reference.considered(fleet, route).length);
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

const steps = fc.oneof(
  as(8, routes, (route, draft, lastLeases) => checkDecision(draft, lastLeases, route)),
  as(2, fc.tuple(routes, fc.subarray(AGENTS, { minLength: 1 })), ([route, avoided], draft, lastLeases) =>
    checkDecision(draft, lastLeases, { ...route, avoided }),
  ),
  as(4, fc.tuple(fc.nat(), fc.constantFrom(null, null, ...PRINCIPALS), fc.boolean()), ([pick, caller, open], draft) => {
    const agent = [...draft.fleet.rows("agent")][pick % draft.fleet.agents.byName.size];
    for (const pattern of agent?.capabilities ?? []) if (agent) putEjection(draft, agent, pattern, caller, open);
  }),
  as(3, declarations, (agent, draft) => putAgent(draft, agent, "agent")),
  as(1, rules, (rule, draft) => draft.put("rule", rule)),
  as(1, executors, (executor, draft) => draft.put("executor", executor)),
  as(1, fc.record({ name: names, disabled: fc.boolean(), draining: fc.boolean() }), (state, draft) => {
    if (draft.fleet.agents.named(state.name)) setAgentState(draft, state.name, state, "agent_name");
  }),
  as(1, fc.constantFrom(...AGENTS), (name, draft, lastLeases) => {
    if (draft.fleet.get("agent", name)) deleteAgent(draft, name, true);
    lastLeases.delete(name);
  }),
  as(4, fc.nat(), (pick, draft) => {
    const lease = [...draft.fleet.rows("lease")][pick % draft.fleet.leases.size];
    if (lease) endLease(draft, lease, { state: "RELEASED", reason: null });
  }),
);

test("the indexed decision is the one that looking at every agent gives, as the fleet changes", () => {
  const fleets = fc.array(declarations, { maxLength: 40, size: "max" });
  const property = fc.property(fleets, fc.array(steps, { maxLength: 120, size: "max" }), (agents, history) => {
    const draft = new Draft(new Fleet(), { now: 0, salt: "", sequence: 0, replica: "", limits: DEFAULT_LIMITS });
    draft.put("rule", ALLOW_ALL);
    for (const agent of agents) putAgent(draft, agent, "agent");
    const lastLeases = new Map<string, number>();
    for (const step of history) step(draft, lastLeases);
  });
  fc.assert(property, { seed: SEED, numRuns: 250 });
});
