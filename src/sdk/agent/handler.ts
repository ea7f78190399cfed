import { inspect } from "node:util";
import type { JsonObject } from "@bufbuild/protobuf";
import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Stop } from "../abort.js";
import type { Requirements } from "../lease-calls.js";
import { DAY_MS } from "../options.js";
import { boundedPayloadOf, UNSTORABLE } from "../payload.js";
import type { DelegateOptions } from "../task-calls.js";
import { type Amounts, createUsage, type ReportUsed } from "../usage.js";
import { isFinal, isRetryLater } from "../work-errors.js";

/** One attempt at a task, as its handler sees it. */
export interface AgentTask<Input = JsonObject> {
  readonly id: string;
  readonly leaseId: string;
  readonly input: Input;
  readonly requirements: readonly string[];
  readonly principal: string;
  readonly labels: Readonly<Record<string, string>>;
  /** From 1. */
  readonly attempt: number;
  /** How many attempts the task may have. */
  readonly maxAttempts: number;
  readonly slot: number;
  readonly fencingToken: bigint;
  /** The caller's W3C trace context, if it sent one. Delegations and hand-offs inherit it. */
  readonly traceparent?: string;
  /** Aborts when the attempt is over: cancelled, lost, timed out, out of touch, cut off by a drain, or finished. */
  readonly signal: AbortSignal;
  /** Adds to what this attempt has really cost. The sums replace the task's `costs` in quotas with a window. */
  readonly reportUsed: ReportUsed;
  /** The last checkpoint that an earlier attempt stored, if any. */
  readonly lastCheckpoint?: JsonObject;
  /**
   * Sends a JSON object to the task's watchers. Events are batched, keep their order, and are stored before the result.
   * It waits only while the server is behind. If one is lost and no rejection told the handler so, the attempt fails.
   */
  emit(event: object): Promise<void>;
  /** Stores a JSON object as the next attempt's `lastCheckpoint`. Resolves when it is stored, with the events before it. */
  checkpoint(state: object): Promise<void>;
  /** Runs a child task and gives its output. Throws `TaskFailedError` if it did not succeed. */
  delegate(requirements: Requirements, input?: object, options?: DelegateOptions): Promise<JsonObject>;
  /** Dispatches a task that outlives this one's success, and gives its id. Throws `TaskFailedError` if it is unroutable. */
  handOff(requirements: Requirements, input?: object, options?: DelegateOptions): Promise<string>;
}

/** All of it that does not depend on the handler's run. */
export type GivenTask = Omit<AgentTask, "reportUsed" | "signal">;

/** Returns the task's output, a JSON object, or throws to fail the attempt. A `FinalError` fails the task. */
export type Handler<Input = JsonObject> = (task: AgentTask<Input>) => object | Promise<object>;

/** What CompleteTask is told. */
export interface Completion {
  readonly result: { case: "output"; value: JsonObject } | { case: "error"; value: string };
  readonly final?: boolean;
  readonly retryAfter?: Duration;
  readonly used?: Amounts;
}

const MOST_ERROR = 4_096;

export function messageOf(error: unknown): string {
  if (error instanceof Error) return String(error.message || error.name);
  return typeof error === "string" && error !== "" ? error : inspect(error);
}

/** The value often comes from a provider's header. The server would refuse one out of bounds, and the error with it. */
function retryAfterOf(error: unknown): Duration | undefined {
  const millis = isRetryLater(error) ? error.retryAfterMs : undefined;
  return typeof millis === "number" && millis >= 0 ? durationFromMs(Math.ceil(Math.min(millis, DAY_MS))) : undefined;
}

export function failure(error: unknown): Completion {
  const value = messageOf(error).slice(0, MOST_ERROR).replace(UNSTORABLE, "\ufffd");
  return { result: { case: "error", value }, final: isFinal(error), retryAfter: retryAfterOf(error) };
}

/** Never throws: whatever goes wrong in a handler is its task's result. */
export async function runHandler(
  handler: Handler,
  task: GivenTask,
  stop: Stop,
  maxOutputBytes: number,
): Promise<Completion> {
  const usage = createUsage();
  const handOffs: Promise<unknown>[] = [];
  try {
    const returned = await handler({
      reportUsed: usage.report,
      ...task,
      get signal() {
        return stop.signal;
      },
      delegate(...call) {
        const output = task.delegate(...call);
        // One that the handler left behind is cancelled, which must not end the process as an unhandled rejection.
        output.catch(() => {});
        return output;
      },
      handOff(...call) {
        const id = task.handOff(...call);
        handOffs.push(id.catch(() => {}));
        return id;
      },
    });
    const { value } = boundedPayloadOf(returned, "output", maxOutputBytes);
    // A hand-off needs its parent's lease, which the result ends.
    await Promise.all(handOffs);
    return { result: { case: "output", value }, used: usage.total() };
  } catch (error) {
    return { ...failure(error), used: usage.total() };
  }
}
