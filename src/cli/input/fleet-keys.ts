import type { DescField } from "@bufbuild/protobuf";
import { ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { AgentSchema } from "../../gen/caproute/v1/agent_pb.js";
import { ConnectionSchema, ScheduleSchema, SubscriptionSchema } from "../../gen/caproute/v1/trigger_pb.js";
import { COMMENTS } from "../../gen/comments.js";

const { createNamespace, validateOnly, prune, force } = ApplyFleetRequestSchema.field;

/** The command line decides the first four, so a file cannot turn a dry run into a write, or a write into a removal. */
const WITHHELD: readonly DescField[] = [createNamespace, validateOnly, prune, force, ConnectionSchema.field.secret];

/** Read-only in the API, but a file sets an agent's switches, and knows a trigger without a name by its id. */
const WRITTEN: readonly DescField[] = [
  AgentSchema.field.disabled,
  AgentSchema.field.draining,
  ScheduleSchema.field.scheduleId,
  SubscriptionSchema.field.subscriptionId,
];

/** Whether a fleet file may hold the field. */
export function isFileKey(field: DescField): boolean {
  return !WITHHELD.includes(field);
}

export function isReadOnly(field: DescField): boolean {
  return !WRITTEN.includes(field) && /^Read-only\b/.test(COMMENTS[`${field.parent.typeName}.${field.name}`] ?? "");
}

const KEYS = ApplyFleetRequestSchema.fields.filter(isFileKey);

/** The lists of a fleet file. One that the contract gains needs no code here. */
export const SECTIONS: readonly Extract<DescField, { fieldKind: "list" }>[] = KEYS.filter(
  (field) => field.fieldKind === "list",
);

/** The namespace's name and settings. */
export const SETTINGS: readonly DescField[] = KEYS.filter((field) => field.fieldKind !== "list");
