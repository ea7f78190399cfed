// The rows that a decision reads. They are plain and never changed in place, so that one value can serve memory, the
// change log and the database. Times are milliseconds since the epoch, and durations are milliseconds.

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

export interface RuleRow {
  readonly name: string;
  readonly effect: "ALLOW" | "DENY";
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
  readonly groups: readonly string[];
}

/** An empty list matches all. */
export interface QuotaRow {
  readonly name: string;
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
  readonly groups: readonly string[];
  readonly per: "PRINCIPAL" | "GROUP" | "AGENT" | "LABEL" | null;
  readonly label: string | null;
  readonly unit: string | null;
  readonly defaultCost: number | null;
  readonly limit: number;
  readonly window: number | null;
}

/** Amounts by unit. */
export type Costs = Readonly<Record<string, number>>;

/** Names one of a quota's allowances. */
export interface AllowanceKey {
  /** The quota's name and what it counts, so that a change to its limit or its lists keeps its use. */
  readonly meter: string;
  readonly key: string;
}

/** What one allowance admitted within a sixty-fourth of its window. It counts until a window after the last of that. */
export interface ChargeRow extends AllowanceKey {
  readonly id: string;
  readonly millionths: number;
  readonly createTime: number;
  /** Under the window that its quota had at its last grant. If that has changed, so has the time for which it counts. */
  readonly expireTime: number;
  readonly window: number;
  /** The token of its first lease, against whose share of memory it counts. */
  readonly tokenId: string | null;
}

/** A lease's estimate in a charge, for `used` to replace. */
export interface Estimate {
  readonly quota: string;
  readonly chargeId: string;
  readonly millionths: number;
}

/** Room that is kept for a waiter with a large cost, on its way to one agent. */
export interface Claim {
  readonly agent: string;
  readonly allowances: readonly (AllowanceKey & { readonly millionths: number })[];
}

/** An empty pattern matches all. */
export interface Target {
  readonly group: string;
  readonly version: string;
  readonly weight: number;
}

export interface Tier {
  readonly targets: readonly Target[];
  readonly spillAfter: number;
}

/** An empty list matches all. */
export interface PreferenceRow {
  readonly name: string;
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
  readonly tiers: readonly Tier[];
}

/** How much work a preference has split by weight, from which its next pick follows. */
export interface SplitRow {
  readonly preference: string;
  readonly count: number;
}

export interface ExecutorRow {
  readonly name: string;
  readonly remote: boolean;
  readonly credentials: readonly string[];
  readonly settingsUrl: string;
}

export interface SettingRow {
  readonly name: "default_agent" | "ejection";
  readonly value: string;
}

/** One delegating agent above a request. A copy, so that the limits hold after that lease is gone. */
export interface Hop {
  readonly leaseId: string;
  readonly taskId?: string;
  /** That task's owner, who may see and cancel what is below it. */
  readonly taskOwner?: string;
  readonly group: string;
  readonly scope?: readonly string[];
  /** The work below this hop was handed off, and outlives its success. */
  readonly detached?: true;
}

/** All that a decision depends on. Empty parts are left out, which keeps stored leases small. See `ROUTE_FIELDS`. */
export interface Route {
  readonly requirements: readonly string[];
  readonly principal: string;
  /** The asking token's own principal, where that is another. */
  readonly caller?: string;
  readonly pin?: string;
  readonly preferred?: readonly string[];
  readonly excluded?: readonly string[];
  /** The agents of a task's earlier attempts. They come last, and such work is nobody's trial. */
  readonly avoided?: readonly string[];
  readonly executor?: string;
  readonly chain?: readonly Hop[];
  readonly forTask?: true;
  /** Asked by a caller or an agent, to whom groups that no rule opens are only a count. */
  readonly restricted?: true;
  readonly costs?: Costs;
  readonly affinityKey?: string;
}

export function askedBy(caller: string, principal: string): { principal: string; caller: string | undefined } {
  return { principal, caller: caller === principal ? undefined : caller };
}

export function callerOf({ caller, principal }: Route): string {
  return caller ?? principal;
}

