import { randomUUID } from "node:crypto";
import { types } from "node:util";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Duration, durationFromMs, type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { Code, createClient, type Transport } from "@connectrpc/connect";
import { DispatchRequestSchema, type DispatchResponse, type Task, TaskService } from "../gen/caproute/v1/task_pb.js";
import { unlessAborted } from "./abort.js";
import { CaprouteError, cancelled, invalidOption } from "./error.js";
import { checkFields, checkOptions, type Keys } from "./known-keys.js";
import { type Requirements, ttlOf, WORK_KEYS } from "./lease-calls.js";
import type { Settings } from "./options.js";
import { payloadOf } from "./payload.js";
import { resultWaiter } from "./results.js";
import type { Services } from "./services.js";
import { type CallOptions, shortCalls } from "./short-calls.js";
import { traceparentFor } from "./trace-headers.js";

type Fields = Exclude<MessageInitShape<typeof DispatchRequestSchema>, { $typeName: string }>;

/** The fields that an option gives in milliseconds or as a `Date`. */
type TimeFields = "ttl" | "maxWait" | "timeout" | "startTime" | "initialBackoff" | "maxBackoff";

export interface DispatchOptions
  extends Pick<CallOptions, "signal" | "headers">,
    Omit<Fields, "$typeName" | "requiredCapabilities" | "input" | TimeFields> {
  /** How long an attempt lives without a renewal. Unset means 60 s. */
  readonly ttlMs?: number;
  /** How long the task may be queued before each attempt. Unset means 1 h. */
  readonly maxWaitMs?: number;
  /** Dispatch's `timeout`: how long one attempt may run. Unset means no limit. */
  readonly attemptTimeoutMs?: number;
  /** The task stays queued until then. Unset means now. */
  readonly startTime?: Date;
  /** The pause after the first error, which doubles with each attempt. Unset means 1 s. */
  readonly initialBackoffMs?: number;
  /** The longest pause after an error. Unset means 5 minutes. */
  readonly maxBackoffMs?: number;
}

/** What a child task takes: its parent settles the rest. */
export type DelegateOptions = Omit<DispatchOptions, "namespace" | "parentLeaseId" | "detach">;

export const DELEGATE_KEYS: Keys<DelegateOptions> = {
  ...WORK_KEYS,
  attemptTimeoutMs: true,
  maxAttempts: true,
  startTime: true,
  initialBackoffMs: true,
  maxBackoffMs: true,
  workflow: true,
};
const DISPATCH_KEYS: Keys<DispatchOptions> = { ...DELEGATE_KEYS, namespace: true, parentLeaseId: true, detach: true };

export interface TaskCalls {
  /** Makes one task, however often the call is retried. If the signal aborts before the reply, the task is cancelled. */
  dispatch(requirements: Requirements, input?: object, options?: DispatchOptions): Promise<Task>;
  /** Dispatches, and waits through any outage for the end, in whichever state. The signal cancels the task. */
  runTask(requirements: Requirements, input?: object, options?: DispatchOptions): Promise<Task>;
}

function durationOf(millis: number | undefined, field: string): Duration | undefined {
  if (millis === undefined) return undefined;
  if (Number.isFinite(millis) && millis >= 0) return durationFromMs(Math.round(millis));
  throw invalidOption(field, `is ${String(millis)}; give milliseconds`);
}

function timestampOf(date: Date | undefined, field: string): Timestamp | undefined {
  if (date === undefined) return undefined;
  if (types.isDate(date) && !Number.isNaN(date.getTime())) return timestampFromDate(date);
  throw invalidOption(field, `is ${String(date)}; give a valid Date`);
}

function taskIn({ task }: { task?: Task }): Task {
  if (task) return task;
  throw new CaprouteError(Code.Internal, "CALL_FAILED", "the server's reply holds no task");
}

export function taskCalls(
  replicas: Transport,
  tasks: Services["tasks"],
  settings: Settings,
  closing: AbortSignal,
): TaskCalls {
  const direct = createClient(TaskService, replicas);
  const send = shortCalls(settings, closing).batchable<Fields, DispatchResponse>(direct.dispatch, direct.batchDispatch);
  const resultOf = resultWaiter(direct, settings, closing);

  function abandon({ taskId }: Task, { namespace, headers }: DispatchOptions): void {
    // The caller has gone, so nobody is left to tell of a failure.
    tasks.cancelTask({ namespace, taskId }, { headers }).catch(() => {});
  }

  const dispatch: TaskCalls["dispatch"] = async (requirements, input = {}, options = {}) => {
    checkOptions(options, DISPATCH_KEYS);
    const {
      signal,
      headers,
      ttlMs,
      maxWaitMs,
      attemptTimeoutMs,
      startTime,
      initialBackoffMs,
      maxBackoffMs,
      ...fields
    } = options;
    if (signal?.aborted) throw cancelled(signal);
    checkFields(DispatchRequestSchema, fields);
    const request: Fields = Object.assign(fields, {
      namespace: fields.namespace || settings.namespace,
      requestId: fields.requestId || randomUUID(),
      requiredCapabilities: [requirements].flat(),
      input: payloadOf(input, "input"),
      traceparent: traceparentFor(options, settings.headers),
      ttl: ttlOf(ttlMs),
      maxWait: durationOf(maxWaitMs, "maxWaitMs"),
      timeout: durationOf(attemptTimeoutMs, "attemptTimeoutMs"),
      startTime: timestampOf(startTime, "startTime"),
      initialBackoff: durationOf(initialBackoffMs, "initialBackoffMs"),
      maxBackoff: durationOf(maxBackoffMs, "maxBackoffMs"),
    });
    const reply = send(request, { headers }).then(taskIn);
    return signal ? unlessAborted(reply, signal, (task) => abandon(task, options)) : reply;
  };

  return {
    dispatch,
    async runTask(requirements, input, options = {}) {
      const made = await dispatch(requirements, input, options);
      try {
        return await resultOf(made.taskId, options);
      } catch (error) {
        if (options.signal?.aborted) abandon(made, options);
        throw error;
      }
    },
  };
}
