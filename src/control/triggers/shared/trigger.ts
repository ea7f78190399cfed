import { AGENT_PREFIX, type Caller, claimsOf, groupOf, isRestricted } from "../../../api/caller.js";
import { boundedText, idOf, ifSet, timestampOf } from "../../../api/fields.js";
import type { Asker, Storage } from "../../../api/resource/declaration.js";
import { findByKeys } from "../../../api/resource/read.js";
import { READERS } from "../../../api/service.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName, normalisePrincipal, normaliseRequirements } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import type { TriggerRow } from "../../../store/entities/triggers.js";
import { type Fragment, sql } from "../../../store/fragment.js";
import type { Transaction } from "../../../store/transaction.js";
import { type TermFields, termFields, triggerTermsOf } from "./terms.js";

/** The fields that a schedule's message and a subscription's share. */
export type TriggerFields = TermFields &
  Pick<
    Schedule,
    | "name"
    | "namespaceOwned"
    | "requiredCapabilities"
    | "workloadId"
    | "agent"
    | "principal"
    | "description"
    | "paused"
    | "creator"
    | "createTime"
  >;

export type NewTrigger = Omit<TriggerRow, "id" | "requestKey" | "createTime">;

/** Checks the shared fields. An agent's trigger goes to its own group, on its own authority, whatever they say. */
export function newTrigger(fields: TriggerFields, field: string, caller: Caller): NewTrigger {
  const workloadId = ifSet(fields.workloadId, `${field}.workload_id`, idOf) ?? null;
  if (workloadId !== null && fields.requiredCapabilities.length > 0)
    throw invalid(`${field}.workload_id`, "comes with required_capabilities; give one or the other");
  const group = groupOf(caller);
  return {
    // Names are the operators', so that an agent cannot hold one that a file needs.
    name: (group ? undefined : ifSet(fields.name, `${field}.name`, normaliseName)) ?? null,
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
    pausedBy: null,
    creator: caller.principal,
    namespaceOwned: false,
    tokenId: caller.tokenId ?? null,
    claims: claimsOf(caller),
  };
}

export function isAgents({ creator }: Pick<TriggerRow, "creator">): boolean {
  return creator.startsWith(AGENT_PREFIX);
}

/** Refuses a new trigger whose name is another's name or id. */
export async function checkNameFree<Row>(transaction: Transaction, storage: Storage<Row>, name: string | null) {
  if (name === null) return;
  const field = `${storage.kind}.name`;
  if ((await findByKeys(transaction, storage, [name]))(name))
    throw new Rejection("NAME_TAKEN", `${field} ${quote(name)} is in use; choose another, or put that one`, { field });
  checkClean(`${storage.kind}.`, { name });
}

/** The condition that keeps an agent to its own triggers and deliveries. */
export function ownedBy({ caller }: Asker): Fragment[] {
  return isRestricted(caller) ? [sql`creator = ${caller.principal}`] : [];
}

/** The columns that a list's `query` searches. */
export const SEARCHED = ["id", "name", "description", "requirements", "pin", "principal"];

/** What the declarations of schedules and subscriptions share. */
export const TRIGGER_RESOURCE = {
  key: "id",
  alias: "name",
  readers: READERS,
  fields: {
    id: "identity",
    // It never changes, so the id stands for it in the etag.
    name: "state",
    requirements: "shown",
    workloadId: "shown",
    pin: "shown",
    principal: "shown",
    terms: "shown",
    description: "shown",
    paused: "shown",
    pausedBy: "state",
    creator: "identity",
    namespaceOwned: "shown",
    tokenId: "state",
    claims: "state",
    requestKey: "state",
    createTime: "state",
  },
  nameOf: ({ id, name }: TriggerRow): string => name ?? id,
  maySee: ({ creator }: TriggerRow, caller: Caller): boolean => !isRestricted(caller) || creator === caller.principal,
  notFound: (id: string, field: string): Rejection =>
    new Rejection(
      "TRIGGER_NOT_FOUND",
      `${field} ${quote(id)} does not exist, or is not yours; list them for their names and ids`,
      { field },
    ),
} as const;

/** The trigger that a change names. An empty etag means no check. */
export interface Target {
  readonly id: string;
  readonly etag: string;
}

export function triggerFields(row: TriggerRow): TriggerFields {
  const { principal, description, paused, creator, namespaceOwned } = row;
  const work = { requiredCapabilities: [...row.requirements], workloadId: row.workloadId ?? "", agent: row.pin ?? "" };
  return {
    name: row.name ?? "",
    namespaceOwned,
    ...work,
    ...termFields(row.terms),
    principal,
    description,
    paused,
    creator,
    createTime: timestampOf(row.createTime),
  };
}
