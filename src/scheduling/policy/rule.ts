import type { MessageInitShape } from "@bufbuild/protobuf";
import { enumName } from "../../api/fields.js";
import { checkDistinct, type SectionReader } from "../../api/section.js";
import { checkClean, type FlawFinder, flawIn, flawInDenial } from "../../core/capability/clean.js";
import { normaliseName, normalisePatterns } from "../../core/capability/normalise.js";
import { patternWarnings, typingWarnings } from "../../core/capability/warnings.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { RuleRow } from "../../core/fleet/rows.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { Effect, EffectSchema, type Rule, type RuleSchema } from "../../gen/caproute/v1/policy_pb.js";

export function flawFinderOf({ effect }: RuleRow): FlawFinder {
  return effect === "DENY" ? flawInDenial : flawIn;
}

export function ruleOf(rule: Rule, field: string, limits: Limits): RuleRow {
  const patterns = (list: "principals" | "capabilities" | "groups"): string[] => {
    if (rule[list].length === 0)
      throw invalid(`${field}.${list}`, 'is empty and would match nothing; give "*" for all');
    return normalisePatterns(rule[list], `${field}.${list}`, limits.patternsPerAgent);
  };
  const row: RuleRow = {
    name: normaliseName(rule.name, `${field}.name`),
    effect: enumName<typeof Effect>(EffectSchema, rule.effect, `${field}.effect`),
    principals: patterns("principals"),
    capabilities: patterns("capabilities"),
    groups: patterns("groups"),
  };
  // Even in a stored rule, since a flawed entry allows or denies nothing.
  const { principals, capabilities, groups } = rule;
  checkClean(`${field}.`, { principals, capabilities, groups }, undefined, flawFinderOf(row));
  return row;
}

export function putRule(draft: Draft, row: RuleRow, field: string): void {
  if (!draft.fleet.get("rule", row.name)) checkClean(`${field}.`, { name: row.name });
  draft.put("rule", row);
}

export function ruleMessage({
  name,
  effect,
  principals,
  capabilities,
  groups,
}: RuleRow): MessageInitShape<typeof RuleSchema> {
  return {
    name,
    effect: Effect[effect],
    principals: [...principals],
    capabilities: [...capabilities],
    groups: [...groups],
  };
}

/** A DENY that matches nothing by mistake forbids nothing, so each list is looked over. */
export function ruleWarnings(rule: RuleRow, { agents }: Fleet): string[] {
  const instances = rule.groups.flatMap((name) => {
    const group = agents.byName.get(name)?.group ?? name;
    return group === name
      ? []
      : [`${quote(name)} is an instance, and rules know only groups; name its group ${quote(group)}`];
  });
  return [...patternWarnings(rule.capabilities), ...typingWarnings([...rule.principals, ...rule.groups]), ...instances];
}

export function deleteRule(draft: Draft, name: string, field: string): void {
  if (!draft.fleet.get("rule", name))
    throw new Rejection("RULE_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, {
      field,
    });
  draft.remove("rule", name);
}

export const ruleSection: SectionReader = ({ rules }, limits) => {
  const rows = rules.map((rule, at) => ruleOf(rule, `rules[${at}]`, limits));
  checkDistinct(
    rows.map(({ name }) => name),
    "rules",
  );
  return () =>
    ({ draft }) =>
      rows.map((row, at) => {
        const difference = differenceOf(draft.fleet.get("rule", row.name), row, [
          "effect",
          "principals",
          "capabilities",
          "groups",
        ]);
        if (difference.action !== "UNCHANGED") putRule(draft, row, `rules[${at}]`);
        const warnings = ruleWarnings(row, draft.fleet).map((warning) => `rules[${at}] (${row.name}): ${warning}`);
        return { kind: "rule", name: row.name, ...difference, warnings };
      });
};
