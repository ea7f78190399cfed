import type { Assignment } from "../../gen/caproute/v1/task_pb.js";
import { onAbort } from "../abort.js";
import { type Attempt, createAttempt } from "./attempt.js";
import { type Bell, createBell } from "./bell.js";
import type { Session } from "./session.js";
import { WIND_DOWN_MS } from "./tenure.js";

/** The attempts that this process has in hand, by lease. */
export interface Attempts {
  /** Does nothing for a lease that it has begun before. */
  begin(assignment: Assignment): void;
  end(leaseId: string, reason: string): void;
  keepOnly(leaseIds: readonly string[]): void;
  /** The server has answered a heartbeat, on which an attempt may be waiting. */
  wake(): void;
  /** How many have a handler at work, or a result that is not recorded yet. */
  busyCount(): number;
  /** Aborts every handler and starts no more. Resolves when they have returned, or have had their time to. */
  stop(): Promise<void>;
}

/** How long an ended lease is remembered, in case a stream that lags still replays it. */
const MEMORY_MS = 60_000;
const STOPPED = "its agent stopped";

interface AttemptEvents {
  onStuckChange(): void;
  /** Only stuck handlers are left, if any. */
  onIdle(): void;
}

export function createAttempts(session: Session, events: AttemptEvents): Attempts {
  const { slots, closing } = session;
  const inHand = new Map<string, Attempt>();
  const waiting = new Set<Attempt>();
  const finished = new Map<string, number>();
  let stuckCount = 0;
  let windingDown: Bell | undefined;
  const isIdle = (): boolean => inHand.size === slots.stuckCount();

  onAbort(closing, () => {
    for (const attempt of inHand.values()) attempt.end(STOPPED);
  });

  function onSlotChange(): void {
    for (const attempt of waiting)
      if (attempt.isWaiting()) attempt.wake();
      else waiting.delete(attempt);
    if (stuckCount === slots.stuckCount()) return;
    stuckCount = slots.stuckCount();
    events.onStuckChange();
  }

  return {
    begin(assignment) {
      const { leaseId } = assignment;
      if (inHand.has(leaseId) || finished.has(leaseId)) return;
      const attempt = createAttempt(session, assignment, onSlotChange);
      inHand.set(leaseId, attempt);
      if (windingDown) attempt.stop(STOPPED);
      waiting.add(attempt);
      void attempt.run().then(() => {
        inHand.delete(leaseId);
        waiting.delete(attempt);
        finished.set(leaseId, performance.now());
        if (!isIdle()) return;
        windingDown?.ring();
        events.onIdle();
      });
    },
    end: (leaseId, reason) => inHand.get(leaseId)?.end(reason),
    keepOnly(leaseIds) {
      const open = new Set(leaseIds);
      for (const [leaseId, attempt] of inHand) if (!open.has(leaseId)) attempt.end("the server has ended it");
      const cutoff = performance.now() - MEMORY_MS;
      for (const [leaseId, time] of finished) if (time < cutoff && !open.has(leaseId)) finished.delete(leaseId);
    },
    wake() {
      for (const attempt of inHand.values()) attempt.wake();
    },
    busyCount: () => [...inHand.values()].filter((attempt) => attempt.isBusy()).length,
    async stop() {
      windingDown = createBell(closing);
      for (const attempt of inHand.values()) attempt.stop(STOPPED);
      if (!isIdle()) await windingDown.rest(WIND_DOWN_MS);
    },
  };
}
