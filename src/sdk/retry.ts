import { type Abortable, onAbort } from "./abort.js";
import { cancelled, clientClosed, isTransient } from "./error.js";

const FIRST_BACKOFF_MS = 25;
const LONGEST_BACKOFF_MS = 1_000;

/** A random pause that grows with each failure, so that callers who failed together do not return together. */
export function backoffMs(failures: number): number {
  return Math.min(FIRST_BACKOFF_MS * 2 ** failures, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
}

export function pause(millis: number, closing: AbortSignal, signal: Abortable | undefined): Promise<void> {
  const stops: (() => void)[] = [];
  return new Promise<void>((resolve, reject) => {
    const timer = setTimeout(resolve, millis);
    stops.push(
      () => clearTimeout(timer),
      onAbort(closing, () => reject(clientClosed())),
    );
    if (signal) stops.push(onAbort(signal, () => reject(cancelled(signal))));
  }).finally(() => {
    for (const stop of stops) stop();
  });
}

/** Repeats `attempt` after transient failures, starting none later than `forMs` from now. */
export async function retrying<Reply>(
  attempt: () => Promise<Reply>,
  forMs: number,
  closing: AbortSignal,
  signal?: Abortable,
): Promise<Reply> {
  const until = performance.now() + forMs;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      const millis = backoffMs(failures);
      if (!isTransient(error) || performance.now() + millis >= until) throw error;
      await pause(millis, closing, signal);
    }
  }
}
