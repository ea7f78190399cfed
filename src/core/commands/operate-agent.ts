import { forget } from "../ejection/lifecycle.js";
import type { Agent } from "../fleet/agent.js";
import type { Draft } from "../fleet/draft.js";
import type { AgentRow } from "../fleet/rows.js";
import { Rejection } from "../rejection.js";
import { agentNotFound } from "../routing/route.js";
import type { Sliced } from "../slices.js";
import { countOf, quote } from "../words.js";
import { endLease, loseAssignments } from "./end-lease.js";
import { existingAgent, WELL } from "./put-agent.js";

export interface Switches {
  readonly disabled?: boolean | undefined;
  readonly draining?: boolean | undefined;
}

/** The operator's switches as they are set on exactly this name, a group before an agent. */
export function switchesOn({ fleet: { agents } }: Draft, name: string): { disabled: boolean; draining: boolean } {
  const row = agents.isGroup(name) ? agents.switches.get(name) : agents.byName.get(name)?.row;
  return { disabled: row?.disabled ?? false, draining: row?.draining ?? false };
}

/** Sets the operator's switches on a group or one agent, and returns the agents that they cover. */
export function setAgentState(draft: Draft, name: string, asked: Switches, field: string): Agent[] {
  const { agents } = draft.fleet;
  const covered = agents.named(name);
  if (!covered && !agents.isGroup(name)) throw agentNotFound(name, field);
  const before = switchesOn(draft, name);
  const { disabled = before.disabled, draining = before.draining } = asked;
  if (!agents.isGroup(name)) draft.put("agent", { ...existingAgent(draft.fleet, name).row, disabled, draining });
  else if (disabled || draining) draft.put("groupSwitch", { name, disabled, draining });
  else draft.remove("groupSwitch", name);
  return [...(covered?.agents ?? [])];
}

/** Forgets the failures of a group or one agent, and returns how many ejections that ends. */
export function readmit(draft: Draft, name: string): number {
  const { agents, scorecards } = draft.fleet;
  const covered = agents.named(name);
  if (!covered) throw agentNotFound(name, "agent_name");
  const cards = [...covered.agents].flatMap((agent) => scorecards.of(agent.name));
  return forget(draft, cards, "an operator readmitted it");
}

/** Removes an agent, and returns how many of its leases were revoked. */
export function* deleteAgent(draft: Draft, name: string, force: boolean): Sliced<number> {
  const { fleet } = draft;
  const { leaseIds } = existingAgent(fleet, name);
  if (leaseIds.length > 0 && !force)
    throw new Rejection(
      "AGENT_HAS_LEASES",
      `agent ${quote(name)} has ${countOf(leaseIds.length, "live lease")}; drain it first, or set force to revoke them`,
    );
  for (const id of leaseIds) {
    const lease = fleet.leases.get(id);
    if (lease)
      endLease(draft, lease, {
        state: "REVOKED",
        reason: { code: "AGENT_DELETED", text: `agent ${name} was deleted` },
      });
    yield;
  }
  for (const { id } of fleet.scorecards.of(name)) draft.remove("scorecard", id);
  draft.remove("streams", name);
  draft.remove("lastLease", name);
  draft.remove("agent", name);
  draft.heartbeats.push([name, null]);
  return leaseIds.length;
}

/** Hands an agent's capabilities over to the other source. */
export function* transferAgent(draft: Draft, name: string, source: AgentRow["source"]): Sliced<Agent> {
  const agent = existingAgent(draft.fleet, name);
  if (agent.row.source === source) return agent;
  draft.put("agent", {
    ...agent.row,
    source,
    registrationId: null,
    processId: null,
    heartbeatTtl: null,
    offlineTime: source === "CODE" ? draft.now : null,
    ...WELL,
  });
  draft.heartbeats.push([name, null]);
  if (!agent.online)
    yield* loseAssignments(draft, name, {
      code: "AGENT_TRANSFERRED",
      text: `${name} was handed over to its code, and is offline`,
    });
  return agent;
}
