import type { Storage } from "../../api/resource/declaration.js";
import { sectionOf } from "../../api/resource/put.js";
import type { Section } from "../../api/resource/section.js";
import type { Rows } from "../../core/fleet/rows/tables.js";
import type { ApplyFleetRequest } from "../../gen/caproute/v1/admin_pb.js";
import { agentSection } from "../../scheduling/agents/agent-section.js";
import { agentStateSection } from "../../scheduling/agents/state-section.js";
import { preferences } from "../../scheduling/policy/preference.js";
import { quotas } from "../../scheduling/policy/quota.js";
import { rules } from "../../scheduling/policy/rule.js";
import type { ResourceTable } from "../../store/entities/record.js";
import { executors } from "../catalog/executors.js";
import { workflows } from "../catalog/workflows.js";
import { workloadSection } from "../catalog/workload-section.js";
import { bindings } from "../identity/bindings.js";
import { TRIGGER_SECTIONS } from "../triggers/sections.js";
import { isAllowAll } from "./settings.js";

/** The resources that live in the fleet. The record and drift follow their changes. */
export const FLEET_RESOURCES: { readonly [Table in ResourceTable]: Storage<Rows[Table]> } = {
  rule: rules,
  executor: executors,
  quota: quotas,
  preference: preferences,
};

export function isResourceTable(table: string): table is ResourceTable {
  return Object.hasOwn(FLEET_RESOURCES, table);
}

type ListField = keyof {
  [Field in keyof ApplyFleetRequest as ApplyFleetRequest[Field] extends object[] ? Field : never]: true;
};

/** One for each list of a fleet file, in the order in which they are put: each after those that it refers to. */
export const SECTIONS: Readonly<Record<ListField, Section>> = {
  agents: agentSection,
  agentStates: agentStateSection,
  rules: sectionOf(
    rules,
    (file) => file.rules,
    // An export always states `allow_all`.
    (rule, file) => isAllowAll(rule) && (!file || file.allowAll !== undefined),
  ),
  executors: sectionOf(executors, (file) => file.executors),
  quotas: sectionOf(quotas, (file) => file.quotas),
  preferences: sectionOf(preferences, (file) => file.preferences),
  workloads: workloadSection,
  workflows: sectionOf(workflows, (file) => file.workflows),
  ...TRIGGER_SECTIONS,
  bindings: sectionOf(bindings, (file) => file.bindings),
};
