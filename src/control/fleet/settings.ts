import { digestOf } from "../../api/digest.js";
import { setEjection } from "../../core/ejection/lifecycle.js";
import { changedProperties } from "../../core/fleet/change-log.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import type { RuleRow, SettingRow } from "../../core/fleet/rows/policy.js";
import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";

export interface Settings {
  readonly allowAll: boolean;
  readonly defaultAgent: string;
  readonly ejection: boolean;
}

/** Whether it is the rule that `allow_all` stands for, and not one that only shares its name. */
export function isAllowAll(rule: RuleRow | undefined): boolean {
  return rule?.name === ALLOW_ALL.name && changedProperties(rule, ALLOW_ALL).length === 0;
}

export function settingsFrom(rule: RuleRow | undefined, settings: readonly SettingRow[]): Settings {
  return {
    allowAll: isAllowAll(rule),
    defaultAgent: settings.find(({ name }) => name === "default_agent")?.value ?? "",
    ejection: !settings.some(({ name }) => name === "ejection"),
  };
}

export function settingsOf(fleet: Fleet): Settings {
  return settingsFrom(fleet.get("rule", ALLOW_ALL.name), [...fleet.rows("setting")]);
}

export function etagOf({ allowAll, defaultAgent, ejection }: Settings): string {
  return digestOf([allowAll, defaultAgent, ejection]);
}

export function defaultAgentWarnings(fleet: Fleet): string[] {
  const { defaultAgent } = settingsOf(fleet);
  if (defaultAgent === "" || fleet.agents.byGroup.has(defaultAgent)) return [];
  const group = fleet.agents.byName.get(defaultAgent)?.group;
  const problem = group
    ? `is one instance, and counts only while it exists; name its group ${quote(group)}`
    : "does not exist yet, so no task form can fall back on it";
  return [`default_agent ${quote(defaultAgent)} ${problem}`];
}

/** Changes the settings that are given. A rule that only shares the name `allow-all` is left alone. */
export function putSettings(draft: Draft, { allowAll, defaultAgent, ejection }: Partial<Settings>): void {
  if (ejection !== undefined) setEjection(draft, ejection);
  if (allowAll !== undefined && allowAll !== settingsOf(draft.fleet).allowAll) {
    if (allowAll && draft.fleet.get("rule", ALLOW_ALL.name))
      throw new Rejection(
        "NAME_TAKEN",
        `allow_all would replace your own rule named ${ALLOW_ALL.name}; delete or rename that rule first`,
        { field: "allow_all" },
      );
    if (allowAll) draft.put("rule", ALLOW_ALL);
    else draft.remove("rule", ALLOW_ALL.name);
  }
  if (defaultAgent) draft.put("setting", { name: "default_agent", value: defaultAgent });
  else if (defaultAgent === "") draft.remove("setting", "default_agent");
}
