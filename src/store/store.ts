// All that the engine asks of a database. `turns/sql-store.ts` gives it for PostgreSQL, and the simulator from memory.
import type { EntityManager } from "@mikro-orm/postgresql";
import type { HeartbeatPage, Outage } from "../core/commands/due.js";
import type { Write } from "../core/fleet/change-log.js";
import type { Fleet } from "../core/fleet/fleet.js";
import type { LeaseRow, TaskRow } from "../core/fleet/rows/work.js";
import type { Rejection } from "../core/rejection.js";
import type { Sliced } from "../core/slices.js";
import type { HistoryTable } from "./entities/history.js";
import type { LogEntryRow } from "./entities/namespaces.js";
import type { TransactionOptions } from "./transaction.js";
import type { Notice } from "./watch-log/notice.js";

/** One state of a namespace. After a failover a revision can have two histories, which the turn id tells apart. */
export interface Version {
  readonly revision: number;
  readonly turnId: string;
}

/** Where a namespace stands. Infinity stands for never. */
export interface Head extends Version {
  /** The last number handed out as a fencing token, an arrival or an id. */
  readonly sequence: number;
  /** The time of its last turn. No later turn is earlier. */
  readonly turnTime: number;
  readonly dueTime: number;
  readonly heartbeatDueTime: number;
}

/** Ended leases and tasks, by their id or their request key. */
export type HistoryKeys = Readonly<
  Record<"leaseIds" | "leaseRequests" | "taskIds" | "taskRequests", readonly string[]>
>;

export interface ReadRequest {
  readonly namespace: string;
  /** The log is read from after this revision. */
  readonly revision: number;
  readonly wanted?: HistoryKeys;
  /** Takes the namespace's lock first, for a turn that writes about this many rows. */
  readonly lockFor?: number;
}

/** A namespace as one snapshot shows it. */
export interface Reading {
  /** Where the counter of the last deleted namespace of this name ended, if there was one. */
  readonly deletedThrough?: number | undefined;
  readonly head: Head;
  readonly clock: number;
  /** One page of the log, which may end before the head. An entry that is too large for a page is never read. */
  readonly entries: readonly Omit<LogEntryRow, "createTime">[];
  readonly liveReplicas: readonly string[];
  /** Since its last turn, if it has anything pending. */
  readonly outage: Outage | null;
  readonly endedLeases: readonly LeaseRow[];
  readonly endedTasks: readonly TaskRow[];
  /** Under the lock, if one may have run out or get grace. `nextTime` is when the first runs out that has not yet. */
  readonly heartbeats: (HeartbeatPage & { readonly nextTime: number | null }) | null;
}

export interface HistoryWrite {
  readonly table: HistoryTable;
  readonly kind: Write["kind"] | "upsert";
  readonly rows: object[];
}

/** One turn, and what must still be so for it to be stored. */
export interface Commit {
  readonly namespace: string;
  readonly before: Head;
  readonly after: Head;
  /** Keys that it took to be in no ended lease or task. */
  readonly missed: HistoryKeys;
  /** The times between which it may be stored, and only if there was no outage. A turn under the lock has none. */
  readonly window: { readonly notBefore: number; readonly notAfter: number } | undefined;
  readonly writes: readonly Write[];
  readonly history: readonly HistoryWrite[];
  /** What it tells watchers. With these or with writes, it moves the revision. */
  readonly notices: readonly Notice[];
  /** About how many rows it writes. */
  readonly weight: number;
}

/** Whether it takes the database long enough, some tens of milliseconds, that no other commit should wait for it. */
export function isLarge({ weight }: Commit): boolean {
  return weight >= 1_000;
}

/** Stored; or not, for another writer, for the clock or an outage, or for a missed key that history has. */
export type Verdict = "held" | "conflict" | "time" | "history";

export interface Verdicts {
  /** One for each commit. */
  readonly verdicts: readonly Verdict[];
  readonly clock: number;
}

export type InSlices = <Result>(work: Sliced<Result>) => Promise<Result>;

/** A way to the database: any connection of the pool, or one transaction. */
export interface Channel {
  /** Undefined if there is no such namespace. */
  read(request: ReadRequest): Promise<Reading | undefined>;
  /** Each commit is of another namespace. With `inSlices`, encoding them may pause. */
  commit(commits: readonly Commit[], inSlices?: InSlices): Promise<Verdicts>;
}

/** A transaction of the ORM that has a namespace's configuration. What its channel commits holds only if it does. */
export interface OpenTransaction {
  readonly em: EntityManager;
  readonly channel: Channel;
  readonly created: boolean;
  readonly sequence: number;
  readonly clock: number;
}

/** How long the last writer of a namespace has to run what is due, before other replicas do. */
export const LATE_MS = 250;

/** How many heartbeats one reading holds at most. */
export const HEARTBEAT_PAGE = 1_000;
/** A replica that has not beaten for this long may have stalled with renewals unread. */
export const OVERDUE_BEAT_MS = 1_000;

/** The turn id of a namespace that is deleted, while its rows are removed. No turn follows from it. */
export const DELETED_TURN = "deleted";

export interface Sighting {
  readonly namespace: string;
  readonly turnId: string;
  /** What was due in it has been waiting for a while. */
  readonly late: boolean;
}

export interface Beat {
  readonly clock: number;
  readonly liveReplicas: readonly string[];
  /** Since when another replica may have renewals waiting. Null while they all keep up. */
  readonly horizon: number | null;
  /** The followed namespaces, those that were written lately, and some that are late. */
  readonly sightings: readonly Sighting[];
}

/** A lock was not given in time, or the database chose between two transactions. Nothing was stored. */
export class Blocked extends Error {}

/** The database refused a row, so one command is likely to be at fault. Nothing was stored. */
export class RowRefused extends Error {
  constructor(
    /** Whether a value cannot be stored, a constraint was broken, or a trigger that an operator added said no. */
    readonly by: "value" | "constraint" | "trigger",
    cause: Error,
  ) {
    super(cause.message, { cause });
  }
}

export interface Store extends Channel {
  /** It runs on this thread, and has one connection. */
  readonly embedded: boolean;
  /** Set while its disk is full. */
  readonly refusal: Rejection | undefined;
  /** Reads the live rows from one snapshot, without the lock. Undefined if there is no such namespace. */
  load(namespace: string, inSlices: InSlices): Promise<(Version & { readonly fleet: Fleet }) | undefined>;
  /** Lends a channel whose first read takes a lock, which its commit or a failure gives back. */
  withLock<Result>(namespace: string, work: (channel: Channel) => Promise<Result>): Promise<Result>;
  transact<Result>(
    namespace: string,
    options: TransactionOptions,
    work: (transaction: OpenTransaction) => Promise<Result>,
  ): Promise<Result>;
  /** Ends the sessions of replicas that froze while they held a lock. */
  endFrozenHolders(): Promise<void>;
  /** Says that a replica lives and for how many milliseconds it is behind, and looks around. Undefined if not even that fits on the disk. */
  beat(replica: string, followed: readonly string[], backlog: number | null): Promise<Beat | undefined>;
  poll(namespaces: readonly string[]): Promise<readonly Sighting[]>;
  /** Says that a namespace could not be written for so long, up to now. */
  recordOutage(namespace: string, millis: number): Promise<void>;
  signOff(replica: string): Promise<void>;
}
