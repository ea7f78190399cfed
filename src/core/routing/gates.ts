import type { Agent } from "../fleet/agent.js";
import type { Check, Finding, Gate, ObstacleWords } from "./check.js";
import { ejectionCheck } from "./ejected.js";
import { AUTHORIZED } from "./gate-authorized.js";
import { IN_SERVICE } from "./gate-available.js";
import { COMPATIBLE } from "./gate-compatible.js";
import { DECLARED } from "./gate-declared.js";
import { HAS_FREE_SLOT } from "./gate-free-slot.js";
import type { Inquiry } from "./inquiry.js";

/** The gates, in order. Their names and their checks' names are those of the contract's `Gate` and `ObstacleKind`. */
const GATES = {
  DECLARED,
  AUTHORIZED,
  COMPATIBLE,
  AVAILABLE: { ...IN_SERVICE, EJECTED: ejectionCheck(couldTake) },
  HAS_FREE_SLOT,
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

export function passes(agent: Agent, inquiry: Inquiry): boolean {
  if (inquiry.route.pin !== undefined && !agent.goesBy(inquiry.route.pin)) return false;
  return CHECKS.every(({ find }) => find(agent, inquiry).length === 0);
}

export function lacksAtMostSlot(agent: Agent, inquiry: Inquiry): boolean {
  return CHECKS.every(({ kind, find }) => kind === "AT_CAPACITY" || find(agent, inquiry).length === 0);
}

/**
 * Whether the agent could take the work, load and ejections aside. One that still sends heartbeats is about to open
 * its stream again, and meanwhile a broken peer must not empty the queue.
 */
export function couldTake(agent: Agent, inquiry: Inquiry): boolean {
  const isSetAside = (kind: ObstacleKind): boolean =>
    kind === "AT_CAPACITY" || kind === "EJECTED" || (kind === "STREAM_CLOSED" && agent.row.source === "CODE");
  return CHECKS.every(({ kind, find }) => isSetAside(kind) || find(agent, inquiry).length === 0);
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
