import { matchesAny } from "../capability/match.js";
import { listBytes, Memo } from "../memo.js";
import { compareText } from "../words.js";
import { ListIndex } from "./list-index.js";
import type { RuleRow } from "./rows/policy.js";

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

/** The first ALLOW among the rules with a pattern in the list that none of their DENYs covers. */
function firstAllowing(rules: readonly RuleRow[], list: "principals" | "capabilities"): RuleRow | undefined {
  // Only a `*` matches a `*`, so a DENY that matches an ALLOW's pattern as text denies all that the pattern allows.
  const denied = [...new Set(rules.flatMap((rule) => (rule.effect === "DENY" ? rule[list] : [])))];
  return rules.find((rule) => rule.effect === "ALLOW" && !rule[list].every((pattern) => matchesAny(denied, pattern)));
}

/** A namespace's rules, indexed by each of their lists. */
export class Policy {
  readonly rules = new Map<string, RuleRow>();
  readonly #byPrincipal = new ListIndex((rule: RuleRow) => rule.principals, denyFirst);
  readonly #byCapability = new ListIndex((rule: RuleRow) => rule.capabilities, denyFirst);
  readonly #byGroup = new ListIndex((rule: RuleRow) => rule.groups, denyFirst);
  readonly #forPrincipal = new Memo<readonly RuleRow[]>(listBytes);
  readonly #forUse = new Memo<readonly RuleRow[]>(listBytes);
  readonly #verdicts = new Memo<RuleRow | null>();
  readonly #usableGroups = new Memo<boolean>();

  get innerWildcards(): number {
    return this.#byPrincipal.innerWildcards + this.#byCapability.innerWildcards + this.#byGroup.innerWildcards;
  }

  apply(name: string, row: RuleRow | null): void {
    const before = this.rules.get(name);
    for (const index of [this.#byPrincipal, this.#byCapability, this.#byGroup]) index.replace(before, row);
    this.rules.delete(name);
    if (row) this.rules.set(name, row);
    for (const memo of [this.#forPrincipal, this.#forUse, this.#verdicts, this.#usableGroups]) memo.clear();
  }

  /** The rule that settles a use: a DENY if one matches, else an ALLOW. With neither, the use is not allowed. */
  decidingRule(principal: string, requirement: string, group: string): RuleRow | undefined {
    if (this.rules.size <= FEW && principal !== ANYONE)
      return this.#rulesFor(principal).find(
        (rule) => matchesAny(rule.capabilities, requirement) && matchesAny(rule.groups, group),
      );
    const use = `${principal}\n${requirement}`;
    const relevant = this.#forUse.get(use, () =>
      principal === ANYONE
        ? this.#byCapability.matching(requirement)
        : this.#byCapability.among(this.#rulesFor(principal), requirement),
    );
    const decide = (): RuleRow | null => {
      const rules = this.#byGroup.among(relevant, group);
      return (principal === ANYONE && firstAllowing(rules, "principals")) || (rules[0] ?? null);
    };
    return (relevant.length <= FEW ? decide() : this.#verdicts.get(`${use}\n${group}`, decide)) ?? undefined;
  }

  /** Whether the rules let the principal use the group for anything at all. */
  opens(principal: string, group: string): boolean {
    return this.#usableGroups.get(
      `${principal}\n${group}`,
      () => firstAllowing(this.#byGroup.among(this.#rulesFor(principal), group), "capabilities") !== undefined,
    );
  }

  /** Equal for groups that no rule tells apart. */
  classOf(group: string): string {
    return this.#byGroup.classOf(group);
  }

  #rulesFor(principal: string): readonly RuleRow[] {
    return this.#forPrincipal.get(principal, this.#byPrincipal.matching);
  }
}
