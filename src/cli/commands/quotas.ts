import { durationMs } from "@bufbuild/protobuf/wkt";
import { Command } from "commander";
import {
  ListQuotasResponseSchema,
  PolicyService,
  type Quota,
  QuotaScope,
  QuotaScopeSchema,
} from "../../gen/caproute/v1/policy_pb.js";
import { durationText, optionalDuration } from "../../sdk/duration.js";
import { collect, examples, parseAmount, parseDuration, parseEnum, parseName } from "../shared/arguments.js";
import { enumWord, enumWords } from "../shared/enums.js";
import { readQuotas } from "../shared/lists.js";
import { printFields, printLines, printList, printTable } from "../shared/output.js";
import { addNamed, addPolicyDelete, addPolicyList, callPolicy, patternsText } from "../shared/policy-command.js";
import type { Preconditions } from "../shared/preconditions.js";

const { getQuota, putQuota, deleteQuota } = PolicyService.method;

interface PutOptions extends Preconditions {
  readonly limit: number;
  readonly window?: number;
  readonly unit?: string;
  readonly defaultCost?: number;
  readonly per?: QuotaScope;
  readonly label?: string;
  readonly principal?: string[];
  readonly capability?: string[];
  readonly group?: string[];
}

function limitText({ limit, unit, window }: Quota): string {
  return [limit, unit, window ? `in ${durationText(durationMs(window))}` : "at once"].filter(Boolean).join(" ");
}

function scopeText({ per, label }: Quota): string {
  return per === QuotaScope.UNSPECIFIED ? "" : `${enumWord(QuotaScopeSchema, per)} ${label}`.trim();
}

function useText({ used, per, allowances: [fullest], allowanceCount }: Quota): string {
  if (per === QuotaScope.UNSPECIFIED || !fullest) return String(used);
  return `${used} by ${keyText(fullest.key)}${allowanceCount > 1 ? `, the most of ${allowanceCount}` : ""}`;
}

function keyText(key: string): string {
  return key || "(no label)";
}

function printQuotas(quotas: readonly Quota[], whenEmpty: string): void {
  const rows = quotas.map((quota) => [
    quota.name,
    limitText(quota),
    scopeText(quota),
    useText(quota),
    ...[quota.principals, quota.capabilities, quota.groups].map(patternsText),
  ]);
  printList(["QUOTA", "LIMIT", "PER", "USED", "PRINCIPALS", "CAPABILITIES", "GROUPS"], rows, whenEmpty);
}

function printQuota(quota: Quota): void {
  const { allowances, allowanceCount } = quota;
  const isShared = quota.per === QuotaScope.UNSPECIFIED;
  printFields({
    Quota: quota.name,
    Limit: limitText(quota),
    Per: scopeText(quota),
    "Default cost": quota.unit && String(quota.defaultCost ?? 1),
    Used: useText(quota),
    Reserved: isShared && allowances[0]?.reserved ? String(allowances[0].reserved) : "",
    Principals: patternsText(quota.principals),
    Capabilities: patternsText(quota.capabilities),
    Groups: patternsText(quota.groups),
    Etag: quota.etag,
  });
  if (isShared || allowances.length === 0) return;
  printLines("");
  printTable([
    ["ALLOWANCE", "USED", "RESERVED"],
    ...allowances.map(({ key, used, reserved }) => [keyText(key), String(used), String(reserved)]),
  ]);
  if (allowanceCount > allowances.length) printLines(`… and ${allowanceCount - allowances.length} more, none fuller.`);
}

function put(name: string, options: PutOptions, command: Command): Promise<void> {
  const { principal: principals, capability: capabilities, group: groups, window, createOnly, ...fields } = options;
  const quota = { name, principals, capabilities, groups, window: optionalDuration(window), ...fields };
  return callPolicy(command, putQuota, { quota, createOnly }, ({ quota }) => printQuotas(quota ? [quota] : [], ""));
}

export function quotasCommand(): Command {
  const quotas = new Command("quotas")
    .summary("bound work at once, or within a window")
    .description("A quota bounds the work that is held at once, or that starts within a window. Work over it is busy.")
    .addHelpText("after", examples("quotas", "quotas get tenants"));
  addPolicyList(quotas, ListQuotasResponseSchema, readQuotas, (response, isSearch) =>
    printQuotas(response.quotas, isSearch ? "No quota matches." : 'No quotas. See "caproute quotas put --help".'),
  );
  addNamed(quotas, "get", "quota").action((quotaName: string, _options: object, command: Command) =>
    callPolicy(command, getQuota, { quotaName }, ({ quota }) => quota && printQuota(quota)),
  );
  addNamed(quotas, "put", "quota")
    .requiredOption(
      "--limit <amount>",
      "the size of each allowance, above 0 and up to 10^11; without --unit, a whole number",
      parseAmount,
    )
    .option(
      "--window <duration>",
      "bound what starts within this long, from 1s to 744h (default: what is held at once)",
      parseDuration,
    )
    .option("--unit <name>", "the cost that it counts, such as tokens (default: each lease counts 1)", parseName)
    .option("--default-cost <amount>", "what work counts that states no cost in the unit (default: 1)", parseAmount)
    .option(
      "--per <scope>",
      `an allowance for each: ${enumWords(QuotaScopeSchema).join(", ")} (default: one for all)`,
      parseEnum(QuotaScopeSchema),
    )
    .option("--label <key>", "with --per label: the label whose values get an allowance each", parseName)
    .option("--principal <pattern>", "whose work it covers; repeatable (default: all)", collect)
    .option("--capability <pattern>", "the requirements that it covers; repeatable (default: all)", collect)
    .option("--group <pattern>", "the groups that it covers; repeatable (default: all)", collect)
    .addHelpText(
      "after",
      examples(
        "quotas put provider --group 'gpt-*' --unit tokens --limit 90000 --window 1m",
        "quotas put tenants --principal 'tenant:*' --per principal --limit 3",
      ),
    )
    .action(put);
  addPolicyDelete(quotas, "quota", deleteQuota);
  return quotas;
}
