import type { Logger } from "pino";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";

/** A request up to this size is not counted in bytes, so that a flood of large ones cannot keep a Release out. */
export const SMALL_BYTES = 4_096;
const LOG_INTERVAL_MS = 10_000;

/** One request's share of the bytes in flight. */
export interface Share {
  /** Raises the share to `bytes`, or returns why not. */
  growTo(bytes: number): Rejection | undefined;
  release(): void;
}

/** What a replica takes on at once. */
export interface Capacity {
  readonly requests: number;
  readonly bytes: number;
  /** Takes a place for a request, or returns why not. */
  enter(): Rejection | undefined;
  leave(): void;
  share(): Share;
}

export function createCapacity(limits: Limits, log: Logger): Capacity {
  // The largest message must fit when it is alone: once as it arrives, and once decoded.
  const mostBytes = Math.max(limits.bytesInFlight, 2 * limits.messageBytes + SMALL_BYTES);
  let [requests, bytes, shed, lastLogged] = [0, 0, 0, -Infinity];

  function overloaded(limit: number, unit: "requests" | "bytes"): Rejection {
    const setting = `--${unit}-in-flight`;
    shed++;
    if (performance.now() - lastLogged >= LOG_INTERVAL_MS) {
      log.warn({ setting, limit, shed }, "shedding load");
      [shed, lastLogged] = [0, performance.now()];
    }
    const message = `this replica has no room within its ${limit} ${unit} in flight; retry after a pause, or raise ${setting}`;
    return new Rejection("OVERLOADED", message, { limit: String(limit) });
  }

  return {
    get requests() {
      return requests;
    },
    get bytes() {
      return bytes;
    },
    enter() {
      if (requests >= limits.requestsInFlight) return overloaded(limits.requestsInFlight, "requests");
      requests++;
      return undefined;
    },
    leave: () => void requests--,
    share() {
      let held = 0;
      return {
        growTo(wanted) {
          if (wanted <= SMALL_BYTES || wanted <= held) return undefined;
          if (bytes - held + wanted > mostBytes) return overloaded(mostBytes, "bytes");
          bytes += wanted - held;
          held = wanted;
          return undefined;
        },
        release() {
          bytes -= held;
          held = 0;
        },
      };
    },
  };
}
