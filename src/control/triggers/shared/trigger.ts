import { type Caller, groupOf, isRestricted } from "../../../api/caller.js";
import { boundedText, idOf, ifSet, timestampOf } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { READERS } from "../../../api/service.js";
import { normaliseName, normalisePrincipal, normaliseRequirements } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import type { TriggerRow } from "../../../store/entities/triggers.js";
import { type Fragment, sql } from "../../../store/fragment.js";
import { type TermFields, termFields, triggerTermsOf } from "./terms.js";

/** The fields that a schedule's message and a subscription's share. */
export type TriggerFields = TermFields &
  Pick<
    Schedule,
    "requiredCapabilities" | "workloadId" | "agent" | "principal" | "description" | "paused" | "creator" | "createTime"
  >;

export type NewTrigger = Omit<TriggerRow, "id" | "requestKey" | "createTime">;

/** Checks the shared fields. An agent's trigger goes to its own group, on its own authority, whatever they say. */
export function newTrigger(fields: TriggerFields, field: string, caller: Caller): NewTrigger {
  const workloadId = ifSet(fields.workloadId, `${field}.workload_id`, idOf) ?? null;
  if (workloadId !== null && fields.requiredCapabilities.length > 0)
    throw invalid(`${field}.workload_id`, "comes with required_capabilities; give one or the other");
  const group = groupOf(caller);
  return {
    requirements: workloadId
      ? []
      : normaliseRequirements(fields.requiredCapabilities, `${field}.required_capabilities`),
    workloadId,
    pin: group ?? ifSet(fields.agent, `${field}.agent`, normaliseName) ?? null,
    principal:
      (group ? undefined : ifSet(fields.principal, `${field}.principal`, normalisePrincipal)) ?? caller.principal,
    terms: triggerTermsOf(fields, field, caller),
    description: boundedText(fields.description, `${field}.description`, 1_024),
    paused: fields.paused,
    creator: caller.principal,
    tokenId: caller.tokenId ?? null,
  };
}

/** The condition that keeps an agent to its own triggers and deliveries. */
export function ownedBy({ caller }: Asker): Fragment[] {
  return isRestricted(caller) ? [sql`creator = ${caller.principal}`] : [];
}

/** What the declarations of schedules and subscriptions share. */
export const TRIGGER_RESOURCE = {
  key: "id",
  readers: READERS,
  fields: {
    id: "identity",
    requirements: "shown",
    workloadId: "shown",
    pin: "shown",
    principal: "shown",
    terms: "shown",
    description: "shown",
    paused: "shown",
    creator: "identity",
    tokenId: "state",
    requestKey: "state",
    createTime: "state",
  },
  nameOf: ({ id }: TriggerRow): string => id,
  maySee: ({ creator }: TriggerRow, caller: Caller): boolean => !isRestricted(caller) || creator === caller.principal,
  notFound: (id: string, field: string): Rejection =>
    new Rejection(
      "TRIGGER_NOT_FOUND",
      `${field} ${quote(id)} does not exist, or is not yours; list them for their ids`,
      { field },
    ),
} as const;

/** The trigger that a change names. An empty etag means no check. */
export interface Target {
  readonly id: string;
  readonly etag: string;
}

export function triggerFields(row: TriggerRow): TriggerFields {
  const { principal, description, paused, creator } = row;
  const work = { requiredCapabilities: [...row.requirements], workloadId: row.workloadId ?? "", agent: row.pin ?? "" };
  return {
    ...work,
    ...termFields(row.terms),
    principal,
    description,
    paused,
    creator,
    createTime: timestampOf(row.createTime),
  };
}
