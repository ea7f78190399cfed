import { Command } from "commander";
import {
  DeleteRuleResponseSchema,
  type Effect,
  EffectSchema,
  GetRuleResponseSchema,
  ListRulesResponseSchema,
  PolicyService,
  PutRuleResponseSchema,
  type Rule,
} from "../../gen/caproute/v1/policy_pb.js";
import { collect, examples, parseEnum } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { addListCommand } from "../shared/list-command.js";
import { readRules } from "../shared/lists.js";
import { printFields, printJson, printLines, printList, printWarnings } from "../shared/output.js";
import { addPlanOptions, type PlanOptions, preview } from "../shared/plan.js";
import { createOnlyOption, etagOption, type Preconditions } from "../shared/preconditions.js";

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

async function list({ search }: { search?: string }, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readRules(connection, { query: search });
  if (connection.json) printJson(ListRulesResponseSchema, response);
  else
    printRules(
      response.rules,
      search ? "No rule matches." : 'No rules, so nothing is allowed. See "caproute rules put --help".',
    );
}

async function get(ruleName: string, _options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(PolicyService).getRule({ namespace, ruleName });
  const { rule } = response;
  if (json || !rule) return printJson(GetRuleResponseSchema, response);
  printFields({
    Rule: rule.name,
    Effect: enumWord(EffectSchema, rule.effect),
    Principals: rule.principals,
    Capabilities: rule.capabilities,
    Groups: rule.groups,
    Etag: rule.etag,
  });
}

async function put(name: string, options: PutOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const { effect, principal: principals, capability: capabilities, group: groups, etag, createOnly } = options;
  const response = await client(PolicyService).putRule({
    namespace,
    rule: { name, effect, principals, capabilities, groups, etag },
    createOnly,
  });
  printWarnings(response.warnings);
  if (json || !response.rule) printJson(PutRuleResponseSchema, response);
  else printRules([response.rule], "");
}

async function remove(ruleName: string, options: PlanOptions & Preconditions, command: Command): Promise<void> {
  const connection = connect(command);
  if (options.dryRun) return preview(connection, { deleteRules: [ruleName] }, options);
  const { client, json, namespace } = connection;
  const response = await client(PolicyService).deleteRule({ namespace, ruleName, etag: options.etag });
  if (json) printJson(DeleteRuleResponseSchema, response);
  else printLines(`Deleted the rule ${ruleName}.`);
}

export function rulesCommand(): Command {
  const rules = new Command("rules")
    .summary("list, get, put and delete access rules")
    .description(
      "Work is allowed when an allow rule matches its principal, requirement and group, and no deny rule does.",
    )
    .addHelpText("after", examples("rules --search github", "rules delete allow-all"));
  addListCommand(rules, "list the rules")
    .option("--search <text>", "only rules whose name or a pattern contains this")
    .action(list);
  rules.command("get").description("show a rule, with its etag").argument("<name>", "the rule's name").action(get);
  rules
    .command("put")
    .description("create or replace a rule")
    .argument("<name>", "the rule's name")
    .requiredOption("--effect <effect>", "allow or deny", parseEnum(EffectSchema))
    .requiredOption("--principal <pattern>", "whose work it covers; repeatable", collect)
    .requiredOption("--capability <pattern>", "the requirements that it covers; repeatable", collect)
    .requiredOption("--group <pattern>", "the groups that it covers; repeatable", collect)
    .addHelpText(
      "after",
      examples("rules put ci --effect allow --principal ci --capability 'tool:github/*' --group '*'"),
    )
    .addOption(etagOption())
    .addOption(createOnlyOption())
    .action(put);
  addPlanOptions(rules.command("delete"))
    .description("remove a rule")
    .argument("<name>", "the rule's name")
    .addOption(etagOption())
    .action(remove);
  return rules;
}
