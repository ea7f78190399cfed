import { Command } from "commander";
import {
  type Effect,
  EffectSchema,
  ListRulesResponseSchema,
  PolicyService,
  type Rule,
} from "../../gen/caproute/v1/policy_pb.js";
import { collect, examples, parseEnum } from "../shared/arguments.js";
import { enumWord } from "../shared/enums.js";
import { readRules } from "../shared/lists.js";
import { printFields, printList } from "../shared/output.js";
import { addNamed, addPolicyDelete, addPolicyList, callPolicy } from "../shared/policy-command.js";
import type { Preconditions } from "../shared/preconditions.js";

const { getRule, putRule, deleteRule } = PolicyService.method;

interface PutOptions extends Preconditions {
  readonly effect: Effect;
  readonly principal: string[];
  readonly capability: string[];
  readonly group: string[];
}

/** Never abridged: a pattern left out could be the one that grants. */
function printRules(rules: readonly Rule[], whenEmpty: string): void {
  const rows = rules.map(({ name, effect, principals, capabilities, groups }) => [
    name,
    enumWord(EffectSchema, effect),
    ...[principals, capabilities, groups].map((patterns) => patterns.join(", ")),
  ]);
  printList(["RULE", "EFFECT", "PRINCIPALS", "CAPABILITIES", "GROUPS"], rows, whenEmpty);
}

function get(ruleName: string, _options: object, command: Command): Promise<void> {
  return callPolicy(command, getRule, { ruleName }, ({ rule }) => {
    if (!rule) return;
    printFields({
      Rule: rule.name,
      Effect: enumWord(EffectSchema, rule.effect),
      Principals: rule.principals,
      Capabilities: rule.capabilities,
      Groups: rule.groups,
      Etag: rule.etag,
    });
  });
}

function put(name: string, options: PutOptions, command: Command): Promise<void> {
  const { effect, principal: principals, capability: capabilities, group: groups, etag, createOnly } = options;
  const request = { rule: { name, effect, principals, capabilities, groups, etag }, createOnly };
  return callPolicy(command, putRule, request, ({ rule }) => printRules(rule ? [rule] : [], ""));
}

export function rulesCommand(): Command {
  const rules = new Command("rules")
    .summary("say who may use what")
    .description(
      "Work is allowed when an allow rule matches its principal, requirement and group, and no deny rule does.",
    )
    .addHelpText("after", examples("rules --search github", "rules delete allow-all"));
  addPolicyList(rules, ListRulesResponseSchema, readRules, (response, isSearch) =>
    printRules(
      response.rules,
      isSearch ? "No rule matches." : 'No rules, so nothing is allowed. See "caproute rules put --help".',
    ),
  );
  addNamed(rules, "get", "rule").action(get);
  addNamed(rules, "put", "rule")
    .requiredOption("--effect <effect>", "allow or deny", parseEnum(EffectSchema))
    .requiredOption("--principal <pattern>", "whose work it covers; repeatable", collect)
    .requiredOption("--capability <pattern>", "the requirements that it covers; repeatable", collect)
    .requiredOption("--group <pattern>", "the groups that it covers; repeatable", collect)
    .addHelpText(
      "after",
      examples("rules put ci --effect allow --principal ci --capability 'tool:github/*' --group '*'"),
    )
    .action(put);
  addPolicyDelete(rules, "rule", deleteRule);
  return rules;
}
