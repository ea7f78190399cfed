import type { Option } from "commander";
import { DEFAULT_LIMITS, LEAST_LIMITS, type Limits } from "../core/limits.js";
import { snakeCase } from "../core/words.js";
import { setting, wholeNumber } from "./shared/settings.js";

const MEANINGS: Record<keyof Limits, string> = {
  messageBytes: "size of one request",
  objectsPerMessage: "nested objects in one request",
  requestsInFlight: "calls that this replica works on",
  bytesInFlight: "size of all the requests that this replica holds",
  batchSize: "requests in one batch",
  entriesPerFleetFile: "entries in one fleet file or import",
  patternsPerAgent: "patterns of one agent, or in one list of a rule",
  detailBytesPerAgent: "bytes of the descriptions and schemas of one agent",
  wildcardsPerNamespace: "different patterns in one namespace that go on after a *",
  policiesPerNamespace: "quotas in one namespace, and preferences",
  slotsPerAgent: "capacity of one agent",
  waitersPerNamespace: "calls and tasks in one namespace's queue",
  namespaceBytes: "memory of one namespace's agents, rules, leases and queue",
  waitingCalls: "waits and streams that this replica holds open",
  payloadBytes: "size of a task's input, and of its output",
  eventsPerAttempt: "events that one attempt of a task may emit",
  eventBytesPerAttempt: "size of all the events of one attempt",
  jsonDepth: "nesting of a task's input or output",
  delegationDepth: "delegations in one chain",
  delegationDescendants: "live leases and waiters under one root lease",
  bindingsPerNamespace: "bindings in one namespace",
  schedulesPerNamespace: "schedules in one namespace",
  webhookBytes: "size of one event",
  subscriptionsPerNamespace: "subscriptions in one namespace",
  connectionRequestsPerAgent: "connections that one group has asked for and not got",
  pendingApprovals: "undecided approvals of one token",
  approvalSeconds: "how long an approval waits for a person",
  historyHours: "how long ended leases, tasks and the record are kept",
  offlineInstanceSeconds: "how long an offline instance is kept",
  metricGroups: "groups that get their own series, and as many quotas and capabilities",
  metricNamespaces: "namespaces that get their own series",
};

const NAMES = Object.keys(MEANINGS) as (keyof Limits)[];

export function limitSettings(): Option[] {
  const least: Partial<Limits> = LEAST_LIMITS;
  return NAMES.map((name) =>
    setting(
      `--${snakeCase(name).replaceAll("_", "-")} <n>`,
      MEANINGS[name] + (least[name] ? `; at least ${least[name]}` : ""),
    )
      .argParser(wholeNumber(least[name] ?? 1, 2 ** 31 - 1))
      .default(DEFAULT_LIMITS[name])
      .helpGroup("Limits, each a whole number from 1; give every replica the same:"),
  );
}

export function limitsIn(flags: Limits): Limits {
  return Object.fromEntries(NAMES.map((name) => [name, flags[name]])) as Limits;
}
