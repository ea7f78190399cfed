// The rows of leases, waiters and tasks.
import type { Claim } from "./policy.js";
import type { Route, Terms } from "./request.js";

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
