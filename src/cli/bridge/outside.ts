// What a bridge needs of the thing that it fronts, whatever its protocol.

import { onAbort } from "../../sdk/abort.js";
import type { AgentOptions, AgentTask } from "../../sdk/agent/agent.js";
import { activeTraceparent, inSpan, type SpanPlan } from "../../sdk/tracing.js";
import type { Described } from "../imports/capabilities.js";

/** One attempt at a task, on its way to the outside. */
export interface Call extends Pick<AgentTask, "input" | "principal" | "traceparent"> {
  readonly agentName: string;
  readonly maxOutputBytes: number;
  /** Aborts when the attempt is over, or the outside has been silent for too long or has said too much. */
  readonly signal: AbortSignal;
  /** Never rejects: an event that cannot be stored aborts the call. */
  emit(event: object): Promise<void>;
}

/** Makes a call in a span of its own, which is the parent that the outside is told of. Untraced, that is the task's. */
export function traced(
  span: Pick<SpanPlan, "name" | "attributes">,
  call: Call,
  run: (call: Call) => Promise<object>,
): Promise<object> {
  return inSpan(
    () => ({ kind: "CLIENT", ...span }),
    () => run({ ...call, traceparent: activeTraceparent() ?? call.traceparent }),
  );
}

/** A tool or a skill. */
export interface Offer {
  /** Throws if it cannot be a capability. */
  describe(warn: (message: string) => void): Described;
  run(call: Call): Promise<object>;
}

export interface Listing {
  readonly offers: readonly Offer[];
  readonly fields?: Pick<AgentOptions, "description" | "version">;
}

export interface Outside {
  /** How messages name it. Not by its address, which can hold a key, while a task's error is shown to its caller. */
  readonly noun: string;
  /** What it offers now. This is also the probe of its health. */
  list(): Promise<Listing>;
  close(): Promise<void>;
}

export interface Listener {
  /** Its health or its list may have changed. */
  onChange(): void;
  /** Each warning is shown once. */
  warn(message: string): void;
}

/** No answer came, or a proxy answered in its place. */
export class Unreachable extends Error {}

/** The request never left, so making it again cannot do its work twice. */
export class Unsent extends Unreachable {}

/** It does not accept the bridge's credentials. */
export class Unauthorized extends Error {}

/** It works, and says that the task failed. */
export class Reported extends Error {}

/** How long a request that starts no work may take. */
export const PROBE_MS = 10_000;
/** The largest reply, stream event or line that is read. */
export const MESSAGE_BYTES = 8 * 1024 * 1024;

/** Gives `work` a signal that aborts with `sooner`, or after a time and with a reason that says so. */
export async function within<Result>(
  millis: number,
  work: (signal: AbortSignal) => Promise<Result>,
  sooner?: AbortSignal,
): Promise<Result> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Unreachable(`it did not answer within ${millis / 1_000}s`)), millis);
  const unwatch = onAbort(sooner, () => limit.abort(sooner?.reason));
  try {
    return await work(limit.signal);
  } catch (error) {
    throw limit.signal.aborted ? limit.signal.reason : error;
  } finally {
    clearTimeout(timer);
    unwatch();
  }
}
