import { EntitySchema } from "@mikro-orm/core";
import { inNamespace, optional, orderedText, primary, text } from "./columns.js";
import type { Stored } from "./namespaces.js";

export interface WorkloadRow {
  /** Sorts in the order of creation. */
  readonly id: string;
  readonly flow: "ACTION" | "REPORT" | "JOB";
  readonly name: string;
  readonly slug: string | null;
  readonly description: string;
  readonly requirement: string;
  /** Set once the requirement has changed. Sorts as `id` does, by when it last did. */
  readonly revisionId?: string | null;
}

export const WorkloadEntity = new EntitySchema<Stored<WorkloadRow>>({
  name: "Workload",
  properties: {
    namespace: inNamespace(),
    id: primary(orderedText()),
    flow: text(),
    name: text(),
    slug: optional(text()),
    description: text(),
    requirement: orderedText(),
    revisionId: optional(text()),
  },
  uniques: [{ properties: ["namespace", "requirement"] }],
});

export interface WorkflowRow {
  readonly name: string;
  readonly lockedAgent: string;
}

export const WorkflowEntity = new EntitySchema<Stored<WorkflowRow>>({
  name: "Workflow",
  properties: { namespace: inNamespace(), name: primary(text()), lockedAgent: text() },
});

/** A principal's last used agent. */
export const AgentChoiceEntity = new EntitySchema<Stored<{ principal: string; group: string }>>({
  name: "AgentChoice",
  properties: { namespace: inNamespace(), principal: primary(text()), group: text() },
});
