import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { timestampOf } from "../../api/fields.js";
import type { Refusal } from "../../core/fleet/refused.js";
import type { StatedField } from "../../core/fleet/route-fields.js";
import type { Route } from "../../core/fleet/rows/request.js";
import type { LeaseRow, WaiterRow } from "../../core/fleet/rows/work.js";
import {
  type LeaseResponse,
  type LeaseResponseSchema,
  type LeaseSchema,
  LeaseState,
  Outcome,
  Result,
  type Route as RouteMessage,
  type RouteSchema,
  type WaiterSchema,
} from "../../gen/caproute/v1/routing_pb.js";

export type LeaseReply = MessageInitShape<typeof LeaseResponseSchema>;

function scopeMessage(scope: readonly string[] | undefined): { capabilities: string[] } | undefined {
  return scope && { capabilities: [...scope] };
}

/** A route as a request would state it. */
export function statedFieldsOf(route: Route): { [Field in StatedField]: RouteMessage[Field] | undefined } {
  return {
    requiredCapabilities: [...route.requirements],
    agent: route.pin,
    preferredAgents: [...(route.preferred ?? [])],
    excludedAgents: [...(route.excluded ?? [])],
    executor: route.executor,
    principal: route.principal,
    parentLeaseId: route.chain?.at(-1)?.leaseId,
    costs: { ...route.costs },
    affinityKey: route.affinityKey,
  };
}

export function routeMessage(route: Route): MessageInitShape<typeof RouteSchema> {
  return {
    chain: route.chain?.map(({ leaseId, group, scope }) => ({ leaseId, group, delegationScope: scopeMessage(scope) })),
    forTask: route.forTask,
    ...statedFieldsOf(route),
  };
}

/** The decision that a lease records, in the fields that every reply about it shares. */
export function decisionFields(lease: LeaseRow): {
  selectedAgent: string;
  matchedCapabilities: string[];
  routingReason: string;
} {
  return { selectedAgent: lease.agent, matchedCapabilities: [...lease.matched], routingReason: lease.reason };
}

export function grantReply(lease: LeaseRow): LeaseReply {
  return {
    outcome: Outcome.GRANTED,
    selectedAgent: lease.agent,
    matchedCapabilities: [...lease.matched],
    routingReason: lease.reason,
    leaseId: lease.id,
    slot: lease.slot,
    fencingToken: BigInt(lease.fencingToken),
    expireTime: timestampFromMs(lease.expireTime),
    ttl: durationFromMs(lease.ttl),
    agentEndpoint: lease.endpoint,
  };
}

export function refusalFields(
  { outcome, retryable, reason, retryTime }: Refusal,
  now: number,
): Pick<LeaseResponse, "outcome" | "retryable" | "routingReason" | "retryAfter"> {
  const retryAfter = retryTime === undefined ? undefined : durationFromMs(Math.max(1, retryTime - now));
  return { outcome: Outcome[outcome], retryable, routingReason: reason, retryAfter };
}

export function leaseMessage(lease: LeaseRow): MessageInitShape<typeof LeaseSchema> {
  const { terms } = lease;
  return {
    leaseId: lease.id,
    ...decisionFields(lease),
    state: LeaseState[lease.state],
    group: lease.group,
    slot: lease.slot,
    fencingToken: BigInt(lease.fencingToken),
    createTime: timestampOf(lease.createTime),
    expireTime: timestampOf(lease.expireTime),
    endTime: timestampOf(lease.endTime),
    endReason: lease.endReason ?? "",
    result: Result[lease.result ?? "UNSPECIFIED"],
    ttl: durationFromMs(lease.ttl),
    route: routeMessage(lease.route),
    owner: terms.owner,
    priority: terms.priority,
    delegationScope: scopeMessage(terms.scope),
    labels: { ...terms.labels },
    agentEndpoint: lease.endpoint,
    taskId: terms.taskId,
    traceparent: terms.traceparent,
  };
}

export function waiterMessage(
  waiter: Pick<WaiterRow, "id" | "terms" | "createTime" | "startTime" | "expireTime">,
  route: Route,
  routingReason: string,
): MessageInitShape<typeof WaiterSchema> {
  return {
    waiterId: waiter.id,
    route: routeMessage(route),
    priority: waiter.terms.priority,
    createTime: timestampOf(waiter.createTime),
    readyTime: timestampOf(waiter.startTime),
    expireTime: timestampOf(waiter.expireTime),
    routingReason,
    taskId: waiter.terms.taskId,
    labels: { ...waiter.terms.labels },
  };
}
