import { type Budget, stepThrough } from "../budget.js";
import { forget } from "../ejection/lifecycle.js";
import type { Agent } from "../fleet/agent.js";
import { changedProperties } from "../fleet/change-log.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import { textsBytes } from "../fleet/footprint.js";
import { Rejection } from "../rejection.js";
import { Shortlist } from "../shortlist.js";
import type { Sliced } from "../slices.js";
import { compareText, quote } from "../words.js";
import { assignmentsOf, type EndReason, loseAssignment, loseAssignments } from "./end-lease.js";
import { deleteAgent } from "./operate-agent.js";
import { type Declaration, declaredRow, existingAgent, type Health, putDeclared, WELL } from "./put-agent.js";
import { putIfRoom } from "./room.js";

function beat(draft: Draft, agent: string, ttl: number): number {
  const expireTime = draft.now + ttl;
  draft.heartbeats.push([agent, { agent, expireTime, graced: false }]);
  return expireTime;
}

export function* register(
  draft: Draft,
  declaration: Declaration,
  health: Health,
  heartbeatTtl: number,
  processId: string | null = null,
): Sliced<Agent> {
  const row = declaredRow(draft.fleet, declaration, "CODE", "agent");
  if (row.processId && processId && row.processId !== processId)
    yield* loseAssignments(draft, row.name, { code: "AGENT_RESTARTED", text: `${row.name} restarted` });
  // A process must not outdate itself with a call that timed out and commits after its retry.
  const registrationId = (processId !== null && processId === row.processId && row.registrationId) || draft.next().id;
  if (processId === null || processId !== row.processId)
    forget(draft, draft.fleet.scorecards.of(row.name), "it registered from a new process");
  beat(draft, row.name, heartbeatTtl);
  return putDeclared(draft, { ...row, ...health, registrationId, processId, heartbeatTtl, offlineTime: null });
}

export function registeredAgent(fleet: Fleet, name: string, registrationId: string): Agent {
  const agent = existingAgent(fleet, name);
  if (agent.row.registrationId === registrationId) return agent;
  const outdated = `registration_id is outdated for ${quote(name)}`;
  if (agent.row.source === "OPERATOR")
    throw new Rejection("REGISTRATION_OUTDATED", `${outdated}: an operator keeps that agent`);
  if (agent.row.registrationId === null)
    throw new Rejection("NOT_REGISTERED", `${outdated}: that agent is not registered; register again`);
  throw new Rejection(
    "REGISTRATION_OUTDATED",
    `${outdated}: that name has registered again since; stop this instance, or give each instance its own name`,
  );
}

/** Returns when the agent is next due. Only a change in its health or liveness reaches the change log. */
export function heartbeat(draft: Draft, { row, online }: Agent, health: Health): number {
  if (!online || changedProperties(row, health).length > 0) {
    const reported = { ...row, ...health, offlineTime: null };
    // However full the namespace, an agent can say that all which it declared is down.
    if (textsBytes(health.downCapabilities) > textsBytes(row.capabilities)) putIfRoom(draft, "agent", reported);
    else draft.put("agent", reported);
  }
  return beat(draft, row.name, row.heartbeatTtl ?? 0);
}

/** Returns why its assignments are lost. */
function markOffline(draft: Draft, { name, online, row }: Agent): EndReason {
  if (online) draft.put("agent", { ...row, offlineTime: draft.now });
  return { code: "AGENT_OFFLINE", text: `${name} went offline` };
}

/** Returns false if the budget ran out. The heartbeat goes last, so the agent is then found overdue again. */
export function* missHeartbeat(draft: Draft, name: string, budget: Budget): Sliced<boolean> {
  const agent = draft.fleet.agents.byName.get(name);
  if (agent) {
    const reason = markOffline(draft, agent);
    const [first, ...others] = assignmentsOf(draft.fleet, name);
    if (first) loseAssignment(draft, first, reason);
    if (!(yield* stepThrough(budget, others, (lease) => loseAssignment(draft, lease, reason)))) return false;
  }
  draft.heartbeats.push([name, null]);
  return true;
}

export function* deregister(draft: Draft, agent: Agent): Sliced<void> {
  draft.heartbeats.push([agent.name, null]);
  yield* loseAssignments(draft, agent.name, markOffline(draft, agent));
  draft.put("agent", { ...agent.row, registrationId: null, ...WELL });
  forget(draft, draft.fleet.scorecards.of(agent.name), "it deregistered");
}

/** Removes up to `most` instances that went offline before `cutoff`, oldest first. A group keeps its last. */
export function* pruneInstances(draft: Draft, cutoff: number, most: number): Sliced<number> {
  const { agents } = draft.fleet;
  const since = (agent: Agent): number => agent.row.offlineTime ?? draft.now;
  // An operator's switch on an instance would go with it, and the instance could come back enabled.
  const isIdle = ({ activeLeases, row }: Agent): boolean => activeLeases === 0 && !row.disabled && !row.draining;
  const isLast = ({ group }: Agent): boolean => agents.byGroup.get(group)?.size === 1;
  const stale = new Shortlist<Agent>(most, (a, b) => since(a) - since(b) || compareText(a.name, b.name));
  for (const agent of agents.offline) if (since(agent) < cutoff && isIdle(agent) && !isLast(agent)) stale.add(agent);
  let pruned = 0;
  for (const agent of stale.items) {
    if (isLast(agent)) continue;
    yield* deleteAgent(draft, agent.name, false);
    pruned++;
  }
  return pruned;
}
