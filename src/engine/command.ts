import type { Draft } from "../core/fleet/draft.js";
import type { Refused } from "../core/fleet/refused.js";
import type { Change } from "../core/fleet/rows/tables.js";
import type { Sliced } from "../core/slices.js";
import type { HistoryWriter } from "../store/entities/history.js";
import type { Notice } from "../store/watch-log/notice.js";
import type { Caller } from "./rotation.js";

/** What a command works with. */
export interface Turn {
  readonly namespace: string;
  readonly draft: Draft;
  readonly history: HistoryWriter;
  /** Tells watchers of a change that is no row of the fleet, unless the command is undone. */
  notify(notice: Notice): void;
  /** Runs once the turn has committed, unless the command is undone. */
  afterCommit(callback: () => void): void;
  /** The same, but it also runs if a commit that seemed to fail is found in the log, when memory has moved on. */
  onceStored(callback: () => void): void;
  /** Returns what undoes all that is done from now on. */
  savepoint(): () => void;
}

export interface Command<Result> {
  /**
   * Runs against memory, perhaps more than once. If it throws, all that it did is undone and nothing else is. If it is
   * sliced, other namespaces run in its pauses, and it still commits once.
   */
  run(turn: Turn): Result | Sliced<Result>;
  /** Whom the record names for what it changes. */
  readonly actor?: string;
  /** Callers take turns, so that none waits behind all of another's commands. Unset means the actor. */
  readonly caller?: Caller;
  /**
   * It keeps or ends something that runs out, and asks for no slot. It goes first, also while due work is left, and
   * nothing runs out after its arrival until it has run.
   */
  readonly urgent?: boolean;
  /** A command that nobody waits for any more by the time of its turn is dropped. */
  cancelled?(): boolean;
  /** About how many rows it writes, which caps the size of a turn. Unset means 1. */
  readonly weight?: number;
  /** Undoes the command after it has run, and rolls its transaction back. Only its result is kept. */
  readonly dryRun?: boolean;
}

/** What one command did, or what was due. */
export interface Step {
  /** Unset for what time brought about. */
  readonly actor: string | undefined;
  readonly changes: readonly Change[];
  readonly refusals: readonly Refused[];
}

/** Sees each step of this replica's turns that is kept, before the commit, and may add history to it. */
export type Observer = (turn: Turn, step: Step) => void | Sliced<void>;
