import fc from "fast-check";
import { expect, test } from "vitest";
import { endLease } from "../../src/core/commands/end-lease.js";
import { release, renew } from "../../src/core/commands/hold-lease.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { requestLease } from "../../src/core/commands/request-lease.js";
import type { Draft } from "../../src/core/fleet/draft.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { RuleRow } from "../../src/core/fleet/rows/policy.js";
import type { LeaseRow } from "../../src/core/fleet/rows/work.js";
import { Rejection } from "../../src/core/rejection.js";
import { sample } from "../support/sample.js";
import { PATTERNS, PRINCIPALS, REQUIREMENTS, SEED } from "./arbitraries.js";
import { parentOf } from "./commands.js";
import { matches } from "./reference.js";
import { World } from "./world.js";

const GROUPS = Array.from({ length: 11 }, (_, at) => `g${at}`);
const some = (values: string[], minLength: number) =>
  fc.uniqueArray(fc.constantFrom(...values), { minLength, maxLength: 2 });
const as = <Kind extends string, T>(weight: number, kind: Kind, value: fc.Arbitrary<T>) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), value }),
});

const asks = fc.record({
  requirements: some(REQUIREMENTS, 1),
  principal: fc.constantFrom(...PRINCIPALS),
  pin: fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, fc.constantFrom(...GROUPS)),
  scope: fc.oneof({ weight: 6, arbitrary: fc.constant(undefined) }, some(PATTERNS, 0)),
  // Counted back from the newest lease, so that chains grow deep.
  parent: fc.constantFrom(undefined, 1, 1, 1, 1, 1, 1, 2, 3),
  detach: fc.constantFrom(false, false, true),
  waits: fc.boolean(),
});
const rules: fc.Arbitrary<RuleRow> = fc.record({
  name: fc.constantFrom("allow-all", ...GROUPS.map((group) => `rule-${group}`)),
  effect: fc.constantFrom("ALLOW", "DENY"),
  principals: some([...PRINCIPALS, "*", "tenant:*", "agent:*", ...GROUPS.map((group) => `agent:${group}`)], 1),
  capabilities: some(PATTERNS, 1),
  groups: some(["*", "g*", "g1*", "*0", "g2", "g3"], 1),
});
const steps = fc.oneof(
  as(14, "ask", asks),
  as(3, "rule", fc.oneof({ weight: 5, arbitrary: rules }, fc.constant(ALLOW_ALL))),
  as(2, "delete", fc.nat(99)),
  as(1, "release", fc.nat(99)),
  as(1, "fail", fc.nat(99)),
  as(2, "renew", fc.nat(99)),
);
type Step = typeof steps extends fc.Arbitrary<infer T> ? T : never;
type Ask = Extract<Step, { kind: "ask" }>["value"];

/** What was asked and granted, from the test's own notes. No stored route or chain is read. */
class Oracle {
  readonly rules = new Map<string, RuleRow>([[ALLOW_ALL.name, ALLOW_ALL]]);
  readonly asked = new Map<string, { ask: Ask; parentId: string | undefined; turn: number }>();
  readonly granted = new Map<string, { ask: Ask; parentId: string | undefined; group: string }>();

  ancestors(parentId: string | undefined): { ask: Ask; group: string }[] {
    const parent = this.granted.get(parentId ?? "");
    return parent ? [...this.ancestors(parent.parentId), parent] : [];
  }

  permits(ask: Ask, parentId: string | undefined, group: string): boolean {
    const above = this.ancestors(parentId);
    const principals = [(above[0]?.ask ?? ask).principal, ...above.map((hop) => `agent:${hop.group}`)];
    const any = (patterns: readonly string[], text: string): boolean =>
      patterns.some((pattern) => matches(pattern, text));
    const allowed = (principal: string, work: string): boolean => {
      const found = [...this.rules.values()].filter(
        (rule) => any(rule.groups, group) && any(rule.principals, principal) && any(rule.capabilities, work),
      );
      return found.length > 0 && found.every(({ effect }) => effect === "ALLOW");
    };
    return ask.requirements.every(
      (work) =>
        principals.every((principal) => allowed(principal, work)) &&
        above.every((hop) => hop.group !== group && any(hop.ask.scope ?? ["*"], work)),
    );
  }
}

const seen = { deep: 0, deepest: 0, placedLater: 0, forbidden: 0, revoked: 0 };

