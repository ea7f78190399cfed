import type { EntitySchema } from "@mikro-orm/core";
import type { Draft, Refused } from "../core/fleet/draft.js";
import type { Fleet } from "../core/fleet/fleet.js";
import type { Change } from "../core/fleet/rows.js";

/** Stored rows that a command needs. They are read under the lock, in the round trip that takes it. */
export interface Lookup {
  readonly entity: EntitySchema;
  /** A text property with an index, and the values to find. Without it, all the rows of the namespace are read. */
  readonly by?: { readonly property: string; readonly values: readonly string[] };
  /** It seldom finds a row, so a turn may presume that it will not, and be taken again if it does. */
  readonly rare?: true;
}

/** Rows that are not held in memory, written in the turn's commit. */
export interface Carried {
  readonly entity: EntitySchema;
  /** An update sets the properties that its row has; it and a delete find the row by its key. */
  readonly kind: "insert" | "upsert" | "update" | "delete";
  readonly row: object;
}

/** What a command works with. */
export interface Turn {
  readonly namespace: string;
  readonly draft: Draft;
  /** Whether this turn made the namespace. */
  readonly created: boolean;
  /** What the lookups of this turn found, as it stood before the turn. */
  found<Row extends object>(entity: EntitySchema<Row>): readonly Omit<Row, "namespace">[];
  carry(carried: Carried): void;
  /** Runs once the turn has committed. For observers: a command that is undone does not take it back. */
  afterCommit(callback: () => void): void;
}

/** What one command did, or what was due. */
export interface Step {
  /** Unset for what time brought about. */
  readonly actor: string | undefined;
  readonly changes: readonly Change[];
  readonly refusals: readonly Refused[];
  readonly carried: readonly Carried[];
}

/** Sees each step of this replica's turns that is kept, before the commit, and may carry rows in it. */
export type Observer = (turn: Turn, step: Step) => void;

export interface Command<Result> {
  /** Runs against memory, perhaps more than once. If it throws, all that it did is undone and nothing else is. */
  run(turn: Turn): Result;
  /** Whom the record names for the agents, switches, rules and executors that it changes. */
  readonly actor?: string;
  lookups?(fleet: Fleet): readonly Lookup[];
  /** A command that nobody waits for any more by the time of its turn is dropped. */
  cancelled?(): boolean;
  /** About how many rows it writes, which caps the size of a turn. Unset means 1. */
  readonly weight?: number;
  /** Gives it a turn of its own, so that its lookups see every earlier command's rows. */
  readonly alone?: boolean;
  /** So large that its turn may outlast the usual time limits. */
  readonly bulky?: boolean;
  /** Makes the namespace if it is new, unless the command fails. It runs alone. */
  readonly creates?: boolean;
  /** Undoes the command after it has run, keeping only its result. */
  readonly dryRun?: boolean;
}

/** A command or a read, with the caller that waits for it. */
export interface Pending<Work> {
  readonly work: Work;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}
