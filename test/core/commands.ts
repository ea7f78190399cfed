import fc from "fast-check";
import { release, renew } from "../../src/core/commands/hold-lease.js";
import { deleteAgent, readmit, setAgentState, transferAgent } from "../../src/core/commands/operate-agent.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { deregister, heartbeat, pruneInstances, register } from "../../src/core/commands/registration.js";
import { abandonCall, requestLease } from "../../src/core/commands/request-lease.js";
import { closeStream, openStream } from "../../src/core/commands/streams.js";
import { cancelTask, completeTask, dispatch } from "../../src/core/commands/tasks.js";
import { setEjection } from "../../src/core/ejection/lifecycle.js";
import type { Draft } from "../../src/core/fleet/draft.js";
import type { Costs } from "../../src/core/fleet/rows/policy.js";
import type { Rows, Table } from "../../src/core/fleet/rows/tables.js";
import { Rejection } from "../../src/core/rejection.js";
import { atOnce } from "../../src/core/slices.js";
import {
  AGENTS,
  costs,
  declarations,
  executors,
  generalists,
  groupOf,
  labels,
  names,
  PATTERNS,
  plainRoutes,
  preferences,
  quotas,
  REQUIREMENTS,
  routes,
  rules,
} from "./arbitraries.js";
import type { Command } from "./world.js";

/** A weighted source of commands, which print as their name and arguments when a history fails. */
export function command<T>(
  weight: number,
  name: string,
  values: fc.Arbitrary<T>,
  run: (draft: Draft, value: T) => unknown,
) {
  const arbitrary = values.map(
    (value): Command =>
      Object.assign((draft: Draft) => run(draft, value), { toString: () => `${name} ${fc.stringify(value)}` }),
  );
  return { weight, arbitrary };
}

/** Runs `act` on one of the rows that exist at the time. */
export function withOne<T extends Table>(draft: Draft, table: T, pick: number, act: (row: Rows[T]) => unknown): void {
  const rows = [...draft.fleet.rows(table)];
  const row = rows[pick % rows.length];
  if (row) act(row);
}

function withCodeAgent(draft: Draft, pick: number, act: (agent: Parameters<typeof deregister>[1]) => unknown): void {
  const registered = [...draft.fleet.agents.byName.values()].filter(({ row }) => row.registrationId);
  const agent = registered[pick % registered.length];
  if (agent) act(agent);
}

// So few agents that they are often full.
export const fewAgents = fc
  .tuple(declarations, fc.constantFrom(...AGENTS.slice(0, 8)))
  .map(([agent, name]) => ({ ...agent, name, group: groupOf(name) }));

const health = fc.record({
  downCapabilities: fc.uniqueArray(fc.constantFrom(...PATTERNS), { maxLength: 1 }),
  selfDraining: fc.constantFrom(false, false, false, true),
  stuckHandlers: fc.constantFrom(0, 0, 0, 0, 1),
});

export const asks = fc.record({
  route: routes,
  terms: fc.record({
    owner: fc.constant("owner"),
    labels,
    share: fc.constantFrom(undefined, 3),
    priority: fc.constantFrom(undefined, 1),
    scope: fc.option(fc.uniqueArray(fc.constantFrom(...PATTERNS), { maxLength: 3 }), { nil: undefined, freq: 2 }),
  }),
  ttl: fc.constantFrom(1_000, 5_000, 60_000),
  maxWait: fc.constantFrom(0, 3_000, 60_000, 60_000),
  waitForAgent: fc.boolean(),
  requestKey: fc.nat(60).map((n) => `request-${n}`),
  callId: fc.constantFrom("call-1", "call-2"),
});

export const parentOf = (leaseId: string, detach = false) => ({
  leaseId,
  statedPrincipal: undefined,
  detach,
});

const pick = fc.nat(1_000);
const switches = fc.record({
  name: names,
  disabled: fc.constantFrom(false, false, true),
  draining: fc.constantFrom(false, false, true),
});

