import { compile, type Matcher, specificityOf } from "../capability/match.js";
import { canonical } from "../capability/normalise.js";
import { hashOf } from "../hash.js";
import type { AgentRow } from "./rows/agents.js";
import type { PreferenceRow, Target } from "./rows/policy.js";
import type { Route } from "./rows/request.js";

/** A target, where it stands in its preference. */
export interface Post {
  /** From 0. */
  readonly tier: number;
  readonly target: Target;
  /** Of the target's patterns, so that its keys stay with it when the preference changes. */
  readonly hash: number;
  /** The weights of the targets before it in its tier, and of the whole tier. */
  readonly weightBefore: number;
  readonly tierWeight: number;
  matches(agent: Pick<AgentRow, "group" | "version">): boolean;
}

function weightOf(targets: readonly Target[]): number {
  return targets.reduce((sum, { weight }) => sum + weight, 0);
}

function matcherOf(target: Target): Post["matches"] {
  const [matchesGroup, matchesVersion] = [compile(target.group || "*"), compile(target.version || "*")];
  return ({ group, version }) => matchesGroup(group) && (target.version === "" || matchesVersion(canonical(version)));
}

function closenessOf({ target }: Post): number {
  return specificityOf(target.group || "*") + specificityOf(target.version || "*");
}

/** The specificity of the best of the patterns that match any subject. No pattern at all counts as `*`. */
function bestMatch(patterns: readonly { text: string; matches: Matcher }[], subjects: readonly string[]): number {
  return specificityOf(patterns.find(({ matches }) => subjects.some(matches))?.text ?? "*");
}

function bestFirst(patterns: readonly string[]): { text: string; matches: Matcher }[] {
  return patterns
    .toSorted((a, b) => specificityOf(b) - specificityOf(a))
    .map((text) => ({ text, matches: compile(text) }));
}

/** A preference in memory. */
export class Preference {
  readonly name: string;
  /** By tier, and then the most specific first. */
  readonly posts: readonly Post[];
  /** The waits after which work may go further down, shortest first. Which of them counts depends on the tiers that are busy. */
  readonly spillWaits: readonly number[];
  readonly #principals: ReturnType<typeof bestFirst>;
  readonly #capabilities: ReturnType<typeof bestFirst>;

  constructor(readonly row: PreferenceRow) {
    this.name = row.name;
    this.posts = row.tiers
      .flatMap(({ targets }, tier) =>
        targets.map((target, at) => ({
          tier,
          target,
          hash: hashOf(`${target.group}\n${target.version}`),
          weightBefore: weightOf(targets.slice(0, at)),
          tierWeight: weightOf(targets),
          matches: matcherOf(target),
        })),
      )
      .sort((a, b) => a.tier - b.tier || closenessOf(b) - closenessOf(a));
    const sums = [0];
    for (const { spillAfter } of row.tiers) sums.push(...sums.map((sum) => sum + spillAfter));
    this.spillWaits = [...new Set(sums)].sort((a, b) => a - b).slice(1);
    this.#principals = bestFirst(row.principals);
    this.#capabilities = bestFirst(row.capabilities);
  }

  /** Undefined if the agent is in no tier. */
  postOf(agent: AgentRow): Post | undefined {
    return this.posts.find(({ matches }) => matches(agent));
  }

  specificityFor({ principal, requirements }: Route): number {
    return bestMatch(this.#principals, [principal]) + bestMatch(this.#capabilities, requirements);
  }
}
