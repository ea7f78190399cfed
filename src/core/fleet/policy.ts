import { matchesAny } from "../capability/match.js";
import { PatternIndex } from "../capability/pattern-index.js";
import { listBytes, Memo } from "../memo.js";
import { compareText } from "../words.js";
import type { RuleRow } from "./rows.js";

export const ALLOW_ALL: RuleRow = {
  name: "allow-all",
  effect: "ALLOW",
  principals: ["*"],
  capabilities: ["*"],
  groups: ["*"],
};

/** Stands for whichever principal the rules favour most. No real principal holds a `*`. */
export const ANYONE = "*";

/** Up to this many rules, testing each costs less than remembering the answer. */
const FEW = 4;

function denyFirst(a: RuleRow, b: RuleRow): number {
  return compareText(b.effect, a.effect) || compareText(a.name, b.name);
}

/** Whether the rule is an ALLOW, with a pattern in the list that no DENY among the rules covers. */
function allowsAny(rule: RuleRow, rules: readonly RuleRow[], list: "principals" | "capabilities"): boolean {
  // Only a `*` matches a `*`, so a DENY that matches an ALLOW's pattern as text denies all that the pattern allows.
  const denied = (pattern: string): boolean =>
    rules.some((other) => other.effect === "DENY" && matchesAny(other[list], pattern));
  return rule.effect === "ALLOW" && !rule[list].every(denied);
}

/** A namespace's rules, indexed by principal. */
export class Policy {
  readonly rules = new Map<string, RuleRow>();
  readonly #byPrincipal = new PatternIndex<Set<RuleRow>>();
  readonly #forPrincipal = new Memo<readonly RuleRow[]>(listBytes);
  readonly #forUse = new Memo<readonly RuleRow[]>(listBytes);
  readonly #verdicts = new Memo<RuleRow | null>();
  readonly #usableGroups = new Memo<boolean>();

  apply(name: string, row: RuleRow | null): void {
    const before = this.rules.get(name);
    for (const text of before?.principals ?? []) {
      const holders = this.#byPrincipal.get(text)?.value;
      if (before && holders?.delete(before) && holders.size === 0) this.#byPrincipal.delete(text);
    }
    this.rules.delete(name);
    if (row) {
      this.rules.set(name, row);
      for (const text of row.principals)
        (this.#byPrincipal.get(text) ?? this.#byPrincipal.add(text, new Set())).value.add(row);
    }
    for (const memo of [this.#forPrincipal, this.#forUse, this.#verdicts, this.#usableGroups]) memo.clear();
  }

  /** The rule that settles a use: a DENY if one matches, else an ALLOW. With neither, the use is not allowed. */
  decidingRule(principal: string, requirement: string, group: string): RuleRow | undefined {
    if (principal === ANYONE) return this.#ruleForAnyone(requirement, group);
    const rules = this.#rulesFor(principal);
    if (rules.length <= FEW)
      return rules.find((rule) => matchesAny(rule.capabilities, requirement) && matchesAny(rule.groups, group));

    const use = `${principal}\n${requirement}`;
    const relevant = this.#forUse.get(use, () => rules.filter((rule) => matchesAny(rule.capabilities, requirement)));
    const decide = (): RuleRow | null => relevant.find((rule) => matchesAny(rule.groups, group)) ?? null;
    return (relevant.length <= FEW ? decide() : this.#verdicts.get(`${use}\n${group}`, decide)) ?? undefined;
  }

  /** Whether the rules let the principal use the group for anything at all. */
  opens(principal: string, group: string): boolean {
    return this.#usableGroups.get(`${principal}\n${group}`, () => this.#allowsSomething(principal, group));
  }

  #allowsSomething(principal: string, group: string): boolean {
    const rules = this.#rulesFor(principal).filter((rule) => matchesAny(rule.groups, group));
    return rules.some((rule) => allowsAny(rule, rules, "capabilities"));
  }

  #ruleForAnyone(requirement: string, group: string): RuleRow | undefined {
    const rules = this.#forUse
      .get(`${ANYONE}\n${requirement}`, () =>
        [...this.rules.values()].filter((rule) => matchesAny(rule.capabilities, requirement)).sort(denyFirst),
      )
      .filter((rule) => matchesAny(rule.groups, group));
    return rules.find((rule) => allowsAny(rule, rules, "principals")) ?? rules[0];
  }

  #rulesFor(principal: string): readonly RuleRow[] {
    return this.#forPrincipal.get(principal, this.#collect);
  }

  readonly #collect = (principal: string): RuleRow[] =>
    [...new Set(this.#byPrincipal.match(principal).flatMap(({ value }) => [...value]))].sort(denyFirst);
}
