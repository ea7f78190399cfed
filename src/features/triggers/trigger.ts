import { normaliseName, normalisePrincipal, normaliseRequirements } from "../../core/capability/normalise.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { askedBy, type Route } from "../../core/fleet/rows.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { decide } from "../../core/routing/decide.js";
import { inquire } from "../../core/routing/inquiry.js";
import { agentNotFound } from "../../core/routing/route.js";
import { groupsTaking } from "../../core/routing/takers.js";
import { quote } from "../../core/words.js";
import type { Schedule } from "../../gen/caproute/v1/trigger_pb.js";
import type { Lookup, Turn } from "../../turn/command.js";
import { type Caller, groupOf, isRestricted } from "../caller.js";
import { WorkloadEntity } from "../catalog/entities.js";
import { existingWorkload, findWorkload } from "../catalog/workload.js";
import type { Context } from "../context.js";
import { boundedText, idOf, ifSet, timestampOf } from "../fields.js";
import type { Call } from "../service.js";
import type { TriggerRow } from "./entities.js";

/** Who works on triggers: an operator through an RPC, or an agent through a builder tool. */
export type Author = Pick<Call, "namespace" | "caller">;

/** The fields that a schedule's message and a subscription's share. */
export type TriggerFields = Pick<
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
    description: boundedText(fields.description, `${field}.description`, 1_024),
    paused: fields.paused,
    creator: caller.principal,
    tokenId: caller.tokenId ?? null,
  };
}

/** The route of the task that a trigger would make now. */
export async function routeOf(context: Context, trigger: NewTrigger, { namespace, caller }: Author): Promise<Route> {
  const { workloadId, principal, pin } = trigger;
  const requirements = workloadId
    ? [(await findWorkload(context, namespace, workloadId)).requirement]
    : trigger.requirements;
  return {
    requirements,
    ...askedBy(caller.principal, principal),
    pin: pin ?? undefined,
    forTask: true,
    restricted: isRestricted(caller) || undefined,
  };
}

export function workloadLookup({ workloadId }: NewTrigger): Lookup {
  return { entity: WorkloadEntity, by: { property: "id", values: workloadId ? [workloadId] : [] } };
}

/** Refuses a workload that was deleted since `routeOf` read it. Once the trigger is stored, it cannot be. */
export function checkWorkload({ found }: Pick<Turn, "found">, { workloadId }: NewTrigger): void {
  if (workloadId) existingWorkload(found(WorkloadEntity)[0], workloadId);
}

/** Refuses an operator's pin that is no group, and warns if nobody could take the task. */
export function checkDestination(fleet: Fleet, route: Route, field: string): string[] {
  const { pin } = route;
  if (pin !== undefined && !route.restricted && !fleet.agents.byGroup.has(pin)) {
    const group = fleet.agents.byName.get(pin)?.group;
    throw group
      ? invalid(`${field}.agent`, `${quote(pin)} is one instance; name its group ${quote(group)}`)
      : agentNotFound(pin, `${field}.agent`);
  }
  const inquiry = inquire(fleet, route);
  const takers = groupsTaking(inquiry).filter((group) => group === (pin ?? group));
  return takers.length > 0 ? [] : [`no agent can take its task now: ${decide(inquiry).reason}`];
}

/** The condition that keeps an agent to its own triggers and deliveries. */
export function ownedBy({ caller }: Author): { creator?: string } {
  return isRestricted(caller) ? { creator: caller.principal } : {};
}

/** The trigger, if it exists and is the author's to see. */
export function ownTrigger<Row extends TriggerRow>(
  row: Row | null | undefined,
  id: string,
  field: string,
  { caller }: Author,
): Row {
  if (row && (!isRestricted(caller) || row.creator === caller.principal)) return row;
  throw new Rejection(
    "TRIGGER_NOT_FOUND",
    `${field} ${quote(id)} does not exist, or is not yours; list them for their ids`,
    { field },
  );
}

export function triggerFields(row: TriggerRow): TriggerFields {
  const { principal, description, paused, creator } = row;
  const work = { requiredCapabilities: [...row.requirements], workloadId: row.workloadId ?? "", agent: row.pin ?? "" };
  return { ...work, principal, description, paused, creator, createTime: timestampOf(row.createTime) };
}
