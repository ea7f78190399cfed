import { durationMs, type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { Assignment } from "../../gen/caproute/v1/task_pb.js";
import type { CaprouteError } from "../error.js";
import { DAY_MS } from "../options.js";
import { keepRenewed } from "../renewal.js";
import type { Session } from "./session.js";

export type Cutoff = "timeout" | "lost touch";

/** Keeps an assignment's lease renewed, and knows for how long the task is certainly this agent's. */
interface Tenure {
  /** Whether the lease is certainly live, with enough of it left to begin the work. */
  isSafeToStart(): boolean;
  /** Calls `cutOff` when the handler has to stop, and returns what ends the watch. */
  watch(cutOff: (why: Cutoff) => void): () => void;
  /** Renews now if the agent may have been offline since the last renewal. */
  confirm(): void;
  stop(): void;
}

/** The most time that an aborted handler is given to stop before another attempt can start. */
export const WIND_DOWN_MS = 1_000;

function marginOf(spanMs: number): number {
  return Math.max(0, Math.min(spanMs / 10, WIND_DOWN_MS));
}

export function beginTenure(
  { client, settings, presence }: Session,
  { leaseId, ttl, expireTime, timeoutTime, attempt, maxAttempts }: Assignment,
  onRenewed: () => void,
  onLost: (error: CaprouteError) => void,
): Tenure {
  const local = (time: Timestamp): number => presence.clock.earliest(timestampMs(time));
  const received = performance.now();
  const ttlMs = ttl ? durationMs(ttl) : 0;
  const isLast = attempt >= maxAttempts;
  const graceMs = isLast ? settings.outageGraceMs : 0;
  const timeoutMargin = timeoutTime && !isLast ? marginOf(local(timeoutTime) - received) : 0;
  const lastsUntilTimeout = expireTime && timeoutTime && timestampMs(expireTime) >= timestampMs(timeoutTime);
  /** No later than the grant or the last renewal. An assignment may have spent any time on its way here. */
  let confirmed = expireTime ? local(expireTime) - ttlMs : -Infinity;

  const leaseEnd = (): number => (lastsUntilTimeout ? Infinity : confirmed + ttlMs);
  const timeoutAt = (): number => (timeoutTime ? local(timeoutTime) - timeoutMargin : Infinity);
  const touchLostAt = (): number =>
    Math.min(leaseEnd() - marginOf(ttlMs), presence.onlineUntil(confirmed) - marginOf(settings.heartbeatTtlMs));

  const renewal = keepRenewed({
    leaseId,
    ttlMs,
    since: lastsUntilTimeout ? received : Math.max(confirmed, received - ttlMs),
    // Only the handler has to stop in time. A server that returns from an outage still takes its result.
    graceMs: DAY_MS,
    renew: (timeoutMs) => client.renew(leaseId, { timeoutMs, retryMs: 0 }),
    onRenewed(sent) {
      confirmed = sent;
      onRenewed();
    },
    onLost,
  });

  return {
    stop: renewal.stop,
    confirm() {
      if (presence.lapsedSince(confirmed)) renewal.hurry();
    },
    isSafeToStart: () => performance.now() < Math.min(leaseEnd() - ttlMs / 2, touchLostAt(), timeoutAt()),
    watch(cutOff) {
      let timer: NodeJS.Timeout | undefined;
      function check(): void {
        const [timeout, lost] = [timeoutAt(), touchLostAt() + graceMs];
        const left = Math.min(timeout, lost) - performance.now();
        if (left > 0) timer = setTimeout(check, Math.ceil(left));
        else cutOff(timeout <= lost ? "timeout" : "lost touch");
      }
      check();
      return () => clearTimeout(timer);
    },
  };
}
