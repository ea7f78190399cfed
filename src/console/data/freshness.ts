// What makes the answer of each method stale.
import type { Change } from "../../gen/caproute/v1/audit_pb.js";
import type { Session } from "./session.js";

export type Kind = Exclude<Change["resource"]["case"], undefined | "eventType"> | "event_type";

interface Freshness {
  /** The kinds of change that can alter the answer. */
  readonly kinds?: readonly Kind[];
  /** For what Watch cannot tell: counts, refusals, and reasons that are worked out when they are read. */
  readonly everyMs?: number;
}

const OFTEN = 5_000;
const SELDOM = 30_000;

const AGENTS: readonly Kind[] = ["agent", "state", "ejection"];
const ROUTES: readonly Kind[] = [...AGENTS, "namespace", "rule", "quota", "preference", "executor"];

const ROWS: readonly (readonly [methods: string, freshness: Freshness])[] = [
  ["GetCaller", { everyMs: OFTEN }],
  ["GetNamespace", { kinds: ["namespace", "agent"], everyMs: OFTEN }],
  ["ListNamespaces", { everyMs: SELDOM }],
  ["GetAgent ListAgents GetRoster", { kinds: AGENTS, everyMs: OFTEN }],
  // All the pages of a group's instances.
  ["GroupCensus", { everyMs: SELDOM }],
  ["ListAgentStates", { kinds: ["state"] }],
  ["ListCapabilities SuggestCapabilities", { kinds: [...AGENTS, "rule", "workload"] }],
  ["Explain ResolveAgent", { kinds: [...ROUTES, "workload", "workflow"], everyMs: OFTEN }],
  ["PreviewChange GetDrift", { kinds: [...ROUTES, "workload", "schedule", "subscription"], everyMs: SELDOM }],
  ["GetOverview", { kinds: ["quota", "approval", "connection"], everyMs: OFTEN }],
  ["CountPreferredGrants", { kinds: ["preference"], everyMs: 2 * OFTEN }],
  // The overview's own reads.
  ["DriftSummary", { everyMs: SELDOM }],
  ["FirstSteps", { kinds: ["rule"], everyMs: OFTEN }],
  ["GetRule ListRules", { kinds: ["rule"] }],
  ["GetQuota ListQuotas", { kinds: ["quota"], everyMs: OFTEN }],
  ["GetPreference ListPreferences", { kinds: ["preference"], everyMs: OFTEN }],
  ["GetExecutor ListExecutors", { kinds: ["executor"] }],
  ["GetWorkflow ListWorkflows", { kinds: ["workflow"] }],
  ["GetWorkload ListWorkloads", { kinds: [...ROUTES, "workload"], everyMs: SELDOM }],
  ["GetToken ListTokens", { kinds: ["token"] }],
  ["GetBinding ListBindings", { kinds: ["binding"] }],
  ["GetLease ListLeases", { kinds: ["lease"] }],
  ["ListWaiters", { kinds: ["waiter"], everyMs: OFTEN }],
  ["GetTask", { kinds: ["task"], everyMs: OFTEN }],
  ["ListTasks", { kinds: ["task"], everyMs: SELDOM }],
  ["ListDecisions", { everyMs: OFTEN }],
  ["GetSchedule ListSchedules", { kinds: ["schedule", "delivery"], everyMs: OFTEN }],
  ["GetSubscription ListSubscriptions", { kinds: ["subscription", "connection", "delivery"], everyMs: OFTEN }],
  ["GetConnection ListConnections", { kinds: ["connection", "subscription"] }],
  ["GetEventType ListEventTypes DryRunSubscription", { kinds: ["event_type"] }],
  ["ListDeliveries", { kinds: ["delivery", "task"] }],
  // An approval runs out without a change.
  ["GetApproval ListApprovals", { kinds: ["approval"], everyMs: OFTEN }],
  // Slow, since the first is read on every page and the second for each row.
  ["PendingCounts", { kinds: ["approval", "connection"], everyMs: SELDOM }],
  ["DeliveryTrigger", { everyMs: SELDOM }],
];

const BY_METHOD = new Map(ROWS.flatMap(([methods, row]) => methods.split(" ").map((name) => [name, row] as const)));

/** A method without a row is asked again on a timer. */
export function freshnessOf(methods: readonly string[]): Required<Freshness> {
  const rows = methods.map((name): Freshness => BY_METHOD.get(name) ?? { everyMs: OFTEN });
  return {
    kinds: rows.flatMap(({ kinds = [] }) => kinds),
    everyMs: Math.min(...rows.map(({ everyMs = Infinity }) => everyMs)),
  };
}

const FOR_EVERYONE: readonly Kind[] = ["executor", "workflow", "workload", "lease", "task", "waiter"];

export function mayWatch({ isAdmin, isReader }: Session, kind: Kind): boolean {
  return kind === "token" ? isAdmin : isReader || FOR_EVERYONE.includes(kind);
}
