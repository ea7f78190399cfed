// The rules of routing, written as plainly as possible and sharing nothing with the product. The property tests hold
// the indexes, heaps and caches to these.
import type { Fleet } from "../../src/core/fleet/fleet.js";
import type { AgentRow } from "../../src/core/fleet/rows/agents.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import { anyMatches, matching, specificity } from "./patterns.js";
import { type Asking, costOf, lacksRoom, quotasOn } from "./reference-quotas.js";
import { drawOf, homeOf, preferenceFor, tierOf } from "./reference-ranking.js";

export { matches, matching, specificity } from "./patterns.js";

export function isAllowed(fleet: Fleet, principal: string, requirement: string, group: string): boolean {
  const effects = [...fleet.rows("rule")]
    .filter((rule) => anyMatches(rule.principals, principal) && anyMatches(rule.groups, group))
    .filter((rule) => anyMatches(rule.capabilities, requirement))
    .map((rule) => rule.effect);
  return effects.includes("ALLOW") && !effects.includes("DENY");
}

export function usedSlots(fleet: Fleet, agent: AgentRow): number {
  return [...fleet.rows("lease")].filter((lease) => lease.agent === agent.name).length;
}

const goesBy = (agent: AgentRow, name: string) => agent.name === name || agent.group === name;

const bestPatterns = (agent: AgentRow, route: Route) =>
  route.requirements.map((need) => matching(agent.capabilities, need)[0] ?? "");

function ejections(fleet: Fleet, agent: AgentRow, route: Route) {
  return [...fleet.rows("scorecard")]
    .filter((card) => card.agent === agent.name && [null, route.caller ?? route.principal].includes(card.caller))
    .filter((card) => card.patterns.every((pattern) => bestPatterns(agent, route).includes(pattern)))
    .flatMap((card) => card.ejection ?? []);
}

/** The kinds of an agent's obstacles before the last gate. */
export function hindrances(fleet: Fleet, agent: AgentRow, route: Route): string[] {
  const isHealthy = (other: AgentRow) =>
    ownObstacles(fleet, other, route).every((kind) => kind === "STREAM_CLOSED" && other.source === "CODE") &&
    ejections(fleet, other, route).length === 0;
  const ejected =
    ejections(fleet, agent, route).some(({ trialOpen }) => !trialOpen || route.avoided) &&
    considered(fleet, route).some(isHealthy);
  return [...ownObstacles(fleet, agent, route), ...(ejected ? ["EJECTED"] : [])];
}

function isTierHeld(fleet: Fleet, agent: AgentRow, route: Route, { waited }: Asking): boolean {
  const preference = preferenceFor(fleet, route);
  if (!preference || waited === undefined || route.preferred?.some((name) => goesBy(agent, name))) return false;
  const isOnlyBusy = (other: AgentRow) =>
    !route.avoided?.includes(other.name) && hindrances(fleet, other, route).length === 0;
  const above = preference.tiers
    .slice(0, tierOf(preference, agent))
    .filter((_, at) => considered(fleet, route).some((other) => tierOf(preference, other) === at && isOnlyBusy(other)));
  return waited < above.reduce((sum, { spillAfter }) => sum + spillAfter, 0);
}

const BUSY = ["AT_CAPACITY", "TIER_NOT_REACHED", "OVER_QUOTA"];

/** The kinds of an agent's obstacles, in gate order. */
export function obstacles(fleet: Fleet, agent: AgentRow, route: Route, asking: Asking = {}): string[] {
  const busy = [
    usedSlots(fleet, agent) + agent.stuckHandlers >= agent.capacity,
    isTierHeld(fleet, agent, route, asking),
    quotasOn(fleet, route, agent.group).some((quota) => lacksRoom(fleet, quota, agent, route, asking)),
  ];
  return [...hindrances(fleet, agent, route), ...BUSY.filter((_, at) => busy[at])];
}