function ask(draft: Draft, oracle: Oracle, value: Ask, live: LeaseRow[], turn: number): void {
  const { requirements, principal, pin, scope, waits } = value;
  const parentId = value.parent && live.at(-value.parent)?.id;
  const requestKey = `request-${turn}`;
  oracle.asked.set(requestKey, { ask: value, parentId: parentId || undefined, turn });
  const { outcome } = requestLease(draft, {
    route: { requirements, principal, pin },
    parent: parentId ? parentOf(parentId, value.detach) : undefined,
    terms: { owner: "owner", scope },
    ttl: 60_000,
    maxWait: waits ? 60_000 : 0,
    waitForAgent: true,
    requestKey,
    callId: requestKey,
  });
  if (outcome !== "UNROUTABLE") return;
  seen.forbidden++;
  expect((pin ? [pin] : GROUPS).filter((group) => oracle.permits(value, parentId || undefined, group))).toEqual([]);
}

function perform(draft: Draft, oracle: Oracle, step: Step, turn: number): unknown {
  const live = [...oracle.granted.keys()].flatMap((id) => draft.fleet.leases.get(id) ?? []);
  if (step.kind === "ask") return ask(draft, oracle, step.value, live, turn);
  if (step.kind === "rule") {
    oracle.rules.set(step.value.name, step.value);
    return draft.put("rule", step.value);
  }
  if (step.kind === "delete") {
    const names = [...oracle.rules.keys()].filter((name) => name !== ALLOW_ALL.name);
    const name = names[step.value % names.length] ?? "";
    return oracle.rules.delete(name) && draft.remove("rule", name);
  }
  const lease = live[step.value % live.length];
  const note = oracle.granted.get(lease?.id ?? "");
  if (!lease || !note) return undefined;
  if (step.kind === "release") return release(draft, lease);
  if (step.kind === "fail")
    return endLease(draft, lease, { state: "REVOKED", reason: { code: "ATTEMPT_FAILED", text: "its work failed" } });
  const revoked = renew(draft, lease) instanceof Rejection;
  if (revoked) seen.revoked++;
  return expect(revoked).toBe(!oracle.permits(note.ask, note.parentId, note.group));
}

function runHistory(history: Step[]): void {
  const [world, oracle] = [new World(), new Oracle()];
  const plain = {
    capabilities: ["*"],
    capacity: 2,
    acceptsTasks: false,
    credentials: [],
    description: "",
    version: "",
    endpoint: "",
  };
  world.turn("left", [
    (draft) => draft.put("rule", ALLOW_ALL),
    ...GROUPS.map((group) => (draft: Draft) => putAgent(draft, { ...plain, name: group, group }, "agent")),
  ]);
  for (const [turn, step] of history.entries()) {
    const replica = turn % 3 === 0 ? "left" : "right";
    if (turn % 25 === 24) world.restart(replica);
    for (const change of world.turn(replica, [(draft) => perform(draft, oracle, step, turn)])) {
      if (change.table !== "lease" || change.before || !change.row) continue;
      const { id, group, requestKey } = change.row;
      const note = oracle.asked.get(requestKey ?? "");
      if (!note) throw new Error(`nobody asked for lease ${id}`);
      expect(oracle.permits(note.ask, note.parentId, group), `the grant of ${requestKey}`).toBe(true);
      oracle.granted.set(id, { ...note, group });
      const depth = oracle.ancestors(note.parentId).length;
      seen.deepest = Math.max(seen.deepest, depth);
      if (depth >= 4) seen.deep++;
      if (depth > 0 && note.turn < turn) seen.placedLater++;
    }
    const { leases } = world.memoryOf(replica);
    for (const [id, { ask, parentId }] of oracle.granted)
      if (parentId && !ask.detach && leases.get(id) && !leases.get(parentId))
        throw new Error(`${id} outlived its parent`);
  }
}

test("a descendant is never granted what an ancestor's principal or scope forbids", () => {
  fc.assert(fc.property(fc.array(steps, { minLength: 20, maxLength: 80, size: "max" }), runHistory), {
    seed: SEED,
    numRuns: sample(200),
  });
  expect(seen.deepest).toBe(8);
  for (const [what, count] of Object.entries(seen))
    if (what !== "deepest") expect(count, what).toBeGreaterThan(sample(20));
});
