import { boundedNumber, DAY, HOUR, millisOf, SECOND } from "../../api/fields.js";
import { DEFAULT_BACKOFF } from "../../core/commands/task-state.js";
import type { Backoff, TaskRow } from "../../core/fleet/rows/work.js";
import { invalid } from "../../core/rejection.js";
import type { DispatchRequest } from "../../gen/caproute/v1/task_pb.js";
import { DEFAULT_TTL } from "../leases/request.js";

export const DEFAULT_TASK_WAIT = HOUR;

export type AttemptFields = Pick<
  DispatchRequest,
  "ttl" | "maxWait" | "waitForAgent" | "timeout" | "maxAttempts" | "initialBackoff" | "maxBackoff"
>;

/** How long a task waits and runs, and how often. */
interface AttemptTerms extends Pick<TaskRow, "ttl" | "maxWait" | "waitForAgent" | "maxAttempts" | "backoff"> {
  readonly timeout: number | undefined;
}

function backoffOf(fields: AttemptFields, prefix: string): Backoff | null {
  const initial = millisOf(fields.initialBackoff, `${prefix}initial_backoff`, 0, DAY);
  const most = millisOf(fields.maxBackoff, `${prefix}max_backoff`, 0, DAY);
  if (initial === undefined)
    return most === undefined ? null : { initial: Math.min(DEFAULT_BACKOFF.initial, most), most };
  if (most !== undefined && most < initial)
    throw invalid(`${prefix}max_backoff`, "is shorter than initial_backoff; swap the two, or leave one out");
  return { initial, most: most ?? Math.max(DEFAULT_BACKOFF.most, initial) };
}

/** `prefix` is the path of the message that holds the fields, with its dot. */
export function attemptTermsOf(fields: AttemptFields, prefix = ""): AttemptTerms {
  return {
    ttl: millisOf(fields.ttl, `${prefix}ttl`, SECOND, DAY) ?? DEFAULT_TTL,
    maxWait: millisOf(fields.maxWait, `${prefix}max_wait`, 0, DAY) ?? DEFAULT_TASK_WAIT,
    waitForAgent: fields.waitForAgent,
    timeout: millisOf(fields.timeout, `${prefix}timeout`, SECOND, 7 * DAY),
    maxAttempts: boundedNumber(fields.maxAttempts || 1, `${prefix}max_attempts`, 1, 100),
    backoff: backoffOf(fields, prefix),
  };
}
