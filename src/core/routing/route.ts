import { checkClean } from "../capability/clean.js";
import type { Fleet } from "../fleet/fleet.js";
import { ROUTE_FIELDS, valuesDiffer } from "../fleet/route-fields.js";
import { askedBy, callerOf, type Hop, type Route, type Terms } from "../fleet/rows/request.js";
import type { Limits } from "../limits.js";
import { invalid, Rejection } from "../rejection.js";
import { quote, snakeCase } from "../words.js";
import { inquire, isVisible } from "./inquiry.js";

/** The routing fields as a caller stated them, normalised. */
export interface RouteRequest {
  /** With the principal to use if there is no parent. */
  readonly route: Route;
  /** A lease that the caller may delegate from, if it is live. */
  readonly parent?: {
    readonly leaseId: string;
    readonly statedPrincipal: string | undefined;
    readonly detach: boolean;
  };
}

export function agentNotFound(name: string, field: string): Rejection {
  return new Rejection("AGENT_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, {
    field,
  });
}

export function executorNotFound(name: string, field: string): Rejection {
  return new Rejection(
    "EXECUTOR_NOT_FOUND",
    `${field} ${quote(name)} is not in this namespace; check the name, or put the executor first`,
    { field },
  );
}

function checkRoom(fleet: Fleet, chain: readonly Hop[], limits: Limits): void {
  if (chain.length > limits.delegationDepth)
    throw new Rejection(
      "DELEGATION_LIMIT",
      `parent_lease_id is already ${limits.delegationDepth} delegations deep; do the work there or fail it`,
    );
  const root = chain[0]?.leaseId ?? "";
  if (fleet.leasesBelow.get(root).size + fleet.waitersBelow.get(root).size >= limits.delegationDescendants)
    throw new Rejection(
      "DELEGATION_LIMIT",
      `the tree of parent_lease_id has ${limits.delegationDescendants} live descendants; let some finish first`,
    );
}

function inherit(fleet: Fleet, route: Route, asked: NonNullable<RouteRequest["parent"]>, limits: Limits): Route {
  const parent = fleet.leases.get(asked.leaseId);
  if (!parent)
    throw new Rejection(
      "PARENT_LEASE_ENDED",
      `parent_lease_id ${quote(asked.leaseId)} is not a live lease; stop the work that it was for`,
    );
  const { principal, executor = route.executor } = parent.route;
  if ((asked.statedPrincipal ?? principal) !== principal)
    throw invalid("principal", `${quote(asked.statedPrincipal ?? "")} is not the parent's; leave it out to inherit`);
  if ((route.executor ?? executor) !== executor)
    throw invalid("executor", `${quote(route.executor ?? "")} is not the parent's; leave it out to inherit`);

  const hop: Hop = {
    leaseId: parent.id,
    taskId: parent.terms.taskId,
    taskOwner: parent.terms.taskId && parent.terms.owner,
    group: parent.group,
    scope: parent.terms.scope,
    detached: asked.detach || undefined,
  };
  const chain = [...(parent.route.chain ?? []), hop];
  checkRoom(fleet, chain, limits);
  return { ...route, ...askedBy(callerOf(route), principal), executor, chain };
}

function isKnown(fleet: Fleet, route: Route, name: string): boolean {
  const group = fleet.agents.byGroup.has(name) ? name : fleet.agents.byName.get(name)?.group;
  return group !== undefined && isVisible(group, inquire(fleet, route));
}

/** An unknown exclusion is ignored, so a flawed one would let the work go where it must not. */
export function checkExclusions(fleet: Fleet, route: Route, prefix = ""): void {
  for (const name of route.excluded ?? [])
    checkClean(prefix, { excluded_agents: name }, () => isKnown(fleet, route, name));
}

/** Adds what the request inherits from its parent, and checks that what it names exists. */
export function resolveRoute(fleet: Fleet, request: RouteRequest, limits: Limits): Route {
  const route = request.parent ? inherit(fleet, request.route, request.parent, limits) : request.route;
  if (route.pin !== undefined && !isKnown(fleet, route, route.pin)) throw agentNotFound(route.pin, "agent");
  checkExclusions(fleet, route);
  if (route.executor !== undefined && !fleet.executors.has(route.executor))
    throw executorNotFound(route.executor, "executor");
  return route;
}

/** Refuses a repeated request id, naming the first field that is marked as changed. */
export function checkUnchanged(changes: Readonly<Record<string, boolean>>): void {
  const field = Object.keys(changes).find((name) => changes[name]);
  if (field)
    throw new Rejection(
      "REQUEST_ID_REUSED",
      `request_id was first sent with another value of ${field}; use a new id for new work`,
      { field },
    );
}

/** Refuses a repeated request id that asks for another route, or other authority, than the first request. */
export function checkSameRequest(
  { route: asked, parent, terms }: RouteRequest & { readonly terms: Terms },
  { route: first, terms: firstTerms }: { readonly route: Route; readonly terms: Terms },
): void {
  for (const { stated, differs } of Object.values(ROUTE_FIELDS))
    if (differs) checkUnchanged({ [snakeCase(stated)]: differs(asked, first, parent?.leaseId) });
  checkUnchanged({
    detach: Boolean(parent?.detach) !== Boolean(first.chain?.at(-1)?.detached),
    delegation_scope: valuesDiffer(terms.scope, firstTerms.scope),
  });
}