/** What a request asks of its lease, beyond the route. */
export interface Terms {
  readonly owner: string;
  readonly priority?: number;
  readonly scope?: readonly string[];
  readonly labels?: Readonly<Record<string, string>>;
  readonly taskId?: string;
  readonly workloadId?: string;
  readonly workflow?: string;
  /** The schedule that made its task. Unlike the `trigger` label, no caller can state it and no child inherits it. */
  readonly scheduleId?: string;
  /** The token that asked, unless that was the admin token. */
  readonly tokenId?: string;
  /** Its token's weight in the queue's rotation. Unset means 1. */
  readonly share?: number;
  /** Only on a lease. */
  readonly estimates?: readonly Estimate[];
  /** The token that it counts against, if that has a `max_leases`. */
  readonly quota?: { readonly tokenId: string; readonly maxLeases: number };
  /** Which of its task's attempts the lease is, from 1. */
  readonly attempt?: number;
  /** How long the lease can live, however it is renewed. */
  readonly timeout?: number;
  /** The W3C trace context in which it was asked for. */
  readonly traceparent?: string;
  /** It has spans of its own in that trace. The sampler is asked once, so that every replica agrees. */
  readonly traced?: true;
}

export type LeaseState = "ACTIVE" | "RELEASED" | "EXPIRED" | "REVOKED";

/** Why a lease ended. These are stored: add, never rename. */
export type EndCode =
  | "TASK_SUCCEEDED"
  | "TASK_FAILED"
  | "ATTEMPT_FAILED"
  | "TASK_CANCELLED"
  | "DECLINED"
  | "UNSENT"
  | "CALL_CANCELLED"
  | "REPLICA_DIED"
  | "NOT_RENEWED"
  | "TIMED_OUT"
  | "PARENT_ENDED"
  | "AUTHORITY_LOST"
  | "TOKEN_REVOKED"
  | "AGENT_OFFLINE"
  | "AGENT_RESTARTED"
  | "AGENT_TRANSFERRED"
  | "AGENT_DELETED";

export type Result = "SUCCEEDED" | "FAILED";

export interface LeaseRow {
  /** Sorts in the order of granting. */
  readonly id: string;
  readonly state: LeaseState;
  readonly agent: string;
  readonly group: string;
  readonly slot: number;
  readonly fencingToken: number;
  readonly route: Route;
  readonly terms: Terms;
  readonly matched: readonly string[];
  readonly reason: string;
  readonly endpoint: string;
  readonly ttl: number;
  readonly createTime: number;
  readonly expireTime: number;
  readonly endTime: number | null;
  /** Null while it is live, and after a plain Release. */
  readonly endCode: EndCode | null;
  /** The code in words, for people only. */
  readonly endReason: string | null;
  /** What its end says of the agent, if anything. */
  readonly result: Result | null;
  /** An outage has extended it since it was last renewed. */
  readonly graced: boolean;
  readonly requestKey: string | null;
  /** The one call that was told of it, whose cancellation releases it. Null once a retry has joined. */
  readonly callId: string | null;
  /** The replicas whose waiting calls it was granted to, until one collects it. If they all die, it is released. */
  readonly awaitedBy: readonly string[] | null;
}

/**
 * An agent's latest lease, which the ranking needs after it has ended. A turn writes it only for an agent's first lease:
 * writing it at each cost batches a tenth of their rate. Later leases move it on by themselves, in memory and at a load.
 */
export interface LastLeaseRow {
  readonly agent: string;
  readonly fencingToken: number;
}

export interface WaitingCall {
  readonly id: string;
  readonly replica: string;
}

export interface WaiterRow {
  /** The request key, which its lease inherits. */
  readonly id: string;
  readonly arrival: number;
  readonly route: Route;
  readonly terms: Terms;
  readonly ttl: number;
  readonly createTime: number;
  readonly expireTime: number;
  /** The open calls that wait on it. A task's waiter has none. */
  readonly calls: readonly WaitingCall[];
  /** Set while its task waits for this time, and not yet for a slot. */
  readonly startTime: number | null;
  /** Set once it was given up for a deadlock: the reason, which its calls have yet to collect. */
  readonly deadlock: string | null;
  readonly claim: Claim | null;
}

export type TaskState = "QUEUED" | "RUNNING" | "SUCCEEDED" | "FAILED" | "CANCELLED" | "UNROUTABLE";

export interface TaskAttempt {
  readonly leaseId: string;
  readonly agent: string;
  readonly startTime: number;
  readonly endTime?: number;
  readonly error?: string;
}

/** The pause after an error doubles from `initial` to `most`. */
export interface Backoff {
  readonly initial: number;
  readonly most: number;
}

