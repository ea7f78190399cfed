import { forget } from "../ejection/lifecycle.js";
import type { Agent } from "../fleet/agent.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import { type AgentRow, type GroupSwitchRow, SWITCHES, type Switch, type Switched } from "../fleet/rows/agents.js";
import { Rejection } from "../rejection.js";
import { agentNotFound } from "../routing/route.js";
import type { Sliced } from "../slices.js";
import { countOf, quote } from "../words.js";
import { endLease, loseAssignments } from "./end-lease.js";
import { existingAgent, WELL } from "./put-agent.js";
import { putIfRoom } from "./room.js";

export interface Switches {
  readonly disabled?: boolean | undefined;
  readonly draining?: boolean | undefined;
}

const OFF: Switched = { disabled: false, draining: false, setByFile: null };

/** The operator's switches as they are set on exactly this name, a group before an agent. */
export function switchesOn({ agents }: Fleet, name: string): Switched {
  return (agents.isGroup(name) ? agents.switches.get(name) : agents.byName.get(name)?.row) ?? OFF;
}

/** Every group's and agent's switches, on or off. */
export function* allSwitches({ agents }: Fleet): Iterable<GroupSwitchRow> {
  yield* agents.switches.values();
  for (const { row } of agents.byName.values()) yield row;
}

export function isSetByHand(row: Switched, which: Switch): boolean {
  return row[which] && !row.setByFile?.includes(which);
}

/**
 * Sets switches on an agent, or else on a group, which need not exist. A file never takes over a switch that is on
 * already, while setting one by hand always does.
 */
export function putSwitches(draft: Draft, name: string, asked: Switches, by: "hand" | "file"): void {
  const { agents } = draft.fleet;
  const before = switchesOn(draft.fleet, name);
  const { disabled = before.disabled, draining = before.draining } = asked;
  const filed = SWITCHES.filter((which) =>
    asked[which] === undefined
      ? before.setByFile?.includes(which)
      : asked[which] && by === "file" && !isSetByHand(before, which),
  );
  const switched = { disabled, draining, setByFile: filed.length > 0 ? filed : null };
  const agent = agents.isGroup(name) ? undefined : agents.byName.get(name);
  if (agent) draft.put("agent", { ...agent.row, ...switched });
  else if (!disabled && !draining) draft.remove("groupSwitch", name);
  // A full namespace must not stop an operator in an emergency, but any number of groups can be named that do not exist.
  else if (agents.isGroup(name)) draft.put("groupSwitch", { name, ...switched });
  else putIfRoom(draft, "groupSwitch", { name, ...switched });
}

/** Sets the operator's switches on a group or one agent, and returns the agents that they cover. */
export function setAgentState(
  draft: Draft,
  name: string,
  asked: Switches & { readonly allowMissing?: boolean },
  field: string,
): Agent[] {
  const { agents } = draft.fleet;
  const covered = agents.named(name);
  if (!covered && !agents.isGroup(name) && !asked.allowMissing) throw agentNotFound(name, field);
  putSwitches(draft, name, asked, "hand");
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
