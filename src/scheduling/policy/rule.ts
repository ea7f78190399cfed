import type { MessageInitShape } from "@bufbuild/protobuf";
import { enumName } from "../../api/fields.js";
import type { NamedResource, Names } from "../../api/resource/declaration.js";
import { pageByText } from "../../api/resource/read.js";
import { READERS } from "../../api/service.js";
import { checkClean, type FlawFinder, flawIn, flawInDenial } from "../../core/capability/clean.js";
import { normaliseName, normalisePatterns } from "../../core/capability/normalise.js";
import { patternWarnings, typingWarnings } from "../../core/capability/warnings.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { RuleRow } from "../../core/fleet/rows/policy.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { Effect, EffectSchema, type Rule, RuleSchema } from "../../gen/caproute/v1/policy_pb.js";
import { instanceWarning } from "./coverage.js";

export function flawFinderOf({ effect }: RuleRow): FlawFinder {
  return effect === "DENY" ? flawInDenial : flawIn;
}

function ruleOf(rule: Rule, field: string, limits: Limits): RuleRow {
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

function ruleMessage({ name, effect, principals, capabilities, groups }: RuleRow): MessageInitShape<typeof RuleSchema> {
  return {
    name,
    effect: Effect[effect],
    principals: [...principals],
    capabilities: [...capabilities],
    groups: [...groups],
  };
}

/** A DENY that matches nothing by mistake forbids nothing, so each list is looked over. */
function ruleWarnings(rule: RuleRow, fleet: Fleet): string[] {
  const instances = rule.groups.flatMap((name) => instanceWarning(name, fleet, "rule") ?? []);
  return [...patternWarnings(rule.capabilities), ...typingWarnings([...rule.principals, ...rule.groups]), ...instances];
}

export const rules: NamedResource<RuleRow, typeof RuleSchema> & Names<"rule"> = {
  kind: "rule",
  key: "name",
  schema: RuleSchema,
  home: { table: "rule" },
  fields: { name: "identity", effect: "shown", principals: "shown", capabilities: "shown", groups: "shown" },
  readers: READERS,
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: (name, field) =>
    new Rejection("RULE_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, { field }),
  related: () => undefined,
  message: ruleMessage,
  page: (context, request, asker) =>
    pageByText(context, rules, request, asker, (row) => [
      row.name,
      ...row.principals,
      ...row.capabilities,
      ...row.groups,
    ]),
  rowOf: ruleOf,
  check({ name }, before, field) {
    if (!before) checkClean(`${field}.`, { name });
  },
  review: ruleWarnings,
};