function ownObstacles(fleet: Fleet, agent: AgentRow, route: Route): string[] {
  const { requirements, chain = [] } = route;
  const principals = [route.principal, ...chain.map((hop) => `agent:${hop.group}`)];
  const authorized = (need: string) =>
    principals.every((principal) => isAllowed(fleet, principal, need, agent.group)) &&
    chain.every((hop) => !hop.scope || anyMatches(hop.scope, need));
  const executor = route.executor === undefined ? undefined : fleet.get("executor", route.executor);
  const hasCredential =
    executor && (!executor.remote || agent.credentials.some((c) => executor.credentials.includes(c)));
  const groupSwitch = fleet.get("groupSwitch", agent.group);
  return Object.entries({
    NOT_DECLARED: !requirements.every((need) => anyMatches(agent.capabilities, need)),
    NOT_AUTHORIZED: !requirements.every(authorized),
    IN_DELEGATION_CHAIN: chain.some((hop) => hop.group === agent.group),
    MISSING_CREDENTIALS: route.executor !== undefined && agent.credentials.length > 0 && !hasCredential,
    TAKES_NO_TASKS: route.forTask && !agent.acceptsTasks,
    EXCLUDED: route.excluded?.some((name) => goesBy(agent, name)),
    COST_OVER_LIMIT: quotasOn(fleet, route, agent.group).some((quota) => costOf(quota, route) > quota.limit),
    DISABLED: agent.disabled || groupSwitch?.disabled,
    DRAINING: agent.draining || agent.selfDraining || groupSwitch?.draining,
    OFFLINE: agent.offlineTime !== null,
    STREAM_CLOSED: route.forTask && agent.streamClosed && agent.offlineTime === null,
    CAPABILITY_DOWN: requirements.some((need) => anyMatches(agent.downCapabilities, need)),
  }).flatMap(([kind, present]) => (present ? [kind] : []));
}

export function considered(fleet: Fleet, route: Route): AgentRow[] {
  return [...fleet.rows("agent")].filter((agent) => route.pin === undefined || goesBy(agent, route.pin));
}

export interface Verdict {
  outcome: string;
  retryable: boolean;
  agent?: string;
  matched?: string[];
}

/** `lastLeases` holds each agent's latest fencing token. */
export function verdict(
  fleet: Fleet,
  route: Route,
  lastLeases: ReadonlyMap<string, number>,
  asking: Asking = {},
): Verdict {
  const agents = considered(fleet, route).map((agent) => ({ agent, found: obstacles(fleet, agent, route, asking) }));
  const preference = preferenceFor(fleet, route);
  const best = (agent: AgentRow) => bestPatterns(agent, route);
  const rank = (agent: AgentRow) => [
    Number(route.avoided?.includes(agent.name) === true),
    [...(route.preferred ?? []), agent.name].findIndex((name) => goesBy(agent, name)),
    preference ? tierOf(preference, agent) : 0,
    preference ? drawOf(fleet, preference, agent, route) : 0,
    -best(agent).reduce((sum, pattern) => sum + specificity(pattern), 0),
    homeOf(agent, route),
    usedSlots(fleet, agent) / agent.capacity,
    agent.capabilities.length,
    lastLeases.get(agent.name) ?? 0,
  ];
  const [winner] = agents
    .filter(({ found }) => found.length === 0)
    .map(({ agent }) => ({ agent, key: rank(agent) }))
    .sort((a, b) => a.key.map((n, at) => n - (b.key[at] ?? 0)).find(Boolean) ?? (a.agent.name < b.agent.name ? -1 : 1));
  if (winner) return { outcome: "GRANTED", retryable: false, agent: winner.agent.name, matched: best(winner.agent) };
  const passing = ["DRAINING", "OFFLINE", "STREAM_CLOSED", "CAPABILITY_DOWN", "EJECTED", ...BUSY];
  return {
    outcome: agents.some(({ found }) => found.every((kind) => BUSY.includes(kind))) ? "BUSY" : "UNROUTABLE",
    retryable: agents.some(({ found }) => found.every((kind) => passing.includes(kind))),
  };
}
