import fc from "fast-check";
import type { Declaration } from "../../src/core/commands/put-agent.js";
import type { ExecutorRow, PreferenceRow, QuotaRow, RuleRow } from "../../src/core/fleet/rows/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";

/** Fixed, so that a run can be repeated; fast-check prints it with a failure. SEED tries another. */
export const SEED = Number(process.env.SEED ?? 20_261_225);

// Shrinking a long history takes minutes, which SHRINK=0 saves.
export const RUN = { seed: SEED, endOnFailure: process.env.SHRINK === "0" };

const some = <T>(values: readonly T[], maxLength: number, minLength = 0) =>
  fc.uniqueArray(fc.constantFrom(...values), { minLength, maxLength });
const rarely = <T>(value: fc.Arbitrary<T>) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, value);

// Few enough that patterns, rules and requests often meet, and with ties in specificity.
export const REQUIREMENTS = ["tool:a", "tool:ab", "tool:b", "job:a", "job:b"];
export const PATTERNS = [...REQUIREMENTS, "*", "tool:*", "tool:a*", "tool:*b", "job:*", "*:a", "*:b", "t*:*b"];
export const PRINCIPALS = ["tenant:a", "tenant:b", "user:c"];
export const GROUPS = ["red", "green", "blue"];
export const AGENTS = Array.from({ length: 24 }, (_, at) => `agent-${at}`);

/** Half of the agents are instances of the three groups, and the rest stand alone. */
export function groupOf(name: string): string {
  return GROUPS[AGENTS.indexOf(name) % 6] ?? name;
}

export const declarations: fc.Arbitrary<Declaration> = fc
  .record({
    name: fc.constantFrom(...AGENTS),
    capabilities: some(PATTERNS, 4).map((patterns) => patterns.sort()),
    capacity: fc.integer({ min: 1, max: 3 }),
    acceptsTasks: fc.boolean(),
    credentials: some(["key-a", "key-b"], 1),
    version: fc.constantFrom("", "1.0", "2.0"),
  })
  .map((agent) => ({ ...agent, group: groupOf(agent.name), description: "", endpoint: "" }));

export const rules: fc.Arbitrary<RuleRow> = fc.record({
  name: fc.constantFrom(...Array.from({ length: 10 }, (_, at) => `rule-${at}`)),
  effect: fc.constantFrom("ALLOW", "ALLOW", "DENY"),
  principals: some([...PRINCIPALS, "*", "tenant:*", "agent:*", "agent:red"], 2, 1),
  capabilities: some(PATTERNS, 2, 1),
  groups: some([...GROUPS, "*", "agent-*", "*e*"], 2, 1),
});

export const executors: fc.Arbitrary<ExecutorRow> = fc.record({
  name: fc.constant("docker"),
  remote: fc.boolean(),
  credentials: some(["key-a", "key-b"], 2),
  settingsUrl: fc.constant(""),
});

export const names = fc.constantFrom(...GROUPS, ...AGENTS.slice(0, 8));

const amounts = fc.constantFrom(0, 0.5, 1, 1, 2, 3, 4, 7);
export const costs = fc.option(fc.record({ tokens: amounts, usd: amounts }, { requiredKeys: ["tokens"] }), {
  nil: undefined,
});
export const labels = fc.constantFrom(undefined, { team: "x" }, { team: "y" });

const mostlyAll = (patterns: readonly string[]) => rarely(some(patterns, 2, 1)).map((list) => list ?? []);
const lists = {
  principals: mostlyAll([...PRINCIPALS, "tenant:*"]),
  capabilities: mostlyAll(["tool:a", "tool:*", "job:*", "*:a"]),
};
const GROUP_PATTERNS = [...GROUPS, "agent-*", "*e*"];

export const quotas: fc.Arbitrary<QuotaRow> = fc
  .record({
    name: fc.constantFrom("quota-1", "quota-2", "quota-3"),
    ...lists,
    groups: fc.oneof(fc.constant([]), some(GROUP_PATTERNS, 2)),
    per: fc.constantFrom(null, null, "PRINCIPAL", "GROUP", "AGENT", "LABEL"),
    unit: fc.constantFrom(null, "tokens", "tokens", "usd"),
    defaultCost: fc.constantFrom(null, 0, 2),
    limit: fc.integer({ min: 1, max: 3 }),
    window: fc.constantFrom(null, null, 1_000, 6_400),
  })
  .map((quota) => ({
    ...quota,
    label: quota.per === "LABEL" ? "team" : null,
    ...(quota.unit === null ? { defaultCost: null } : { limit: quota.limit + 3 }),
  }));

const targets = fc.record({
  group: fc.constantFrom("", ...GROUP_PATTERNS),
  version: fc.constantFrom("", "", "1.0", "2*"),
  weight: fc.constantFrom(1, 1, 9, 0),
});

export const preferences: fc.Arbitrary<PreferenceRow> = fc.record({
  name: fc.constantFrom("preference-1", "preference-2"),
  ...lists,
  tiers: fc.array(
    fc.record({
      targets: fc.uniqueArray(targets, { minLength: 1, maxLength: 3, selector: (t) => `${t.group} ${t.version}` }),
      spillAfter: fc.constantFrom(0, 700, 2_000),
    }),
    { minLength: 1, maxLength: 3 },
  ),
});

export const routes: fc.Arbitrary<Route> = fc.record({
  requirements: some(REQUIREMENTS, 3, 1),
  principal: fc.constantFrom(...PRINCIPALS),
  caller: rarely(fc.constantFrom("app:a", "app:b")),
  pin: rarely(names),
  preferred: rarely(fc.uniqueArray(names, { minLength: 1, maxLength: 3 })),
  excluded: rarely(fc.uniqueArray(names, { minLength: 1, maxLength: 2 })),
  executor: rarely(fc.constant("docker")),
  costs,
  affinityKey: rarely(fc.constantFrom("chat-1", "chat-2", "chat-3")),
});

/** Work and agents that mostly fit each other, so that quotas and tiers decide. */
export const plainRoutes: fc.Arbitrary<Route> = fc
  .tuple(routes, fc.constantFrom("tool:a", "tool:a", "job:a"))
  .map(([{ executor, pin, ...route }, need]) => ({ ...route, requirements: [need] }));

export const generalists: fc.Arbitrary<Declaration> = fc
  .tuple(declarations, fc.constantFrom(["*"], ["*"], ["tool:*"], ["job:a", "tool:a"]))
  .map(([agent, capabilities]) => ({ ...agent, capabilities, acceptsTasks: true, credentials: [] }));
