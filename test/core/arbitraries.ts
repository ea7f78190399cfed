import fc from "fast-check";
import type { Declaration } from "../../src/core/commands/put-agent.js";
import type { ExecutorRow, Route, RuleRow } from "../../src/core/fleet/rows.js";

/** Fixed, so that a run can be repeated; fast-check prints it with a failure. SEED tries another. */
export const SEED = Number(process.env.SEED ?? 20_261_225);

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
  })
  .map((agent) => ({ ...agent, group: groupOf(agent.name), description: "", version: "", endpoint: "" }));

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

export const routes: fc.Arbitrary<Route> = fc.record({
  requirements: some(REQUIREMENTS, 3, 1),
  principal: fc.constantFrom(...PRINCIPALS),
  caller: rarely(fc.constantFrom("app:a", "app:b")),
  pin: rarely(names),
  preferred: rarely(fc.uniqueArray(names, { minLength: 1, maxLength: 3 })),
  excluded: rarely(fc.uniqueArray(names, { minLength: 1, maxLength: 2 })),
  executor: rarely(fc.constant("docker")),
});
