import { matchesAny } from "../capability/match.js";
import type { Agent } from "../fleet/agent.js";
import { perShape } from "../fleet/per-shape.js";
import { callerOf } from "../fleet/rows.js";
import type { EjectedRow } from "../fleet/scorecards.js";
import { signatureOf } from "../fleet/signature.js";
import { bestPattern, type Inquiry, matchedPatterns, poolsFor } from "./inquiry.js";

export const GATE_OF = {
  NOT_DECLARED: "DECLARED",
  NOT_AUTHORIZED: "AUTHORIZED",
  IN_DELEGATION_CHAIN: "AUTHORIZED",
  MISSING_CREDENTIALS: "COMPATIBLE",
  TAKES_NO_TASKS: "COMPATIBLE",
  EXCLUDED: "COMPATIBLE",
  DISABLED: "AVAILABLE",
  DRAINING: "AVAILABLE",
  OFFLINE: "AVAILABLE",
  STREAM_CLOSED: "AVAILABLE",
  CAPABILITY_DOWN: "AVAILABLE",
  EJECTED: "AVAILABLE",
  AT_CAPACITY: "HAS_FREE_SLOT",
} as const;

export type ObstacleKind = keyof typeof GATE_OF;
export type GateName = (typeof GATE_OF)[ObstacleKind];

export interface Obstacle {
  readonly kind: ObstacleKind;
  readonly capability?: string;
  /** Whose authority is lacking. */
  readonly principal?: string;
  /** The DENY rule that matched. */
  readonly rule?: string;
  /** The group whose delegation scope leaves the capability out. */
  readonly scopeOf?: string;
  readonly ejected?: EjectedRow;
}

type Gate = (agent: Agent, inquiry: Inquiry) => Obstacle[];

export const declared: Gate = (agent, { needs }) =>
  needs
    .filter((need) => !bestPattern(agent, need))
    .map(({ requirement }) => ({ kind: "NOT_DECLARED", capability: requirement }));

/** Where the rules or a delegation scope forbid the work through a group. */
export function missingAuthority(group: string, { fleet, route, principals }: Inquiry): Obstacle[] {
  const obstacles: Obstacle[] = [];
  for (const capability of route.requirements) {
    for (const principal of principals) {
      const rule = fleet.policy.decidingRule(principal, capability, group);
      if (rule?.effect !== "ALLOW") obstacles.push({ kind: "NOT_AUTHORIZED", capability, principal, rule: rule?.name });
    }
    for (const hop of route.chain ?? [])
      if (hop.scope && !matchesAny(hop.scope, capability))
        obstacles.push({ kind: "NOT_AUTHORIZED", capability, scopeOf: hop.group });
  }
  return obstacles;
}

export const authorized: Gate = ({ group }, inquiry) => {
  const obstacles = missingAuthority(group, inquiry);
  if (inquiry.route.chain?.some((hop) => hop.group === group)) obstacles.push({ kind: "IN_DELEGATION_CHAIN" });
  return obstacles;
};

export function hasCredentials({ row: { credentials } }: Agent, { fleet, route }: Inquiry): boolean {
  if (route.executor === undefined || credentials.length === 0) return true;
  // An executor that was deleted under waiting work offers nothing.
  const executor = fleet.executors.get(route.executor);
  return (
    executor !== undefined && (!executor.remote || credentials.some((name) => executor.credentials.includes(name)))
  );
}

const compatible: Gate = (agent, inquiry) => {
  const obstacles: Obstacle[] = [];
  if (!hasCredentials(agent, inquiry)) obstacles.push({ kind: "MISSING_CREDENTIALS" });
  if (inquiry.route.forTask && !agent.row.acceptsTasks) obstacles.push({ kind: "TAKES_NO_TASKS" });
  if (inquiry.route.excluded?.some((name) => agent.goesBy(name))) obstacles.push({ kind: "EXCLUDED" });
  return obstacles;
};

const inService: Gate = (agent, { route }) => {
  const obstacles: Obstacle[] = [];
  if (agent.disabled) obstacles.push({ kind: "DISABLED" });
  if (agent.draining) obstacles.push({ kind: "DRAINING" });
  if (!agent.online) obstacles.push({ kind: "OFFLINE" });
  else if (route.forTask && agent.row.streamClosed) obstacles.push({ kind: "STREAM_CLOSED" });
  for (const capability of route.requirements)
    if (matchesAny(agent.row.downCapabilities, capability)) obstacles.push({ kind: "CAPABILITY_DOWN", capability });
  return obstacles;
};

/**
 * Whether the agent could take the work, load and ejections aside. One that still sends heartbeats is about to open
 * its stream again, and meanwhile a broken peer must not empty the queue.
 */
export function couldTake(agent: Agent, inquiry: Inquiry): boolean {
  const isBrief = ({ kind }: Obstacle): boolean => kind === "STREAM_CLOSED" && agent.row.source === "CODE";
  return [declared, authorized, compatible, inService].every((gate) => gate(agent, inquiry).every(isBrief));
}

/** The agent's ejections that bear on the work. */
export function ejectionsFrom(agent: Agent, inquiry: Inquiry): EjectedRow[] {
  const { scorecards } = inquiry.fleet;
  if (!scorecards.hasEjection(agent.name)) return [];
  return scorecards.ejectionsFrom(agent.name, matchedPatterns(agent, inquiry), callerOf(inquiry.route));
}

const healthyTakers = perShape<boolean>(5_000);

function hasHealthyTaker(inquiry: Inquiry): boolean {
  return healthyTakers(inquiry.fleet).get(signatureOf(inquiry.route), () => {
    for (const pool of poolsFor(inquiry))
      for (const agent of pool.agents)
        if (ejectionsFrom(agent, inquiry).length === 0 && couldTake(agent, inquiry)) return true;
    return false;
  });
}

/** An ejection holds only while a healthy agent could take the work, so it never makes work unroutable. */
const notEjected: Gate = (agent, inquiry) => {
  const mayBeTrial = inquiry.route.avoided === undefined;
  const ejected = ejectionsFrom(agent, inquiry).find(({ ejection }) => !(mayBeTrial && ejection.trialOpen));
  return ejected && hasHealthyTaker(inquiry) ? [{ kind: "EJECTED", ejected }] : [];
};

const available: Gate = (agent, inquiry) => {
  const obstacles = inService(agent, inquiry);
  obstacles.push(...notEjected(agent, inquiry));
  return obstacles;
};

const hasFreeSlot: Gate = (agent) => (agent.hasFreeSlot ? [] : [{ kind: "AT_CAPACITY" }]);

export const GATES: readonly (readonly [GateName, Gate])[] = [
  ["DECLARED", declared],
  ["AUTHORIZED", authorized],
  ["COMPATIBLE", compatible],
  ["AVAILABLE", available],
  ["HAS_FREE_SLOT", hasFreeSlot],
];

export function obstaclesOf(agent: Agent, inquiry: Inquiry): Obstacle[] {
  return GATES.flatMap(([, gate]) => gate(agent, inquiry));
}

export function passes(agent: Agent, inquiry: Inquiry): boolean {
  if (inquiry.route.pin !== undefined && !agent.goesBy(inquiry.route.pin)) return false;
  return GATES.every(([, gate]) => gate(agent, inquiry).length === 0);
}

/** Whether the obstacle can go away without an operator. */
export function isPassing({ kind }: Obstacle): boolean {
  return kind === "AT_CAPACITY" || (GATE_OF[kind] === "AVAILABLE" && kind !== "DISABLED");
}
