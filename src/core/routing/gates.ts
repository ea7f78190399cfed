import type { Agent } from "../fleet/agent.js";
import { allowanceId } from "../fleet/allowances.js";
import { type Check, type Finding, type Gate, NONE, type ObstacleWords } from "./check.js";
import { ejectionCheck } from "./ejected.js";
import { AUTHORIZED } from "./gate-authorized.js";
import { IN_SERVICE } from "./gate-available.js";
import { COMPATIBLE } from "./gate-compatible.js";
import { DECLARED } from "./gate-declared.js";
import { HAS_FREE_SLOT } from "./gate-free-slot.js";
import { COST_OVER_LIMIT, OVER_QUOTA } from "./gate-quota.js";
import { tierCheck } from "./gate-tier.js";
import type { Inquiry } from "./inquiry.js";

/** The gates, in order. Their names and their checks' names are those of the contract's `Gate` and `ObstacleKind`. */
const GATES = {
  DECLARED,
  AUTHORIZED,
  COMPATIBLE: { ...COMPATIBLE, COST_OVER_LIMIT },
  AVAILABLE: { ...IN_SERVICE, EJECTED: ejectionCheck(couldTake) },
  HAS_FREE_SLOT: { ...HAS_FREE_SLOT, TIER_NOT_REACHED: tierCheck(isAtMostBusy), OVER_QUOTA },
} satisfies Record<string, Gate>;

export type GateName = keyof typeof GATES;
export type ObstacleKind = { [Name in GateName]: keyof (typeof GATES)[Name] }[GateName];

export interface Obstacle extends Finding {
  readonly kind: ObstacleKind;
}

interface GateCheck extends Check {
  readonly kind: ObstacleKind;
  readonly gate: GateName;
}

export const GATE_NAMES = Object.keys(GATES) as GateName[];

export const CHECKS: readonly GateCheck[] = GATE_NAMES.flatMap((gate) =>
  Object.entries<Check>(GATES[gate]).map(([kind, check]) => ({ ...check, kind: kind as ObstacleKind, gate })),
);

const CHECK_OF = Object.fromEntries(CHECKS.map((check) => [check.kind, check])) as Record<ObstacleKind, GateCheck>;

export function obstaclesOf(agent: Agent, inquiry: Inquiry): Obstacle[] {
  const obstacles: Obstacle[] = [];
  for (const { kind, find } of CHECKS) for (const finding of find(agent, inquiry)) obstacles.push({ kind, ...finding });
  return obstacles;
}

/** For a grant's reason, and so that the queue knows which allowances to wait on. */
function noteShortfalls(findings: readonly Finding[], inquiry: Inquiry): void {
  for (const { shortfall } of findings) {
    if (!shortfall) continue;
    inquiry.shortfalls ??= new Map();
    inquiry.shortfalls.set(allowanceId(shortfall), shortfall);
  }
}

export function passes(agent: Agent, inquiry: Inquiry): boolean {
  if (inquiry.route.pin !== undefined && !agent.goesBy(inquiry.route.pin)) return false;
  for (const { find } of CHECKS) {
    const findings = find(agent, inquiry);
    if (findings.length === 0) continue;
    noteShortfalls(findings, inquiry);
    return false;
  }
  return true;
}

/** Whether it lacks nothing, or only what an agent that is alike may have: a free slot, or room in an allowance of its own. */
export function lacksAtMostSlot(agent: Agent, inquiry: Inquiry): boolean {
  for (const { kind, find } of CHECKS) {
    const findings = kind === "AT_CAPACITY" ? NONE : find(agent, inquiry);
    if (findings.every(({ shortfall }) => shortfall?.isOwn)) continue;
    noteShortfalls(findings, inquiry);
    return false;
  }
  return true;
}

/** Whether only the last gate, if any, keeps it from the work. */
export function isAtMostBusy(agent: Agent, inquiry: Inquiry): boolean {
  return CHECKS.every(({ gate, find }) => gate === "HAS_FREE_SLOT" || find(agent, inquiry).length === 0);
}

/**
 * Whether the agent could take the work, being busy and ejections aside. One that still sends heartbeats is about to open
 * its stream again, and meanwhile a broken peer must not empty the queue.
 */
export function couldTake(agent: Agent, inquiry: Inquiry): boolean {
  const isSetAside = ({ kind, gate }: GateCheck): boolean =>
    gate === "HAS_FREE_SLOT" || kind === "EJECTED" || (kind === "STREAM_CLOSED" && agent.row.source === "CODE");
  return CHECKS.every((check) => isSetAside(check) || check.find(agent, inquiry).length === 0);
}

/** Whether the work would only have to wait its turn. */
export function isBusy(obstacle: Obstacle): boolean {
  return gateOf(obstacle) === "HAS_FREE_SLOT";
}

/** Its name in the contract. */
export function shownKind({ kind }: Obstacle): Exclude<ObstacleKind, "COST_OVER_LIMIT"> {
  return CHECK_OF[kind].shownAs ?? (kind as Exclude<ObstacleKind, "COST_OVER_LIMIT">);
}

export function gateOf({ kind }: Obstacle): GateName {
  return CHECK_OF[kind].gate;
}

/** Whether the obstacle can go away without an operator. */
export function isTemporary({ kind }: Obstacle): boolean {
  return CHECK_OF[kind].temporary;
}

export function describeObstacle(obstacle: Obstacle, agent: Agent, inquiry: Inquiry): ObstacleWords {
  return CHECK_OF[obstacle.kind].explain(obstacle, agent, inquiry);
}
