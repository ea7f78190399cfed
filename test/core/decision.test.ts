import fc from "fast-check";
import { expect, test } from "vitest";
import { endLease } from "../../src/core/commands/end-lease.js";
import { grant } from "../../src/core/commands/grant.js";
import { deleteAgent, setAgentState } from "../../src/core/commands/operate-agent.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { ChargeRow } from "../../src/core/fleet/rows/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { surveyField } from "../../src/core/routing/candidates.js";
import { decide } from "../../src/core/routing/decide.js";
import { CHECKS, gateOf, obstaclesOf } from "../../src/core/routing/gates.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { atOnce } from "../../src/core/slices.js";
import { sample } from "../support/sample.js";
import {
  AGENTS,
  costs,
  declarations,
  executors,
  GROUPS,
  generalists,
  labels,
  names,
  PRINCIPALS,
  plainRoutes,
  preferences,
  quotas,
  RUN,
  routes,
  rules,
} from "./arbitraries.js";
import * as reference from "./reference.js";
import type { Asking } from "./reference-quotas.js";
import { meterOf } from "./reference-quotas.js";

type Step = (draft: Draft, lastLeases: Map<string, number>) => void;

function passTime(draft: Draft, now: number): void {
  Object.assign(draft, { now });
  for (const { row } of draft.fleet.quotas.charges.dueAt(now)) draft.remove("charge", row.id);
}

/** The first time at which the work is granted if nothing else happens. */
function roomTime(draft: Draft, route: Route, asking: Asking): number | undefined {
  const [mark, { now, fleet }] = [draft.mark(), draft];
  const windowOf = ({ meter, window }: ChargeRow) =>
    [...fleet.rows("quota")].find((quota) => meterOf(quota) === meter)?.window ?? window;
  const times = [...fleet.rows("charge")]
    .map((charge) => charge.expireTime - charge.window + windowOf(charge))
    .sort((a, b) => a - b);
  const time = times.find((each) => {
    passTime(draft, each);
    return reference.verdict(fleet, route, new Map(), asking).outcome === "GRANTED";
  });
  draft.undo(mark);
  passTime(draft, now);
  return time;
}

function checkDecision(draft: Draft, lastLeases: Map<string, number>, route: Route, asking: Asking = {}): void {
  const { fleet } = draft;
  const inquiry = inquire(fleet, route, asking);
  const decision = decide(inquiry);
  const expected = reference.verdict(fleet, route, lastLeases, asking);
  const { candidates, funnel } = atOnce(surveyField(inquiry));
  const firsts = candidates.map(({ agent }) => {
    const obstacles = obstaclesOf(agent, inquiry);
    expect([...new Set(obstacles.map(({ kind }) => kind))]).toEqual(
      reference.obstacles(fleet, agent.row, route, asking),
    );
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
    expect(decision.retryTime).toBe(decision.outcome === "BUSY" ? roomTime(draft, route, asking) : undefined);
    return;
  }
  expect({ outcome: "GRANTED", retryable: false, agent: decision.agent.name, matched: decision.matched }).toEqual(
    expected,
  );
  expect(candidates[0]?.agent).toBe(decision.agent);
  const lease = grant(draft, decision, {
    route,
    terms: { owner: "", labels: asking.labels },
    ttl: 1_000,
    requestKey: null,
    calls: [],
  });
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

const STEPS = [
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
];

const askings = fc.record({ labels, waited: fc.constantFrom(undefined, 0, 700, 2_000, 2_700) });

const FLOW_STEPS = [
  as(36, fc.tuple(plainRoutes, askings), ([route, asking], draft, lastLeases) =>
    checkDecision(draft, lastLeases, route, asking),
  ),
  as(3, quotas, (quota, draft) => draft.put("quota", quota)),
  as(1, quotas, ({ name }, draft) => draft.remove("quota", name)),
  as(2, preferences, (preference, draft) => draft.put("preference", preference)),
  as(1, preferences, ({ name }, draft) => draft.remove("preference", name)),
  as(6, fc.constantFrom(10, 150, 700), (millis, draft) => passTime(draft, draft.now + millis)),
  as(4, fc.tuple(fc.nat(), costs), ([pick, used], draft) => {
    const lease = [...draft.fleet.rows("lease")][pick % draft.fleet.leases.size];
    if (lease) endLease(draft, lease, { state: "RELEASED", reason: null, used });
  }),
];

const MIXES = {
  "the fleet changes": {
    fleets: fc.array(declarations, { maxLength: 40, size: "max" }),
    policies: fc.constant([]),
    steps: fc.oneof(...STEPS),
    runs: 80,
  },
  "quotas fill and preferences change": {
    fleets: fc.array(generalists, { maxLength: 20, size: "max" }),
    policies: fc.array(quotas, { maxLength: 4 }),
    steps: fc.oneof(...STEPS, ...FLOW_STEPS),
    runs: 50,
  },
};

// With 1, every pattern and group of more than one agent is decided by cohort. With 16, none is.
test.each(Object.entries(MIXES).flatMap(([name, mix]) => [1, 2, 16].map((few) => [name, few, mix] as const)))(
  "the indexed decision is the one that looking at every agent gives, as %s (%i)",
  { timeout: 600_000 },
  (_, few, { fleets, policies, steps, runs }) => {
    const histories = fc.array(steps, { maxLength: 120, size: "max" });
    const property = fc.property(fleets, policies, histories, (agents, policy, history) => {
      const draft = new Draft(new Fleet(few), { now: 0, salt: "", sequence: 0, replica: "", limits: DEFAULT_LIMITS });
      draft.put("rule", ALLOW_ALL);
      for (const quota of policy) draft.put("quota", quota);
      for (const agent of agents) putAgent(draft, agent, "agent");
      const lastLeases = new Map<string, number>();
      for (const step of history) step(draft, lastLeases);
    });
    fc.assert(property, { ...RUN, numRuns: Number(process.env.HISTORIES ?? sample(runs)) });
  },
);
