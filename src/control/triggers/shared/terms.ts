import { create } from "@bufbuild/protobuf";
import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";
import { type Caller, isRestricted } from "../../../api/caller.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { DelegationScopeSchema } from "../../../gen/caproute/v1/routing_pb.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import { MOST_LABELS, placementOf } from "../../../scheduling/leases/request.js";
import { taskTermsOf } from "../../../scheduling/tasks/dispatch.js";
import type { TriggerTerms } from "../../../store/entities/triggers.js";

/** The terms of a Dispatch, as a schedule's message and a subscription's hold them. */
export type TermFields = Pick<Schedule, keyof TriggerTerms>;

/** The label that holds a trigger's id on each of its tasks. */
export const TRIGGER_LABEL = "trigger";

function checkLabels(labels: TermFields["labels"], field: string): void {
  if (Object.hasOwn(labels, TRIGGER_LABEL))
    throw invalid(field, `has the key "${TRIGGER_LABEL}", which the server sets to the trigger's id; choose another`);
  const { length } = Object.keys(labels);
  if (length >= MOST_LABELS)
    throw invalid(field, `has ${length} entries; give at most ${MOST_LABELS - 1}, since "${TRIGGER_LABEL}" is added`);
}

/** An agent's other work has its parent's priority, so its token's silence is no leave to pass others in the queue. */
function checkAgentPriority(priority: number, caller: Caller, field: string): void {
  if (priority <= 0 || !isRestricted(caller) || caller.maxPriority !== undefined) return;
  throw new Rejection(
    "PRIORITY_NOT_ALLOWED",
    `${field} is ${priority}; an agent may ask for more than 0 only if its token has a highest priority, so leave it out`,
    { field },
  );
}

/** Checks the terms as a Dispatch of the caller's would, and keeps those that are stated. */
export function triggerTermsOf(fields: TermFields, field: string, caller: Caller): TriggerTerms {
  checkLabels(fields.labels, `${field}.labels`);
  checkAgentPriority(fields.priority, caller, `${field}.priority`);
  const { terms, ttl, maxWait, backoff } = taskTermsOf(fields, { caller }, `${field}.`);
  const { preferred, excluded, ...placement } = placementOf(fields, `${field}.`);
  return {
    timeout: terms.timeout,
    maxAttempts: fields.maxAttempts || undefined,
    initialBackoff: fields.initialBackoff && backoff?.initial,
    maxBackoff: fields.maxBackoff && backoff?.most,
    ttl: fields.ttl && ttl,
    maxWait: fields.maxWait && maxWait,
    waitForAgent: fields.waitForAgent || undefined,
    priority: terms.priority,
    labels: terms.labels,
    delegationScope: terms.scope,
    preferredAgents: preferred,
    excludedAgents: excluded,
    ...placement,
    workflow: terms.workflow,
  };
}

function durationOf(millis: number | undefined): Duration | undefined {
  return millis === undefined ? undefined : durationFromMs(millis);
}

export function termFields(terms: TriggerTerms): TermFields {
  const scope = terms.delegationScope;
  return {
    timeout: durationOf(terms.timeout),
    maxAttempts: terms.maxAttempts ?? 0,
    initialBackoff: durationOf(terms.initialBackoff),
    maxBackoff: durationOf(terms.maxBackoff),
    ttl: durationOf(terms.ttl),
    maxWait: durationOf(terms.maxWait),
    waitForAgent: terms.waitForAgent ?? false,
    priority: terms.priority ?? 0,
    labels: { ...terms.labels },
    delegationScope: scope && create(DelegationScopeSchema, { capabilities: [...scope] }),
    preferredAgents: [...(terms.preferredAgents ?? [])],
    excludedAgents: [...(terms.excludedAgents ?? [])],
    executor: terms.executor ?? "",
    workflow: terms.workflow ?? "",
    costs: { ...terms.costs },
    affinityKey: terms.affinityKey ?? "",
  };
}