export const LEASE_COMMANDS = [
  command(14, "lease", asks, requestLease),
  command(3, "delegate", fc.tuple(asks, pick), (draft, [ask, at]) =>
    withOne(draft, "lease", at, ({ id }) => requestLease(draft, { ...ask, parent: parentOf(id) })),
  ),
  command(2, "retry", fc.tuple(asks, pick), (draft, [ask, at]) =>
    withOne(
      draft,
      "waiter",
      at,
      ({ id, route, calls }) => calls.length && requestLease(draft, { ...ask, route, requestKey: id }),
    ),
  ),
  command(6, "release", fc.tuple(pick, fc.constantFrom(undefined, "SUCCEEDED", "FAILED")), (draft, [at, result]) =>
    withOne(draft, "lease", at, (lease) => release(draft, lease, result)),
  ),
  command(4, "fail again and again", fc.tuple(asks, pick), (draft, [ask, at]) =>
    withOne(draft, "agent", at, ({ name: pin }) => {
      for (const need of REQUIREMENTS) {
        const route = { requirements: [need], principal: ask.route.principal, pin };
        for (let times = 0; times < 4; times++) {
          const answer = requestLease(draft, { ...ask, route, maxWait: 0, requestKey: null });
          if (answer.outcome === "GRANTED") release(draft, answer.lease, "FAILED");
        }
      }
    }),
  ),
  command(2, "renew", pick, (draft, at) => withOne(draft, "lease", at, (lease) => renew(draft, lease))),
  command(2, "abandon", asks, (draft, { callId, requestKey }) => abandonCall(draft, callId, requestKey)),
];

const taskAsks = fc
  .tuple(asks, fc.integer({ min: 1, max: 3 }), fc.constantFrom(undefined, 2_000), fc.constantFrom(0, 0, 0, 2_000))
  .map(([ask, maxAttempts, timeout, delay]) => ({
    delay,
    ...ask,
    route: { ...ask.route, forTask: true as const },
    terms: { ...ask.terms, timeout },
    requestKey: `task-${ask.requestKey}`,
    maxAttempts,
  }));

const failures = fc.constantFrom(
  null,
  { error: "broke" },
  { error: "429", retryAfter: 5_000 },
  { error: "no", final: true },
);

/** The highest fencing token that each stream has sent. A history fills it in between turns. */
export const sentBy = new Map<string, number>();

export const TASK_COMMANDS = [
  command(8, "dispatch", taskAsks, (draft, ask) => dispatch(draft, { ...ask, startTime: draft.now + ask.delay })),
  command(4, "dispatch to anyone", fc.tuple(taskAsks, fc.constantFrom(...REQUIREMENTS)), (draft, [ask, need]) =>
    dispatch(draft, { ...ask, route: { requirements: [need], principal: ask.route.principal, forTask: true } }),
  ),
  command(3, "delegate a task", fc.tuple(taskAsks, pick, fc.boolean()), (draft, [ask, at, detach]) =>
    withOne(draft, "lease", at, ({ id }) => dispatch(draft, { ...ask, parent: parentOf(id, detach) })),
  ),
  command(5, "complete", fc.tuple(pick, failures), (draft, [at, failure]) =>
    withOne(draft, "lease", at, (lease) => completeTask(draft, lease, failure)),
  ),
  command(5, "open a stream", pick, (draft, at) =>
    withOne(draft, "agent", at, ({ name }) => openStream(draft, name, draft.next().id)),
  ),
  command(2, "dispatch as a stream closes", fc.tuple(taskAsks, pick), (draft, [ask, at]) =>
    withOne(draft, "streams", at, ({ agent: pin, open }) => {
      for (const need of REQUIREMENTS)
        dispatch(draft, {
          ...ask,
          requestKey: null,
          route: { requirements: [need], principal: "user:c", pin, forTask: true },
        });
      for (const { id } of open) atOnce(closeStream(draft, pin, id, sentBy.get(id) ?? 0));
    }),
  ),
  command(3, "close a stream", pick, (draft, at) =>
    withOne(
      draft,
      "streams",
      at,
      ({ agent, open: [first] }) => first && atOnce(closeStream(draft, agent, first.id, sentBy.get(first.id) ?? 0)),
    ),
  ),
  command(1, "cancel", pick, (draft, at) => withOne(draft, "task", at, (task) => cancelTask(draft, task, "owner"))),
];

