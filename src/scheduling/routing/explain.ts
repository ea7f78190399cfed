import type { MessageInitShape } from "@bufbuild/protobuf";
import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { DAY, millisOf } from "../../api/fields.js";
import { DEFAULT_PAGE_SIZE, type Paging, rangeOf } from "../../api/paging.js";
import type { Call } from "../../api/service.js";
import { inheritedTerms } from "../../core/commands/admission.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { standpointOf, standpointOfNew } from "../../core/fleet/standpoint.js";
import { type Candidate, surveyField } from "../../core/routing/candidates.js";
import { decide } from "../../core/routing/decide.js";
import {
  type ObstacleKind as CheckName,
  describeObstacle,
  type GateName,
  gateOf,
  obstaclesOf,
  shownKind,
} from "../../core/routing/gates.js";
import { type Inquiry, inquire, matchedPatterns } from "../../core/routing/inquiry.js";
import { type RouteRequest, resolveRoute } from "../../core/routing/route.js";
import { suggest } from "../../core/routing/suggestions.js";
import type { Sliced } from "../../core/slices.js";
import {
  type CandidateSchema,
  type ExplainRequest,
  type ExplainResponseSchema,
  Gate,
  ObstacleKind,
  Outcome,
} from "../../gen/caproute/v1/routing_pb.js";
import { chainAsSeenBy } from "../leases/assignee-view.js";
import { findParent, needsParent } from "../leases/history.js";
import { refusalFields, routeMessage } from "../leases/message.js";
import { routeRequestOf, termsOf } from "../leases/request.js";
import { DEFAULT_TASK_WAIT } from "../tasks/terms.js";
import { subjectOf, type Verdict } from "./subject.js";

const MOST_OBSTACLES = 4_000;

type Explanation = MessageInitShape<typeof ExplainResponseSchema>;

// A gate or an obstacle that is in the contract, but not among the core's gates, would never stop any work.
true satisfies keyof typeof Gate extends GateName | "UNSPECIFIED" ? true : false;
true satisfies keyof typeof ObstacleKind extends CheckName | "UNSPECIFIED" ? true : false;

function candidateMessage({ agent }: Candidate, inquiry: Inquiry): MessageInitShape<typeof CandidateSchema> {
  return {
    agent: agent.name,
    group: agent.group,
    matchedCapabilities: matchedPatterns(agent, inquiry),
    activeLeases: agent.activeLeases,
    capacity: agent.capacity,
    tier: (inquiry.preference?.postOf(agent.row)?.tier ?? -1) + 1,
    obstacles: obstaclesOf(agent, inquiry).map((obstacle) => {
      const { detail, particulars } = describeObstacle(obstacle, agent, inquiry);
      return {
        kind: ObstacleKind[shownKind(obstacle)],
        gate: Gate[gateOf(obstacle)],
        capability: obstacle.capability,
        quota: obstacle.quota?.name,
        detail,
        ...particulars,
      };
    }),
  };
}

function verdictOn(inquiry: Inquiry, now: number): Verdict {
  const decision = decide(inquiry);
  if (decision.outcome !== "GRANTED") return refusalFields(decision, now);
  const { agent, matched, reason } = decision;
  return {
    outcome: Outcome.GRANTED,
    selectedAgent: agent.name,
    matchedCapabilities: [...matched],
    routingReason: reason,
  };
}

function* explanationOf(
  inquiry: Inquiry,
  { caller }: Call,
  { pageSize, pageToken }: Paging,
  verdict: Verdict,
): Sliced<Explanation> {
  // A candidate can have an obstacle for each requirement and each principal.
  const most = Math.ceil(MOST_OBSTACLES / inquiry.needs.length / inquiry.principals.length);
  // Nearness changes with load, so a page is a range of positions and not of names.
  const range = rangeOf({ pageSize: Math.min(pageSize || DEFAULT_PAGE_SIZE, most), pageToken }, "candidates");
  const { candidates, count, hidden, funnel } = yield* surveyField(inquiry, range.end);
  return {
    ...verdict,
    candidates: candidates.slice(range.start).map((candidate) => candidateMessage(candidate, inquiry)),
    nextPageToken: range.nextPageToken({ length: count }),
    suggestions: verdict.outcome === Outcome.GRANTED ? [] : yield* suggest(candidates, inquiry),
    consideredCount: count + hidden,
    hiddenCount: hidden,
    preference: inquiry.preference?.name,
    gates: funnel.map(({ gate, passed }) => ({ gate: Gate[gate], passedCount: passed })),
    route: routeMessage(chainAsSeenBy(caller, inquiry.route, inquiry.fleet)),
  };
}

function explainNewWork(
  { engine, limits }: Context,
  asked: RouteRequest,
  request: ExplainRequest,
  call: Call,
): Promise<Explanation> {
  const terms = termsOf({ ...request, delegationScope: undefined }, call);
  const maxWait = millisOf(request.maxWait, "max_wait", 0, DAY) ?? (request.forTask ? DEFAULT_TASK_WAIT : 0);
  const read = (fleet: Fleet, now: number): Sliced<Explanation> => {
    const route = resolveRoute(fleet, asked, limits);
    const inquiry = inquire(fleet, route, standpointOfNew(inheritedTerms(fleet, route, terms), maxWait));
    return explanationOf(inquiry, call, request, verdictOn(inquiry, now));
  };
  return engine.read(call.namespace, read, call.caller);
}

export async function explain(context: Context, request: ExplainRequest, call: Call): Promise<Explanation> {
  const subject = await subjectOf(context, request, call);
  if (!subject) {
    const parent = needsParent(request, call) ? await findParent(context, request, call) : undefined;
    return explainNewWork(context, routeRequestOf(request, call, parent, { forTask: request.forTask }), request, call);
  }
  const { route, terms, verdict, reader } = subject;
  const { decideAgain } = request;
  const maxWait = decideAgain ? (subject.maxWait ?? (route.forTask ? DEFAULT_TASK_WAIT : 0)) : 0;
  const seen = { ...route, restricted: isRestricted(call.caller) || undefined };
  // Work that is sent anew has made no attempts.
  if (decideAgain) seen.avoided = undefined;
  const read = (fleet: Fleet, now: number): Sliced<Explanation> => {
    const waiter = fleet.queue.waiters.get(request.taskId || request.waiterId);
    const inquiry = {
      ...inquire(fleet, seen, waiter ? standpointOf(waiter, now) : standpointOfNew(terms ?? {}, maxWait)),
      reader,
    };
    return explanationOf(inquiry, call, request, verdict && !decideAgain ? verdict : verdictOn(inquiry, now));
  };
  return context.engine.read(call.namespace, read, call.caller);
}
