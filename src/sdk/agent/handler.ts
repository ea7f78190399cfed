import { inspect } from "node:util";
import type { JsonObject } from "@bufbuild/protobuf";
import { invalidOption } from "../error.js";
import type { Requirements } from "../lease-calls.js";
import { payloadOf, UNSTORABLE } from "../payload.js";
import type { DelegateOptions } from "../task-calls.js";

/** One attempt at a task, as its handler sees it. */
export interface AgentTask {
  readonly id: string;
  readonly leaseId: string;
  readonly input: JsonObject;
  readonly requirements: readonly string[];
  readonly principal: string;
  readonly labels: Readonly<Record<string, string>>;
  /** From 1. */
  readonly attempt: number;
  readonly slot: number;
  readonly fencingToken: bigint;
  /** The caller's W3C trace context, if it sent one. Delegations and hand-offs inherit it. */
  readonly traceparent?: string;
  /** Aborts when the attempt is over: cancelled, lost, cut off by a drain, or finished. */
  readonly signal: AbortSignal;
  /** Runs a child task and gives its output. Throws `TaskFailedError` if it did not succeed. */
  delegate(requirements: Requirements, input?: object, options?: DelegateOptions): Promise<JsonObject>;
  /** Dispatches a task that outlives this one's success, and gives its id. Throws `TaskFailedError` if it is unroutable. */
  handOff(requirements: Requirements, input?: object, options?: DelegateOptions): Promise<string>;
}

/** Returns the task's output, a JSON object, or throws to fail the task. */
export type Handler = (task: AgentTask) => object | Promise<object>;

export type Result = { case: "output"; value: JsonObject } | { case: "error"; value: string };

const MOST_ERROR = 4_096;

export function messageOf(error: unknown): string {
  if (error instanceof Error) return String(error.message || error.name);
  return typeof error === "string" && error !== "" ? error : inspect(error);
}

export function failure(error: unknown): Result {
  return { case: "error", value: messageOf(error).slice(0, MOST_ERROR).replace(UNSTORABLE, "\ufffd") };
}

/** Never throws: whatever goes wrong in a handler is its task's result. */
export async function runHandler(handler: Handler, task: AgentTask, maxOutputBytes: number): Promise<Result> {
  const handOffs: Promise<unknown>[] = [];
  try {
    const returned = await handler({
      ...task,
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
    const value = payloadOf(returned, "output");
    const bytes = Buffer.byteLength(JSON.stringify(value));
    if (bytes > maxOutputBytes)
      throw invalidOption(
        "output",
        `is ${bytes} bytes as JSON, over the limit of ${maxOutputBytes}; store it elsewhere and return its address`,
      );
    // A hand-off needs its parent's lease, which the result ends.
    await Promise.all(handOffs);
    return { case: "output", value };
  } catch (error) {
    return failure(error);
  }
}
