import { Command } from "commander";
import { ListPreferencesResponseSchema, PolicyService, type Preference } from "../../gen/caproute/v1/policy_pb.js";
import { collect, examples } from "../shared/arguments.js";
import { readPreferences } from "../shared/lists.js";
import { printFields, printList } from "../shared/output.js";
import { addNamed, addPolicyDelete, addPolicyList, callPolicy, patternsText } from "../shared/policy-command.js";
import type { Preconditions } from "../shared/preconditions.js";
import { collectTier, type TierFields, tierText } from "../shared/tier.js";

const { getPreference, putPreference, deletePreference } = PolicyService.method;

interface PutOptions extends Preconditions {
  readonly tier: TierFields[];
  readonly principal?: string[];
  readonly capability?: string[];
}

function tierLines({ tiers }: Preference): string[] {
  return tiers.map((tier, at) => `${at + 1}. ${tierText(tier)}`);
}

function printPreferences(preferences: readonly Preference[], whenEmpty: string): void {
  const rows = preferences.flatMap((preference) => {
    const [first = "", ...rest] = tierLines(preference);
    return [
      [preference.name, patternsText(preference.principals), patternsText(preference.capabilities), first],
      ...rest.map((tier) => ["", "", "", tier]),
    ];
  });
  printList(["PREFERENCE", "PRINCIPALS", "CAPABILITIES", "TIERS"], rows, whenEmpty);
}

function printPreference(preference: Preference): void {
  printFields({
    Preference: preference.name,
    Principals: patternsText(preference.principals),
    Capabilities: patternsText(preference.capabilities),
    Tiers: tierLines(preference),
    Etag: preference.etag,
  });
}

function put(name: string, options: PutOptions, command: Command): Promise<void> {
  const { tier: tiers, principal: principals, capability: capabilities, etag, createOnly } = options;
  const request = { preference: { name, principals, capabilities, tiers, etag }, createOnly };
  return callPolicy(command, putPreference, request, ({ preference }) =>
    printPreferences(preference ? [preference] : [], ""),
  );
}

export function preferencesCommand(): Command {
  const preferences = new Command("preferences")
    .summary("rank agents in tiers, and split work by weight")
    .description("A preference ranks agents in tiers, and splits a tier's work by weight. It opens no gate.")
    .addHelpText("after", examples("preferences", "preferences get canary"));
  addPolicyList(preferences, ListPreferencesResponseSchema, readPreferences, (response, isSearch) =>
    printPreferences(
      response.preferences,
      isSearch ? "No preference matches." : 'No preferences. See "caproute preferences put --help".',
    ),
  );
  addNamed(preferences, "get", "preference").action((preferenceName: string, _options: object, command: Command) =>
    callPolicy(
      command,
      getPreference,
      { preferenceName },
      ({ preference }) => preference && printPreference(preference),
    ),
  );
  addNamed(preferences, "put", "preference")
    .requiredOption(
      "--tier <targets>",
      "GROUP[@VERSION][=WEIGHT] for each target, and perhaps spill-after=DURATION, with commas between; repeatable, best first. A weight is 1 unless given, and up to 1,000,000",
      collectTier,
    )
    .option("--principal <pattern>", "whose work it covers; repeatable (default: all)", collect)
    .option("--capability <pattern>", "the requirements that it covers; repeatable (default: all)", collect)
    .addHelpText(
      "after",
      examples(
        "preferences put canary --capability action:write --tier 'writer@1.*=9,writer@2.*=1'",
        "preferences put thrift --tier small,spill-after=30s --tier large",
      ),
    )
    .action(put);
  addPolicyDelete(preferences, "preference", deletePreference);
  return preferences;
}
