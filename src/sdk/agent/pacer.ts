import { setTimeout as sleep } from "node:timers/promises";

const LEAST_GAP_MS = 20;
const LONGEST_GAP_MS = 200;
/** The gap is this many round trips, so a busy server gets fewer and larger calls. */
const ROUND_TRIPS = 2;
/** The weight of the latest round trip. */
const SMOOTHING = 0.25;

/** Spaces out the times at which a process sends events, so that its tasks share calls. */
interface Pacer {
  /** Resolves for all who wait at once, and without delay after a quiet spell. */
  next(): Promise<void>;
  /** Learns from how long a call takes. */
  timed<Reply>(call: Promise<Reply>): Promise<Reply>;
}

export function createPacer(): Pacer {
  let [sentAt, gap] = [-Infinity, LEAST_GAP_MS];
  let waiting: Promise<void> | undefined;
  return {
    next() {
      waiting ??= sleep(Math.max(0, sentAt + Math.max(gap, LEAST_GAP_MS) - performance.now())).then(() => {
        [sentAt, waiting] = [performance.now(), undefined];
      });
      return waiting;
    },
    timed(call) {
      const started = performance.now();
      return call.finally(() => {
        gap += SMOOTHING * (Math.min(ROUND_TRIPS * (performance.now() - started), LONGEST_GAP_MS) - gap);
      });
    },
  };
}
