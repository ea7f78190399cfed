import { changedProperties } from "../../core/fleet/change-log.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";

export interface Settings {
  readonly allowAll: boolean;
  readonly defaultAgent: string;
}

export function settingsOf(fleet: Fleet): Settings {
  const rule = fleet.get("rule", ALLOW_ALL.name);
  return {
    allowAll: rule !== undefined && changedProperties(rule, ALLOW_ALL).length === 0,
    defaultAgent: fleet.get("setting", "default_agent")?.value ?? "",
  };
}

/** Changes the settings that are given. A rule that only shares the name `allow-all` is not removed by them. */
export function putSettings(draft: Draft, { allowAll, defaultAgent }: Partial<Settings>): void {
  if (allowAll !== undefined && allowAll !== settingsOf(draft.fleet).allowAll) {
    if (allowAll) draft.put("rule", ALLOW_ALL);
    else draft.remove("rule", ALLOW_ALL.name);
  }
  if (defaultAgent) draft.put("setting", { name: "default_agent", value: defaultAgent });
  else if (defaultAgent === "") draft.remove("setting", "default_agent");
}