/** A task's scheduling fields. Its input and output are stored apart. */
export interface TaskRow {
  /** Sorts in the order of dispatching. Also the id of its waiter. */
  readonly id: string;
  readonly state: TaskState;
  readonly arrival: number;
  /** The first task of its delegation tree. */
  readonly rootId: string;
  readonly requestKey: string | null;
  /** A hash of the request id alone, by which others than its caller can find it. */
  readonly requestHash: string | null;
  readonly route: Route;
  readonly terms: Terms;
  readonly ttl: number;
  readonly maxWait: number;
  readonly waitForAgent: boolean;
  readonly maxAttempts: number;
  /** Null means the default. */
  readonly backoff: Backoff | null;
  /** As its dispatch asked. */
  readonly startTime: number | null;
  /** From when its present attempt could start, and `maxWait` counts. Null means `createTime`. */
  readonly readyTime: number | null;
  /** The task that RetryTask made it from, and the latest that was made from it. */
  readonly retryOf: string | null;
  readonly retriedBy: string | null;
  readonly attempts: readonly TaskAttempt[];
  /** These seven are its latest decision. While it waits for its `readyTime`, there is none. */
  readonly outcome: "GRANTED" | "BUSY" | "UNROUTABLE" | "DELAYED";
  readonly retryable: boolean;
  readonly leaseId: string | null;
  readonly agent: string | null;
  readonly group: string | null;
  readonly matched: readonly string[];
  readonly reason: string;
  readonly error: string | null;
  readonly createTime: number;
  readonly endTime: number | null;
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

interface TableTraits {
  /**
   * Whose obstacles, load aside, a write can change: those of the agents or work that the row is about, or anyone's.
   * Kept refusals are dropped after either, and after "all" every waiter is tried again.
   */
  readonly affects: "none" | "own" | "all";
  /** Whether its changes are entries of the record. */
  readonly recorded: boolean;
}

function tableOf<Row>() {
  return <const Traits extends TableTraits & { readonly key: keyof Row }>(traits: Traits) =>
    traits as Traits & { readonly row?: Row };
}

/**
 * The tables held in memory, each before those that refer to it. For a new one, the compiler then asks for its place
 * in `Fleet`, its entity and, if it is recorded, its declaration as a resource.
 */
export const TABLE_TRAITS = {
  setting: tableOf<SettingRow>()({ key: "name", affects: "none", recorded: false }),
  rule: tableOf<RuleRow>()({ key: "name", affects: "all", recorded: true }),
  executor: tableOf<ExecutorRow>()({ key: "name", affects: "all", recorded: true }),
  quota: tableOf<QuotaRow>()({ key: "name", affects: "own", recorded: true }),
  preference: tableOf<PreferenceRow>()({ key: "name", affects: "own", recorded: true }),
  split: tableOf<SplitRow>()({ key: "preference", affects: "none", recorded: false }),
  charge: tableOf<ChargeRow>()({ key: "id", affects: "none", recorded: false }),
  groupSwitch: tableOf<GroupSwitchRow>()({ key: "name", affects: "own", recorded: true }),
  agent: tableOf<AgentRow>()({ key: "name", affects: "own", recorded: true }),
  lastLease: tableOf<LastLeaseRow>()({ key: "agent", affects: "none", recorded: false }),
  streams: tableOf<StreamsRow>()({ key: "agent", affects: "none", recorded: false }),
  // Most writes only count a result, so `Fleet` tells apart those that begin or end an ejection.
  scorecard: tableOf<ScorecardRow>()({ key: "id", affects: "none", recorded: true }),
  lease: tableOf<LeaseRow>()({ key: "id", affects: "none", recorded: false }),
  waiter: tableOf<WaiterRow>()({ key: "id", affects: "none", recorded: false }),
  task: tableOf<TaskRow>()({ key: "id", affects: "none", recorded: false }),
};

type Declared = typeof TABLE_TRAITS;

export type Table = keyof Declared;
export type Rows = { [T in Table]: NonNullable<Declared[T]["row"]> };
export type UnrecordedTable = { [T in Table]: Declared[T]["recorded"] extends true ? never : T }[Table];

export const TABLES = Object.keys(TABLE_TRAITS) as Table[];

export const KEYS = Object.fromEntries(TABLES.map((table) => [table, TABLE_TRAITS[table].key])) as {
  readonly [T in Table]: Declared[T]["key"];
};

export function keyOf<T extends Table>(table: T, row: Rows[T]): string {
  return (row as unknown as Record<string, string>)[KEYS[table]] as string;
}

/** One row written: new if `before` is null, and removed if `row` is. */
export type Change = { [T in Table]: { table: T; key: string; before: Rows[T] | null; row: Rows[T] | null } }[Table];
