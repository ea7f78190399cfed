// Where a text is looked for. It depends on what the text could be, and on what the role may read.
import { DecisionKind } from "../../../gen/caproute/v1/audit_pb.js";
import { entriesOf, labelsIn } from "../../data/entries.js";
import { hrefOf, type Query } from "../../data/place.js";
import type { Session } from "../../data/session.js";
import * as hit from "./hits.js";

/** How many hits a lookup shows. The rest are in its list. */
export const SHOWN = 5;

type Call = { signal: AbortSignal };
type Paging = { pageSize: number; pageToken: string };

export interface Lookup {
  /** What it looks for, as a heading. Those of one title are shown together. */
  readonly title: string;
  /** The list that holds all its matches. */
  readonly href?: string;
  /** With a `nextPageToken`, it has seen only a part. */
  find(paging: Paging, call: Call): Promise<{ hits: hit.Hit[]; nextPageToken?: string }>;
}

const ID = /^[0-9a-f]{12}-[0-9a-f]{8}$/;
const TRACE = /^(00-)?[0-9a-f]{32}(-[0-9a-f]{16}-[0-9a-f]{2})?$/i;

function one<Row>(get: (call: Call) => Promise<Row | undefined>, show: (row: Row) => hit.Hit): Lookup {
  async function find(_: Paging, call: Call): Promise<{ hits: hit.Hit[] }> {
    const row = await get(call);
    return { hits: row ? [show(row)] : [] };
  }
  return { title: "Exact matches", find };
}

function byId(id: string, { api, isReader, isAdmin }: Session): (Lookup | false)[] {
  const { tasks, routing, audit, triggers, catalog, tokens, approvals, agents } = api;
  const forAll = [
    one(async (call) => (await tasks.getTask({ taskId: id }, call)).task, hit.taskHit),
    one(async (call) => (await routing.getLease({ leaseId: id }, call)).lease, hit.leaseHit),
    one(async (call) => (await routing.listWaiters({ waiterId: id }, call)).waiters[0], hit.waiterHit),
    one(async (call) => (await catalog.getWorkload({ workloadId: id }, call)).workload, hit.workloadHit),
  ];
  if (!isReader) return forAll;
  return [
    ...forAll,
    // A grant's id is its lease's.
    one(
      async (call) => (await audit.listDecisions({ decisionId: id }, call)).decisions.find(({ leaseId }) => !leaseId),
      hit.decisionHit,
    ),
    one(async (call) => (await triggers.listDeliveries({ deliveryId: id }, call)).deliveries[0], hit.deliveryHit),
    one(async (call) => (await triggers.getSchedule({ scheduleId: id }, call)).schedule, hit.triggerHit),
    one(async (call) => (await triggers.getSubscription({ subscriptionId: id }, call)).subscription, hit.triggerHit),
    one(async (call) => (await approvals.getApproval({ approvalId: id }, call)).approval, hit.approvalHit),
    isAdmin && one(async (call) => (await tokens.getToken({ tokenId: id }, call)).token, hit.tokenHit),
    one(async (call) => (await agents.getAgent({ agentName: id }, call)).agent, hit.agentHit),
    one(
      async (call) => {
        const {
          agents: [first],
          totalSize,
        } = await agents.listAgents({ group: id, pageSize: 1 }, call);
        return first && { name: first.group, size: totalSize };
      },
      ({ name, size }) => hit.groupHit(name, size),
    ),
  ];
}

interface WorkFilter {
  readonly requestId?: string;
  readonly capability?: string;
  readonly labels?: Record<string, string>;
}

/** `query` is the same filter as an address holds it. */
function work(how: string, filter: WorkFilter, query: Query, { api, isReader }: Session): (Lookup | false)[] {
  return [
    {
      title: `Tasks ${how}`,
      href: hrefOf(["activity", "tasks"], query),
      async find(paging, call) {
        const { tasks, nextPageToken } = await api.tasks.listTasks({ ...filter, ...paging }, call);
        return { hits: tasks.map(hit.taskHit), nextPageToken };
      },
    },
    {
      title: `Waiters ${how}`,
      href: hrefOf(["activity", "queue"], query),
      async find(paging, call) {
        const { waiters, nextPageToken } = await api.routing.listWaiters({ ...filter, ...paging }, call);
        return { hits: waiters.map(hit.waiterHit), nextPageToken };
      },
    },
    {
      title: `Leases ${how}`,
      href: hrefOf(["activity", "leases"], { state: "any", ...query }),
      async find(paging, call) {
        const { leases, nextPageToken } = await api.routing.listLeases({ ...filter, ...paging }, call);
        return { hits: leases.map(hit.leaseHit), nextPageToken };
      },
    },
    // A refusal keeps no request id.
    isReader &&
      !filter.requestId &&
      decisions(`Refusals ${how}`, { kind: DecisionKind.REFUSAL, ...filter }, { kind: "REFUSAL", ...query }, api),
  ];
}

