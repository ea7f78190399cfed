import fc from "fast-check";
import { expect, test } from "vitest";
import { grant } from "../../src/core/commands/grant.js";
import { type Declaration, putAgent } from "../../src/core/commands/put-agent.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { PreferenceRow, QuotaRow, RuleRow } from "../../src/core/fleet/rows/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { Rejection } from "../../src/core/rejection.js";
import { surveyField } from "../../src/core/routing/candidates.js";
import { decide } from "../../src/core/routing/decide.js";
import { describeObstacle, obstaclesOf } from "../../src/core/routing/gates.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { resolveRoute } from "../../src/core/routing/route.js";
import { suggest } from "../../src/core/routing/suggestions.js";
import { atOnce } from "../../src/core/slices.js";
import { sample } from "../support/sample.js";
import {
  declarations,
  generalists,
  PRINCIPALS,
  plainRoutes,
  preferences,
  quotas,
  routes,
  rules,
  SEED,
} from "./arbitraries.js";

const SECRETS = ["vault", "vault-1", "vaults", "vault-of-keys"];
const secrets = fc.constantFrom(...SECRETS);
const hiddenPair = fc
  .tuple(declarations, declarations, fc.shuffledSubarray(SECRETS, { minLength: 3 }))
  .map(([a, b, [first = "", second = "", group = ""]]): Declaration[] => [
    { ...a, name: first, group: first },
    { ...b, name: second, group },
  ]);
const guesses = fc.record(
  {
    pin: secrets,
    preferred: fc.tuple(secrets),
    excluded: fc.tuple(secrets),
    requirements: fc.constantFrom(["tool:abc"], ["job:ab", "tool:a"]),
  },
  { requiredKeys: [] },
);

interface Flow {
  readonly quotas: readonly QuotaRow[];
  readonly preferences: readonly PreferenceRow[];
}

// Some that name the hidden groups, whose words must not reach the caller either.
const flows: fc.Arbitrary<Flow> = fc.record({
  quotas: fc.array(
    fc.oneof(
      quotas,
      quotas.map((row) => ({ ...row, groups: ["vault*"] })),
    ),
    { maxLength: 2 },
  ),
  preferences: fc.array(preferences, { maxLength: 1 }),
});

function draftWith(agents: Declaration[], policy: RuleRow[], flow: Flow): Draft {
  const draft = new Draft(new Fleet(1), { now: 0, salt: "", sequence: 0, replica: "only", limits: DEFAULT_LIMITS });
  for (const rule of policy) draft.put("rule", rule);
  for (const agent of agents) putAgent(draft, agent, "agent");
  for (const quota of flow.quotas) draft.put("quota", quota);
  for (const preference of flow.preferences) draft.put("preference", preference);
  return draft;
}

function told(fleet: Fleet, asked: Route): unknown {
  try {
    // An admin asks first, so that an answer kept for one cannot pass for the other's.
    decide(inquire(fleet, asked));
    const route = resolveRoute(fleet, { route: { ...asked, restricted: true } }, DEFAULT_LIMITS);
    const inquiry = inquire(fleet, route, { waited: 0 });
    const decision = decide(inquiry);
    const { candidates, hidden, funnel } = atOnce(surveyField(inquiry));
    return {
      decision: decision.outcome === "GRANTED" ? { ...decision, agent: decision.agent.name } : decision,
      candidates: candidates.map(({ agent }) => [
        agent.name,
        obstaclesOf(agent, inquiry).map((one) => describeObstacle(one, agent, inquiry)),
      ]),
      hidden,
      gates: funnel,
      suggestions: atOnce(suggest(candidates, inquiry)),
    };
  } catch (error) {
    if (error instanceof Rejection) return [error.reason, error.message, error.metadata];
    throw error;
  }
}

test("what a restricted caller is told does not depend on the names or patterns of hidden groups", () => {
  const cases = fc.record({
    open: fc.array(declarations, { maxLength: 5 }),
    policy: fc.array(rules, { maxLength: 5 }),
    flow: flows,
    hidden: fc.tuple(hiddenPair, hiddenPair),
    hiddenBy: fc.constantFrom("principal", "delegator", "omission"),
    asks: fc.array(fc.tuple(routes, guesses), { minLength: 8, maxLength: 8 }),
  });
  const property = fc.property(cases, ({ open, policy, flow, hidden, hiddenBy, asks }) => {
    const principals = hiddenBy === "delegator" ? ["agent:red"] : PRINCIPALS;
    const all: RuleRow[] =
      hiddenBy === "omission"
        ? [{ ...ALLOW_ALL, groups: ["agent-*"] }, ...policy.map((rule) => ({ ...rule, groups: ["red", "blue"] }))]
        : [ALLOW_ALL, ...policy, { ...ALLOW_ALL, name: "hide", effect: "DENY", principals, groups: ["vault*"] }];
    const [one, other] = [
      draftWith([...open, ...hidden[0]], all, flow).fleet,
      draftWith([...hidden[1], ...open], all, flow).fleet,
    ];
    const chain = hiddenBy === "delegator" ? [{ leaseId: "parent", group: "red" }] : undefined;
    for (const [at, [route, guess]] of asks.entries()) {
      const asked = { ...route, ...(at % 2 === 0 && guess), executor: undefined, chain };
      expect(told(one, asked)).toEqual(told(other, asked));
    }
  });
  fc.assert(property, { seed: SEED, numRuns: sample(300) });
});

test("what a restricted caller is told of a full quota does not depend on how much others have used", () => {
  const cases = fc.record({
    agent: generalists,
    quota: quotas,
    asked: plainRoutes,
    amounts: fc.shuffledSubarray([6.5, 7, 8, 9, 10], { minLength: 2, maxLength: 2 }),
  });
  const property = fc.property(cases, ({ agent, quota, asked: { requirements, principal }, amounts }) => {
    const shared = { ...quota, principals: [], capabilities: [], groups: [], unit: "tokens", limit: 10 };
    const [one, other] = amounts.map((tokens) => {
      const flow = { quotas: [{ ...shared, per: quota.per === "PRINCIPAL" ? null : quota.per }], preferences: [] };
      const draft = draftWith([{ ...agent, capabilities: ["*"], capacity: 2 }], [ALLOW_ALL], flow);
      const route = { requirements, principal: "tenant:other", costs: { tokens } };
      const decision = decide(inquire(draft.fleet, route));
      if (decision.outcome === "GRANTED")
        grant(draft, decision, { route, terms: { owner: "" }, ttl: 1, requestKey: null, calls: [] });
      return told(draft.fleet, { requirements, principal, costs: { tokens: 4 } });
    });
    expect(one).toMatchObject({ decision: { outcome: "BUSY" } });
    expect(one).toEqual(other);
  });
  fc.assert(property, { seed: SEED, numRuns: sample(50) });
});
