// The work that Explain is asked about, when it is named and not described.
import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { idOf, ifSet } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import {
  normaliseName,
  normalisePatterns,
  normalisePrincipal,
  normaliseRequirements,
} from "../../core/capability/normalise.js";
import { avoidedBy } from "../../core/commands/task-state.js";
import { ANYONE } from "../../core/fleet/policy.js";
import { type EveryRouteField, STATED_FIELDS } from "../../core/fleet/route-fields.js";
import type { Route, Terms } from "../../core/fleet/rows/request.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote, snakeCase } from "../../core/words.js";
import {
  type ExplainRequest,
  type ExplainResponse,
  Outcome,
  type Route as RouteMessage,
} from "../../gen/caproute/v1/routing_pb.js";
import { DecisionEntity } from "../../store/entities/record.js";
import { accessible, mayRead, owns } from "../leases/access.js";
import { readerOf, routeAsReadBy } from "../leases/assignee-view.js";
import { findLease } from "../leases/history.js";
import { decisionFields } from "../leases/message.js";
import { MOST_NAMES, placementOf } from "../leases/request.js";
import { findTask, isHiddenFrom, taskNotFound } from "../tasks/access.js";

export type Verdict = Partial<
  Pick<
    ExplainResponse,
    "outcome" | "retryable" | "selectedAgent" | "matchedCapabilities" | "routingReason" | "retryAfter"
  >
>;

/** Work that was asked for before: its route, and its decision unless that is still to be made. */
interface Subject {
  readonly route: Route;
  readonly terms?: Pick<Terms, "labels" | "priority"> | null;
  /** Known only of a task. */
  readonly maxWait?: number;
  readonly verdict?: Verdict;
  readonly reader?: string;
}

const NAMING = ["leaseId", "taskId", "decisionId", "waiterId", "route"] as const;

/** A task that waits for a slot is decided again, since its stored decision is as old as its wait. */
function verdictOnTask({ state, outcome, retryable, agent, matched, reason }: TaskRow): Verdict | undefined {
  if (outcome === "DELAYED") return { outcome: Outcome.BUSY, retryable, routingReason: reason };
  if (state === "QUEUED") return undefined;
  const selection = { selectedAgent: agent ?? "", matchedCapabilities: [...matched] };
  return { outcome: Outcome[outcome], retryable, routingReason: reason, ...selection };
}

async function task(context: Context, id: string, call: Call): Promise<Subject> {
  const { namespace, caller } = call;
  const row = await findTask(context, id, call);
  if (await context.engine.read(namespace, (fleet) => isHiddenFrom(caller, row, fleet))) throw taskNotFound(row.id);
  const route = { ...routeAsReadBy(caller, row), avoided: avoidedBy(row) };
  return { route, terms: row.terms, maxWait: row.maxWait, verdict: verdictOnTask(row), reader: readerOf(caller, row) };
}

async function lease(context: Context, id: string, call: Call): Promise<Subject> {
  const { caller } = call;
  const row = accessible(await findLease(context, call, id), id, caller, mayRead);
  const verdict = { outcome: Outcome.GRANTED, ...decisionFields(row) };
  return { route: routeAsReadBy(caller, row), terms: row.terms, verdict, reader: readerOf(caller, row) };
}

async function decision(context: Context, id: string, call: Call): Promise<Subject> {
  if (await findLease(context, call, id)) return lease(context, id, call);
  const row = await context.database.for(call).em().findOne(DecisionEntity, { namespace: call.namespace, id });
  if (!row?.route || !row.outcome)
    throw new Rejection(
      "DECISION_NOT_FOUND",
      `the record holds no grant or refusal ${quote(id)}; check the id and the namespace`,
    );
  const { route, terms, outcome, retryable, reason } = row;
  return { route, terms, verdict: { outcome: Outcome[outcome], retryable, routingReason: reason } };
}

async function waiter({ engine }: Context, id: string, { namespace, caller }: Call): Promise<Subject> {
  const row = await engine.read(namespace, ({ queue }) => queue.waiters.get(id), caller);
  if (row && (!isRestricted(caller) || owns(caller, row))) return { route: row.route, terms: row.terms };
  throw new Rejection(
    "WAITER_NOT_FOUND",
    `${quote(id)} no longer waits, or is not yours; look for it among the leases`,
  );
}

function routeIn(message: RouteMessage, { limits }: Context): Route {
  if (message.chain.length > limits.delegationDepth)
    throw invalid("route.chain", `has ${message.chain.length} entries; give at most ${limits.delegationDepth}`);
  const chain = message.chain.map(({ leaseId, group, delegationScope: scope }, at) => ({
    leaseId,
    group: normaliseName(group, `route.chain[${at}].group`),
    scope: scope && normalisePatterns(scope.capabilities, `route.chain[${at}].delegation_scope`, MOST_NAMES),
  }));
  const route = {
    requirements: normaliseRequirements(message.requiredCapabilities, "route.required_capabilities"),
    principal: message.principal === ANYONE ? ANYONE : normalisePrincipal(message.principal, "route.principal"),
    pin: ifSet(message.agent, "route.agent", normaliseName),
    ...placementOf(message, "route."),
    forTask: message.forTask || undefined,
    caller: undefined,
    restricted: undefined,
  } satisfies EveryRouteField;
  return chain.length > 0 ? { chain, ...route } : route;
}

function describesWork(request: ExplainRequest): boolean {
  const isRouted = [...STATED_FIELDS, "labels" as const]
    .map((field) => request[field])
    .some((value) => (typeof value === "string" ? value : Object.keys(value)).length > 0);
  return isRouted || Boolean(request.forTask || request.priority || request.maxWait);
}

/** Undefined if the request describes new work. */
export async function subjectOf(context: Context, request: ExplainRequest, call: Call): Promise<Subject | undefined> {
  const [name, another] = NAMING.filter((field) => request[field]);
  if (!name) return undefined;
  const field = snakeCase(name);
  if (another || describesWork(request))
    throw invalid(field, "comes with other fields; give one id, or the routing fields");
  if (isRestricted(call.caller) && (name === "route" || name === "decisionId"))
    throw new Rejection("ROLE_NOT_ALLOWED", `${field} needs the role ADMIN or VIEWER; ask by lease_id or task_id`, {
      field,
    });
  if (name === "route") return request.route && { route: routeIn(request.route, context) };
  const find = { leaseId: lease, taskId: task, decisionId: decision, waiterId: waiter }[name];
  return find(context, idOf(request[name], field), call);
}
