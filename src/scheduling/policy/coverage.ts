// What quotas and preferences share: lists of patterns that say which work they cover.
import { checkClean, flawInDenial } from "../../core/capability/clean.js";
import { normalisePatterns } from "../../core/capability/normalise.js";
import { patternWarnings, typingWarnings } from "../../core/capability/warnings.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Limits } from "../../core/limits.js";
import { quote } from "../../core/words.js";

interface Lists {
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
}

/** As in a denial, two entries that were written as one would cover neither. */
export function listOf(patterns: readonly string[], field: string, limits: Limits): string[] {
  const list = normalisePatterns(patterns, field, limits.patternsPerAgent);
  checkClean("", { [field]: patterns }, undefined, flawInDenial);
  return list;
}

export function listsOf({ principals, capabilities }: Lists, field: string, limits: Limits): Lists {
  return {
    principals: listOf(principals, `${field}.principals`, limits),
    capabilities: listOf(capabilities, `${field}.capabilities`, limits),
  };
}

export function listWarnings({ principals, capabilities }: Lists): string[] {
  return [...patternWarnings(capabilities), ...typingWarnings(principals)];
}

/** One agent of each kind, which is as good as all of them for a pattern that a quota or a preference holds. */
export function samplesOf({ agents }: Fleet): Agent[] {
  return [...agents.partitions.of([]).cohorts.values()].flatMap((cohort) => cohort.first(new Set()) ?? []);
}

/** If a name that should be a group's is an instance's. */
export function instanceWarning(name: string, { agents }: Fleet, kind: string): string | undefined {
  const group = agents.byName.get(name)?.group ?? name;
  return group === name
    ? undefined
    : `${quote(name)} is an instance, and ${kind}s know only groups; name its group ${quote(group)}`;
}
