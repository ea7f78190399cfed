import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { onAbort } from "../../sdk/abort.js";
import type { Handler } from "../../sdk/agent/agent.js";
import { messageOf } from "../../sdk/agent/handler.js";
import { durationText } from "../../sdk/duration.js";
import { boundedPayloadOf, UNSTORABLE } from "../../sdk/payload.js";
import { FinalError, isFinal, isRetryLater, RetryLaterError } from "../../sdk/work-errors.js";
import { type Call, type Offer, Reported, Unsent } from "./outside.js";

interface CallSettings {
  readonly noun: string;
  readonly agentName: string;
  readonly idleMs: number;
  readonly maxOutputBytes: number;
  redact(text: string): string;
  /** The outside may be down. */
  onFailure(): void;
}

/** Long enough for a quick restart, and for the server to hear that the bridge is down. */
const UNSENT_MS = 2_000;
const RESEND_MS = 100;

/** A call that failed at once would free its slot for the next, and so spend the attempts of a whole queue. */
async function runWhenThere(run: Offer["run"], call: Call, { onFailure }: CallSettings): Promise<object> {
  const giveUp = performance.now() + UNSENT_MS;
  for (;;) {
    try {
      return await run(call);
    } catch (error) {
      if (!(error instanceof Unsent) || performance.now() > giveUp) throw error;
      onFailure();
      await sleep(RESEND_MS, undefined, { signal: call.signal });
    }
  }
}

/** A tool that reads a binary file, or a stream that splits a character, must not lose the rest of its text. */
function storable(value: object): object {
  return JSON.parse(JSON.stringify(value), (_, inner) =>
    typeof inner === "string" ? inner.replace(UNSTORABLE, "\ufffd") : inner,
  );
}

/** The work is done, and doing it again would give the same, so it is not retried. */
function outputOf(result: object, { noun, maxOutputBytes }: CallSettings): object {
  try {
    return boundedPayloadOf(storable(result), "output", maxOutputBytes).value;
  } catch (error) {
    throw new FinalError(`${noun} answered, but its ${messageOf(error)}`);
  }
}

function failureOf(error: unknown, { noun, redact }: CallSettings): Error {
  if (isFinal(error)) return new FinalError(redact(error.message));
  const message = redact(error instanceof Reported ? error.message : `the call to ${noun} failed: ${messageOf(error)}`);
  return isRetryLater(error) ? new RetryLaterError(message, error) : new Error(message);
}

/** Bounds a call's silence and its events, and words whatever goes wrong in it. */
export function handlerOf({ run }: Pick<Offer, "run">, settings: CallSettings): Handler {
  const { agentName, idleMs, maxOutputBytes } = settings;
  return async (task) => {
    const over = new AbortController();
    const fail = (why: string): void => over.abort(new Error(why));
    const idle = setTimeout(() => fail(`it was silent for ${durationText(idleMs)} (--idle-timeout)`), idleMs);
    const unwatch = onAbort(task.signal, () => over.abort(task.signal.reason));
    let events = 0;

    async function emit(event: object): Promise<void> {
      if (over.signal.aborted) return;
      if (++events > DEFAULT_LIMITS.eventsPerAttempt) return fail(`it sent over ${events - 1} updates`);
      idle.refresh();
      try {
        await task.emit(storable(event));
      } catch (error) {
        fail(`an update could not be stored: ${messageOf(error)}`);
      }
    }

    try {
      const { input, principal, traceparent } = task;
      const call = { input, principal, traceparent, agentName, maxOutputBytes, signal: over.signal, emit };
      const result = await runWhenThere(run, call, settings);
      over.signal.throwIfAborted();
      return outputOf(result, settings);
    } catch (error) {
      if (!task.signal.aborted && !isFinal(error) && !isRetryLater(error)) settings.onFailure();
      throw failureOf(over.signal.aborted && !isFinal(error) ? over.signal.reason : error, settings);
    } finally {
      clearTimeout(idle);
      unwatch();
    }
  };
}
