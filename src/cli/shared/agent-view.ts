import type { AgentState } from "../../gen/caproute/v1/admin_pb.js";
import { type Agent, AgentSourceSchema, type Ejection } from "../../gen/caproute/v1/agent_pb.js";
import { enumWord } from "./enums.js";
import {
  abridged,
  counted,
  earliestTimeText,
  printFields,
  printLines,
  printList,
  printSection,
  timeText,
} from "./output.js";

export function stateOf(agent: Agent): string {
  const states = [
    agent.disabled && "disabled",
    agent.draining && "draining",
    !agent.online && "offline",
    agent.ejections.length > 0 && "ejected",
    agent.downCapabilities.length > 0 && `${agent.downCapabilities.length} down`,
    agent.online && agent.streamClosed && "stream closed",
    agent.stuckHandlerCount > 0 && counted(agent.stuckHandlerCount, "stuck handler"),
  ];
  return states.filter(Boolean).join(", ") || "online";
}

function slotsOf(agent: Agent): string {
  return `${agent.activeLeases}/${agent.capacity ?? 1}`;
}

function ejectionText({ capabilities, caller, startTime, trialTime }: Ejection): string {
  const work = capabilities.join(", ") + (caller && ` for ${caller}`);
  return `from ${work} since ${timeText(startTime)}, next trial at ${earliestTimeText(trialTime)}`;
}

export function ejectionRows(ejection: Ejection): string[][] {
  return [
    [ejection.agent, ejectionText(ejection)],
    ["", ejection.evidence],
  ];
}

export function printAgents(agents: readonly Agent[]): void {
  const rows = agents.map((agent) => [
    agent.name,
    agent.group,
    stateOf(agent),
    slotsOf(agent),
    enumWord(AgentSourceSchema, agent.source),
    abridged(agent.capabilities),
  ]);
  printList(["AGENT", "GROUP", "STATE", "IN USE", "SOURCE", "CAPABILITIES"], rows, "No agents.");
  const sections = {
    "Ejected:": agents.flatMap(({ ejections }) => ejections.flatMap(ejectionRows)),
    "Down:": agents.flatMap(({ name, downCapabilities: down }) => (down.length > 0 ? [[name, abridged(down)]] : [])),
  };
  for (const [heading, details] of Object.entries(sections)) {
    if (details.length === 0) continue;
    printLines("");
    printSection(heading, details);
  }
}

export function printAgent(agent: Agent): void {
  printFields({
    Agent: agent.name,
    Group: agent.group,
    Description: agent.description,
    Version: agent.version,
    Endpoint: agent.endpoint,
    Binding: agent.endpointBinding,
    Tenant: agent.endpointTenant,
    Source: enumWord(AgentSourceSchema, agent.source),
    State: stateOf(agent),
    "Offline since": timeText(agent.offlineTime),
    "In use": slotsOf(agent),
    "Accepts tasks": agent.acceptsTasks ? "yes" : "no",
    Credentials: agent.credentials,
    Capabilities: agent.capabilities,
    Described: abridged(agent.capabilityDetails.map(({ capability }) => capability)),
    Down: agent.downCapabilities,
    Ejected: agent.ejections.flatMap((ejection) => [ejectionText(ejection), `  ${ejection.evidence}`]),
    Etag: agent.etag,
  });
}

/** The switches that outlast their groups' last instances, and so show on no agent. */
export function vacantGroups(fleet: { agents: readonly Agent[]; agentStates: readonly AgentState[] }): AgentState[] {
  const names = new Set(fleet.agents.flatMap(({ name, group }) => [name, group]));
  return fleet.agentStates.filter(({ agentName }) => !names.has(agentName));
}
