import fc from "fast-check";
import { release, renew } from "../../src/core/commands/hold-lease.js";
import { deleteAgent, setAgentState, transferAgent } from "../../src/core/commands/operate-agent.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { deregister, heartbeat, pruneInstances, register } from "../../src/core/commands/registration.js";
import { abandonCall, requestLease } from "../../src/core/commands/request-lease.js";
import { cancelTask, completeTask, dispatch } from "../../src/core/commands/tasks.js";
import type { Draft } from "../../src/core/fleet/draft.js";
import type { Rows, Table } from "../../src/core/fleet/rows.js";
import { Rejection } from "../../src/core/rejection.js";
import { AGENTS, declarations, executors, groupOf, names, PATTERNS, routes, rules } from "./arbitraries.js";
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
  command(6, "release", pick, (draft, at) => withOne(draft, "lease", at, (lease) => release(draft, lease))),
  command(2, "renew", pick, (draft, at) => withOne(draft, "lease", at, (lease) => renew(draft, lease))),
  command(2, "abandon", asks, (draft, { callId, requestKey }) => abandonCall(draft, callId, requestKey)),
];

const taskAsks = fc
  .tuple(asks, fc.integer({ min: 1, max: 3 }), fc.constantFrom(undefined, 2_000))
  .map(([ask, maxAttempts, timeout]) => ({
    ...ask,
    route: { ...ask.route, forTask: true as const },
    terms: { ...ask.terms, timeout },
    requestKey: `task-${ask.requestKey}`,
    maxAttempts,
  }));

export const TASK_COMMANDS = [
  command(8, "dispatch", taskAsks, dispatch),
  command(3, "delegate a task", fc.tuple(taskAsks, pick, fc.boolean()), (draft, [ask, at, detach]) =>
    withOne(draft, "lease", at, ({ id }) => dispatch(draft, { ...ask, parent: parentOf(id, detach) })),
  ),
  command(3, "complete", fc.tuple(pick, fc.constantFrom(null, null, "broke")), (draft, [at, error]) =>
    withOne(draft, "lease", at, (lease) => completeTask(draft, lease, error && { error })),
  ),
  command(1, "cancel", pick, (draft, at) => withOne(draft, "task", at, (task) => cancelTask(draft, task, "owner"))),
];

export const FLEET_COMMANDS = [
  command(3, "put", fewAgents, (draft, agent) => putAgent(draft, agent, "agent")),
  command(2, "register", fc.tuple(fewAgents, health), (draft, [agent, state]) => register(draft, agent, state, 4_000)),
  command(2, "heartbeat", fc.tuple(pick, health), (draft, [at, state]) =>
    withCodeAgent(draft, at, (agent) => heartbeat(draft, agent, state)),
  ),
  command(1, "deregister", pick, (draft, at) => withCodeAgent(draft, at, (agent) => deregister(draft, agent))),
  command(2, "switch", switches, (draft, state) => setAgentState(draft, state.name, state, "agent_name")),
  command(1, "delete", fc.tuple(names, fc.boolean()), (draft, [name, force]) => deleteAgent(draft, name, force)),
  command(1, "transfer", fc.tuple(names, fc.boolean()), (draft, [name, code]) =>
    transferAgent(draft, name, code ? "CODE" : "OPERATOR"),
  ),
  command(1, "prune", fc.constant(null), (draft) => pruneInstances(draft, draft.now, 10)),
  command(1, "rule", rules, (draft, rule) => draft.put("rule", rule)),
  command(1, "delete rule", pick, (draft, at) =>
    withOne(draft, "rule", at, ({ name }) => name !== "allow-all" && draft.remove("rule", name)),
  ),
  command(1, "executor", executors, (draft, executor) => draft.put("executor", executor)),
  command(1, "delete, then fail", names, (draft, name) => {
    deleteAgent(draft, name, true);
    throw new Rejection("INVALID_FIELD", "a later entry is bad");
  }),
];
