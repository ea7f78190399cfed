import { hash, randomUUID } from "node:crypto";
import type { Duration } from "@bufbuild/protobuf/wkt";
import { type Caller, checkMayActAs, isRestricted } from "../../api/caller.js";
import { boundedText, DAY, idOf, ifSet, millisOf, SECOND } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { traceparentOf } from "../../api/traceparent.js";
import {
  normaliseList,
  normaliseName,
  normalisePatterns,
  normalisePrincipal,
  normaliseRequirements,
} from "../../core/capability/normalise.js";
import type { LeaseRequest } from "../../core/commands/request-lease.js";
import { costsOf } from "../../core/fleet/costs.js";
import type { EveryRouteField, StatedField } from "../../core/fleet/route-fields.js";
import { askedBy, type Route, type Terms } from "../../core/fleet/rows/request.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { invalid, Rejection } from "../../core/rejection.js";
import type { RouteRequest } from "../../core/routing/route.js";
import { quote } from "../../core/words.js";
import type { LeaseRequest as LeaseMessage } from "../../gen/caproute/v1/routing_pb.js";
import { checkMayDelegate } from "./access.js";

export const DEFAULT_TTL = 60 * SECOND;
export const MOST_NAMES = 256;
export const MOST_LABELS = 32;

type RoutingFields = Pick<LeaseMessage, StatedField>;

function namesOf(names: readonly string[], field: string): string[] | undefined {
  return names.length === 0 ? undefined : normaliseList(names, field, MOST_NAMES, normaliseName);
}

/** `prefix` is the path of the message that holds the fields, with its dot. */
export function placementOf(
  fields: Pick<RoutingFields, "preferredAgents" | "excludedAgents" | "executor" | "costs" | "affinityKey">,
  prefix = "",
): { [Field in "preferred" | "excluded" | "executor" | "costs" | "affinityKey"]: Route[Field] } {
  return {
    preferred: namesOf(fields.preferredAgents, `${prefix}preferred_agents`),
    excluded: namesOf(fields.excludedAgents, `${prefix}excluded_agents`)?.sort(),
    executor: ifSet(fields.executor, `${prefix}executor`, normaliseName),
    costs: costsOf(fields.costs, `${prefix}costs`),
    affinityKey: boundedText(fields.affinityKey ?? "", `${prefix}affinity_key`, 255) || undefined,
  };
}

export function routeRequestOf(
  fields: RoutingFields,
  { caller }: Call,
  knownParent: LeaseRow | undefined,
  { forTask = false, detach = false } = {},
): RouteRequest {
  const statedPrincipal = ifSet(fields.principal, "principal", normalisePrincipal);
  const leaseId = ifSet(fields.parentLeaseId, "parent_lease_id", idOf);
  checkMayDelegate(caller, leaseId, knownParent);
  if (statedPrincipal !== undefined) checkMayActAs(caller, statedPrincipal);
  return {
    route: {
      requirements: normaliseRequirements(fields.requiredCapabilities, "required_capabilities"),
      ...askedBy(caller.principal, statedPrincipal ?? caller.principal),
      pin: ifSet(fields.agent, "agent", normaliseName),
      ...placementOf(fields),
      forTask: forTask || undefined,
      restricted: isRestricted(caller) || undefined,
    } satisfies EveryRouteField,
    parent: leaseId === undefined ? undefined : { leaseId, statedPrincipal, detach },
  };
}

export function labelsOf(labels: Record<string, string>, field = "labels"): Terms["labels"] {
  const entries = Object.entries(labels);
  if (entries.length > MOST_LABELS) throw invalid(field, `has ${entries.length} entries; give at most ${MOST_LABELS}`);
  for (const [key, value] of entries) {
    boundedText(key, `the key of ${field}[${quote(key)}]`, 63);
    boundedText(value, `${field}[${quote(key)}]`, 255);
  }
  return entries.length === 0 ? undefined : labels;
}

function priorityOf(priority: number, { maxPriority = Infinity }: Caller, field: string): number | undefined {
  if (priority > maxPriority)
    throw new Rejection(
      "PRIORITY_NOT_ALLOWED",
      `${field} is ${priority}; this token may ask for at most ${maxPriority}`,
      { field },
    );
  return priority || undefined;
}

export function termsOf(
  fields: Pick<LeaseMessage, "priority" | "delegationScope" | "labels"> &
    Partial<Pick<LeaseMessage, "traceparent" | "parentLeaseId">>,
  { caller, exchange }: Pick<Call, "caller"> & Partial<Call>,
  prefix = "",
): Terms {
  const { tokenId, maxLeases } = caller;
  const scope = fields.delegationScope?.capabilities;
  const stated = traceparentOf(fields.traceparent);
  const trace = exchange?.trace?.forWork(stated, Boolean(fields.parentLeaseId));
  return {
    owner: caller.principal,
    priority: priorityOf(fields.priority, caller, `${prefix}priority`),
    scope: scope && normalisePatterns(scope, `${prefix}delegation_scope.capabilities`, MOST_NAMES),
    labels: labelsOf(fields.labels, `${prefix}labels`),
    tokenId,
    share: caller.share,
    quota: tokenId !== undefined && maxLeases !== undefined ? { tokenId, maxLeases } : undefined,
    traceparent: trace ? trace.traceparent : (stated ?? traceparentOf(exchange?.header("traceparent"))),
    traced: trace?.traced,
  };
}

export function ttlOf(ttl: Duration | undefined): number | undefined {
  return millisOf(ttl, "ttl", SECOND, DAY);
}

/**
 * Stands for a request id, and whose it is. Hashed, so that an id of any length fits an index.
 * `principal` is the one that the work runs as: the parent's for a delegation.
 */
export function requestKeyOf(kind: string, requestId: string, principal: string, { namespace, caller }: Call): string {
  return keyOfRequest(kind, namespace, caller.principal, principal, boundedText(requestId, "request_id", 4_096));
}

/** The same for any owner. `request-id.ts` works it out in SQL too. */
export function keyOfRequest(kind: string, namespace: string, owner: string, principal: string, id: string): string {
  return hash("sha256", `${kind}\n${namespace}\n${owner}\n${principal}\n${id}`, "base64url").slice(0, 22);
}

/** Stands for a request id, whoever sent it. */
export function requestHashOf(requestId: string, { namespace }: Pick<Call, "namespace">): string {
  return hash("sha256", `${namespace}\n${boundedText(requestId, "request_id", 4_096)}`, "base64url").slice(0, 22);
}

const CALL_PREFIX = randomUUID().slice(0, 8);
let calls = 0;

export function leaseRequestOf(message: LeaseMessage, call: Call, knownParent: LeaseRow | undefined): LeaseRequest {
  const { route, parent } = routeRequestOf(message, call, knownParent);
  const maxWait = millisOf(message.maxWait, "max_wait", 0, DAY) ?? 0;
  const requestId = message.requestId || (maxWait > 0 ? randomUUID() : undefined);
  return {
    route,
    parent,
    terms: termsOf(message, call),
    ttl: ttlOf(message.ttl) ?? DEFAULT_TTL,
    maxWait,
    waitForAgent: message.waitForAgent,
    requestKey: requestId ? requestKeyOf("lease", requestId, (knownParent?.route ?? route).principal, call) : null,
    callId: `${CALL_PREFIX}${(++calls).toString(36)}`,
  };
}