export const FLEET_COMMANDS = [
  command(3, "put", fewAgents, (draft, agent) => putAgent(draft, agent, "agent")),
  command(2, "register", fc.tuple(fewAgents, health), (draft, [agent, state]) =>
    atOnce(register(draft, agent, state, 4_000)),
  ),
  command(2, "heartbeat", fc.tuple(pick, health), (draft, [at, state]) =>
    withCodeAgent(draft, at, (agent) => heartbeat(draft, agent, state)),
  ),
  command(1, "deregister", pick, (draft, at) => withCodeAgent(draft, at, (agent) => atOnce(deregister(draft, agent)))),
  command(2, "switch", switches, (draft, state) => setAgentState(draft, state.name, state, "agent_name")),
  command(1, "delete", fc.tuple(names, fc.boolean()), (draft, [name, force]) =>
    atOnce(deleteAgent(draft, name, force)),
  ),
  command(1, "transfer", fc.tuple(names, fc.boolean()), (draft, [name, code]) =>
    atOnce(transferAgent(draft, name, code ? "CODE" : "OPERATOR")),
  ),
  command(1, "readmit", names, readmit),
  command(1, "ejection", fc.constantFrom(true, true, true, false), setEjection),
  command(1, "prune", fc.constant(null), (draft) => atOnce(pruneInstances(draft, draft.now, 10))),
  command(1, "rule", rules, (draft, rule) => draft.put("rule", rule)),
  command(1, "delete rule", pick, (draft, at) =>
    withOne(draft, "rule", at, ({ name }) => name !== "allow-all" && draft.remove("rule", name)),
  ),
  command(1, "executor", executors, (draft, executor) => draft.put("executor", executor)),
  command(1, "delete, then fail", names, (draft, name) => {
    atOnce(deleteAgent(draft, name, true));
    throw new Rejection("INVALID_FIELD", "a later entry is bad");
  }),
];

export const fewGeneralists = fc
  .tuple(generalists, fewAgents)
  .map(([agent, { name, group }]) => ({ ...agent, name, group }));

const plainAsks = fc.tuple(asks, plainRoutes).map(([ask, route]) => ({ ...ask, route }));

/** What was said to be used under each lease that this turn has ended. */
export const usedUnder = new Map<string, Costs | undefined>();

export const FLOW_COMMANDS = [
  command(70, "lease", plainAsks, requestLease),
  command(15, "dispatch", plainAsks, (draft, ask) =>
    dispatch(draft, { ...ask, route: { ...ask.route, forTask: true }, requestKey: null, maxAttempts: 2 }),
  ),
  command(8, "delegate", fc.tuple(plainAsks, pick), (draft, [ask, at]) =>
    withOne(draft, "lease", at, ({ id }) => requestLease(draft, { ...ask, parent: parentOf(id) })),
  ),
  command(25, "end", fc.tuple(pick, costs, failures), (draft, [at, used, failure]) =>
    withOne(draft, "lease", at, (lease) => {
      if (lease.terms.taskId === undefined) release(draft, lease, undefined, used);
      else completeTask(draft, lease, failure, used);
      usedUnder.set(lease.id, used);
    }),
  ),
  command(4, "leave", pick, (draft, at) =>
    withOne(draft, "waiter", at, ({ id, calls }) => calls[0] && abandonCall(draft, calls[0].id, id)),
  ),
  command(3, "put", fewGeneralists, (draft, agent) => putAgent(draft, agent, "agent")),
  command(3, "quota", quotas, (draft, quota) => draft.put("quota", quota)),
  command(2, "limit", fc.tuple(pick, fc.integer({ min: 1, max: 7 })), (draft, [at, limit]) =>
    withOne(draft, "quota", at, (quota) => draft.put("quota", { ...quota, limit })),
  ),
  command(1, "delete quota", quotas, (draft, { name }) => draft.remove("quota", name)),
  command(2, "preference", preferences, (draft, preference) => draft.put("preference", preference)),
  command(1, "delete preference", preferences, (draft, { name }) => draft.remove("preference", name)),
  command(4, "change a quota and lease, then fail", fc.tuple(quotas, plainAsks), (draft, [quota, ask]) => {
    draft.put("quota", quota);
    requestLease(draft, ask);
    throw new Rejection("INVALID_FIELD", "a later entry is bad");
  }),
];
