import type { Agent } from "./agent.js";
import type { Fleet } from "./fleet.js";

function ejectionsOf({ scorecards }: Fleet, { name }: Agent): string {
  if (!scorecards.hasEjection(name)) return "";
  const each = scorecards.ejectionsOf(name).map((row) => [row.patterns, row.caller, row.ejection.trialOpen]);
  return JSON.stringify(each);
}

/**
 * All that any gate or preference reads of an agent, but its patterns, its load and own allowances, and whether a request names it or its group. One agent
 * of a kind stands for the rest, so a gate that reads more must have it added here.
 */
export function kindOf(fleet: Fleet, agent: Agent): string {
  const { row, group, disabled, draining, online } = agent;
  const states = [disabled, draining, online, row.streamClosed, row.acceptsTasks, row.source === "CODE"];
  const hasLists = row.credentials.length + row.downCapabilities.length > 0;
  const lists = hasLists && `${row.credentials.join("\t")}\n${row.downCapabilities.join("\t")}`;
  // A request that names a smaller group has its members looked at one by one.
  const groupClass = fleet.agents.isLarge(group)
    ? `=${group}`
    : `${fleet.policy.classOf(group)}/${fleet.quotas.classOf(group)}`;
  return `${states.reduce((bits, isSo) => 2 * bits + Number(isSo), 0)}\n${groupClass}\n${fleet.preferences.classOf(row)}\n${lists}\n${ejectionsOf(fleet, agent)}`;
}
