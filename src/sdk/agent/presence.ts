import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { createServerClock, type ServerClock } from "./server-clock.js";

/** What a heartbeat says that keeps work away. */
interface Report {
  readonly draining: boolean;
  readonly stuckHandlerCount: number;
}

/** What the answered heartbeats prove about the server's view of this agent. Times are those of `performance.now()`. */
export interface Presence {
  readonly clock: ServerClock;
  /** The server has answered a registration or heartbeat that was sent at `sent`. */
  acknowledge(sent: number, expireTime: Timestamp | undefined, report: Report): void;
  /** Whether the agent may have been offline, which ends its leases, between `time` and its latest heartbeat. */
  lapsedSince(time: number): boolean;
  /** Until when an agent that was online at `time` certainly stays so without a break. */
  onlineUntil(time: number): number;
  /** The latest report that the server has acknowledged. */
  known(): Report;
}

export function createPresence(heartbeatTtlMs: number): Presence {
  const clock = createServerClock();
  let expiry: number | undefined;
  let lapse = { start: -Infinity, end: -Infinity };
  let known: Report = { draining: false, stuckHandlerCount: 0 };
  const lapsedSince = (time: number): boolean => time < lapse.end;
  return {
    clock,
    lapsedSince,
    acknowledge(sent, expireTime, report) {
      const now = performance.now();
      if (expireTime) clock.observe(timestampMs(expireTime) - heartbeatTtlMs, sent, now);
      // A late heartbeat succeeds like any other, but brings back only the agent, and not its leases.
      if (expiry !== undefined && now >= expiry) lapse = { start: expiry, end: now };
      [expiry, known] = [sent + heartbeatTtlMs, report];
    },
    onlineUntil: (time) => (lapsedSince(time) ? lapse.start : (expiry ?? -Infinity)),
    known: () => known,
  };
}
