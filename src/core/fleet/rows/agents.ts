// The rows of agents: what they declare, their switches, and their health.
import type { WaitingCall } from "./work.js";

/** What an agent says of one of its patterns. Empty text means none. */
export interface Detail {
  readonly capability: string;
  readonly description: string;
  /** JSON text, which is smaller than the objects and keeps the order of their keys. */
  readonly inputSchema: string;
  readonly originalName: string;
  /** Equal for details that differ only in the order of the schema's keys. */
  readonly digest: string;
}

export interface AgentRow extends Switched {
  readonly name: string;
  readonly group: string;
  readonly description: string;
  readonly version: string;
  readonly endpoint: string;
  readonly endpointBinding: string;
  readonly endpointTenant: string;
  /** Normalised and sorted. */
  readonly capabilities: readonly string[];
  /** Sorted by capability, and null if there are none. No decision reads them. */
  readonly details: readonly Detail[] | null;
  readonly capacity: number;
  readonly acceptsTasks: boolean;
  readonly credentials: readonly string[];
  readonly source: "OPERATOR" | "CODE";
  readonly registrationId: string | null;
  /** Tells a restart from a new registration by the same process. */
  readonly processId: string | null;
  readonly heartbeatTtl: number | null;
  /** Null while it is online. */
  readonly offlineTime: number | null;
  readonly downCapabilities: readonly string[];
  /** The agent's own word, kept apart from the operator's `draining` so that neither undoes the other. */
  readonly selfDraining: boolean;
  /** Slots that it says are taken by work whose lease has ended. */
  readonly stuckHandlers: number;
  /** It has had an assignment stream, and has none now. */
  readonly streamClosed: boolean;
}

export const SWITCHES = ["disabled", "draining"] as const;
export type Switch = (typeof SWITCHES)[number];

/** The operator's switches. */
export interface Switched extends Readonly<Record<Switch, boolean>> {
  /** Those that a fleet file turned on, and null if there are none. Any other was set by hand. No decision reads it. */
  readonly setByFile: readonly Switch[] | null;
}

/** The switches for a whole group. The row exists only while one is on. */
export interface GroupSwitchRow extends Switched {
  readonly name: string;
}

/**
 * An agent's latest lease, which the ranking needs after it has ended. A turn writes it only for an agent's first lease:
 * writing it at each cost batches a tenth of their rate. Later leases move it on by themselves, in memory and at a load.
 */
export interface LastLeaseRow {
  readonly agent: string;
  readonly fencingToken: number;
}

/** An agent's assignment streams. The row is made when it opens its first. */
export interface StreamsRow {
  readonly agent: string;
  readonly open: readonly WaitingCall[];
  /** It may have heard of assignments up to this fencing token. Of later ones, only an open stream can have told it. */
  readonly sentThrough: number;
}

export interface Ejection {
  readonly startTime: number;
  readonly evidence: string;
  /** Work up to this fencing token was given before it began, and cannot show that the agent has recovered. */
  readonly afterToken: number;
  /** It was ejected before, and has not cleared its name since. */
  readonly relapse?: boolean;
  /** How many trials have succeeded since its last pause. */
  readonly passed?: number;
  readonly trialTime: number;
  /** The trial time has come, and the next piece of work is let through. */
  readonly trialOpen: boolean;
  readonly trialLeaseId: string | null;
}

/** An agent's latest results at one kind of work. The row exists only while one of them is a failure. */
export interface ScorecardRow {
  readonly id: string;
  readonly agent: string;
  readonly group: string;
  /** The agent's patterns that the work matched, sorted. */
  readonly patterns: readonly string[];
  /** Whose work it counts. Null means everyone's. */
  readonly caller: string | null;
  /** Oldest first: the caller of each failure, and null for each success. */
  readonly results: readonly (string | null)[];
  readonly failureTime: number;
  /** When the work began whose failure is the first since its last success. */
  readonly streakTime: number;
  /** When the work was last found to fail everywhere, or 0. */
  readonly outageTime: number;
  /** How many pauses it has been given, each longer than the last. */
  readonly pauses: number;
  readonly ejection: Ejection | null;
  /** Why its last ejection ended. */
  readonly endReason: string | null;
}

/** When an online agent is next due. Kept out of memory and the log: it changes too often, and decides nothing alone. */
export interface HeartbeatRow {
  readonly agent: string;
  readonly expireTime: number;
  readonly graced: boolean;
}