function decisions(title: string, filter: object, query: Query, api: Session["api"]): Lookup {
  return {
    title,
    href: hrefOf(["activity", "decisions"], query),
    async find(paging, call) {
      const page = await api.audit.listDecisions({ ...filter, ...paging }, call);
      return { hits: page.decisions.map(hit.decisionHit), nextPageToken: page.nextPageToken };
    },
  };
}

function byWords(query: string, { api, isReader }: Session): (Lookup | false)[] {
  return [
    isReader && {
      title: "Agents",
      href: hrefOf(["agents"], { q: query }),
      async find(paging, call) {
        const { agents, nextPageToken } = await api.agents.listAgents({ query, ...paging }, call);
        return { hits: agents.map(hit.agentHit), nextPageToken };
      },
    },
    {
      title: "Workloads",
      href: hrefOf(["workloads"], { q: query }),
      async find(paging, call) {
        const { workloads, nextPageToken } = await api.catalog.listWorkloads({ query, ...paging }, call);
        return { hits: workloads.map(hit.workloadHit), nextPageToken };
      },
    },
    {
      title: "Tasks on this agent or group",
      href: hrefOf(["activity", "tasks"], { agent: query }),
      async find(paging, call) {
        const { tasks, nextPageToken } = await api.tasks.listTasks({ agent: query, ...paging }, call);
        return { hits: tasks.map(hit.taskHit), nextPageToken };
      },
    },
  ];
}

/** What a reason for a wait or a refusal can name. */
function byName(name: string, { api: { policy, catalog } }: Session): Lookup[] {
  return [
    one(async (call) => (await policy.getRule({ ruleName: name }, call)).rule, hit.namedHit("settings", "rule")),
    one(async (call) => (await policy.getQuota({ quotaName: name }, call)).quota, hit.namedHit("policy", "quota")),
    one(
      async (call) => (await policy.getPreference({ preferenceName: name }, call)).preference,
      hit.namedHit("policy", "preference"),
    ),
    one(
      async (call) => (await catalog.getExecutor({ executorName: name }, call)).executor,
      hit.namedHit("settings", "executor"),
    ),
    one(
      async (call) => (await catalog.getWorkflow({ workflowName: name }, call)).workflow,
      hit.namedHit("settings", "workflow"),
    ),
  ];
}

function ofEvent(eventId: string, { api }: Session): Lookup {
  return {
    title: "Deliveries of this event",
    href: hrefOf(["triggers", "deliveries"], { eventId }),
    async find(paging, call) {
      const { deliveries, nextPageToken } = await api.triggers.listDeliveries({ eventId, ...paging }, call);
      return { hits: deliveries.map(hit.deliveryHit), nextPageToken };
    },
  };
}

export function lookupsFor(text: string, session: Session): Lookup[] {
  const { api, isReader } = session;
  const entries = entriesOf(text);
  const isId = ID.test(text.toLowerCase());
  const isLabels = entries.length > 0 && entries.every((entry) => entry.indexOf("=") > 0);
  const isWords = !isId && !isLabels && !TRACE.test(text);
  return [
    byId(isId ? text.toLowerCase() : text, session),
    isReader && isWords && byName(text, session),
    isReader && TRACE.test(text) && decisions("Decisions in this trace", { traceId: text }, { traceId: text }, api),
    isLabels && work("with this label", { labels: labelsIn(entries) }, { labels: text }, session),
    // A request's or an event's id can be any text.
    work("with this request id", { requestId: text }, { requestId: text }, session),
    isReader && ofEvent(text, session),
    isWords && byWords(text, session),
    isWords && work("with this requirement", { capability: text }, { capability: text }, session),
  ]
    .flat()
    .filter((lookup) => lookup !== false);
}
