import type { Logger } from "pino";
import type { HeapUse } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows/tables.js";
import type { Limits } from "../core/limits.js";
import type { Store } from "../store/store.js";
import type { Clock } from "./clock.js";
import type { Observer } from "./command.js";
import type { Committer } from "./committer.js";
import type { DatabaseClock } from "./database-clock.js";
import type { Horizon } from "./horizon.js";
import type { Pace } from "./pace.js";
import type { Slicer } from "./slicer.js";

export type TurnKind = "optimistic" | "pipelined" | "locked" | "undone";

/** What the loops of one replica share. */
export interface Replica {
  /** The namespace is found to be deleted. It may be said more than once. */
  deleted(namespace: string): void;
  /** New at every start. */
  readonly id: string;
  readonly store: Store;
  readonly clock: Clock;
  readonly databaseClock: DatabaseClock;
  readonly committer: Committer;
  readonly pace: Pace;
  readonly slicer: Slicer;
  readonly horizon: Horizon;
  readonly limits: Limits;
  readonly heap?: HeapUse;
  readonly log: Logger;
  readonly observers: readonly Observer[];
  /**
   * Tells of committed changes. Undefined after a load, when anything may have changed. No call may be answered from the
   * new state until that is done, or it could then hear of an older one.
   */
  changed(namespace: string, changes: readonly Change[] | undefined): Promise<void> | undefined;
  turned(namespace: string, commands: number, seconds: number, kind: TurnKind): void;
}
