import { ejectionIsDue } from "../ejection/lifecycle.js";
import type { Agenda } from "../fleet/agenda.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { HeartbeatRow, LeaseRow } from "../fleet/rows.js";
import { breakDeadlocks, nextDeadlockCheck } from "./deadlocks.js";
import { type EndReason, endLease, takeBack } from "./end-lease.js";
import { goOffline } from "./registration.js";
import { closeStreamsOf } from "./streams.js";
import { deadlineOf, endDelay } from "./task-state.js";
import { giveUp, settleQueue } from "./waiting.js";

/** A namespace that could not be written for longer than this has had an outage. */
export const OUTAGE_AFTER = 5_000;
/** The most that an outage adds to a lease or heartbeat. */
export const MOST_GRACE = 30_000;
/** Keeps one turn short when a great many things run out together. */
const MOST_PER_TURN = 10_000;
const CLAIM_CHECK_INTERVAL = 1_000;

/** What the database knows, under the lock, that memory does not. */
export interface Circumstances {
  /** When the namespace was last seen to be writable. */
  readonly aliveTime: number;
  readonly liveReplicas: ReadonlySet<string>;
  /** The stored heartbeats that have run out; after an outage, also those that will within the grace. */
  readonly heartbeats: readonly HeartbeatRow[];
}

function graceLeases(draft: Draft, aliveTime: number): void {
  for (const lease of draft.fleet.leases.values()) {
    const expireTime = Math.min(draft.now + Math.min(lease.ttl, MOST_GRACE), deadlineOf(lease));
    if (!lease.graced && lease.expireTime > aliveTime && lease.expireTime < expireTime)
      draft.put("lease", { ...lease, expireTime, graced: true });
  }
}

function checkHeartbeats(draft: Draft, heartbeats: readonly HeartbeatRow[], outageSince: number | undefined): void {
  for (const heartbeat of heartbeats) {
    const agent = draft.fleet.agents.byName.get(heartbeat.agent);
    if (!agent) continue;
    const graced = draft.now + Math.min(agent.row.heartbeatTtl ?? 0, MOST_GRACE);
    const earned = outageSince !== undefined && !heartbeat.graced && heartbeat.expireTime > outageSince;
    const row =
      earned && graced > heartbeat.expireTime ? { ...heartbeat, expireTime: graced, graced: true } : heartbeat;
    if (row.expireTime <= draft.now) goOffline(draft, agent);
    else draft.heartbeats.push([agent.name, row]);
  }
}

function forgetDeadReplicas(draft: Draft, live: ReadonlySet<string>): void {
  const { queue, leases, unclaimed, streamsByReplica } = draft.fleet;
  for (const replica of [...streamsByReplica.keys()]) if (!live.has(replica)) closeStreamsOf(draft, replica);
  for (const replica of [...queue.byReplica.keys()].filter((id) => !live.has(id))) {
    for (const id of [...queue.byReplica.get(replica)]) {
      const waiter = queue.waiters.get(id);
      const calls = waiter?.calls.filter((call) => call.replica !== replica) ?? [];
      if (waiter && calls.length > 0) draft.put("waiter", { ...waiter, calls });
      else draft.remove("waiter", id);
    }
  }
  for (const id of [...unclaimed]) {
    const lease = leases.get(id);
    if (lease && !lease.awaitedBy?.some((replica) => live.has(replica)))
      takeBack(draft, lease, {
        code: "REPLICA_DIED",
        text: "the replica that held its call died before the grant reached it",
      });
  }
}

/** Returns false if more is due than one turn takes. */
function runAll<Row>(draft: Draft, agenda: Agenda<Row>, run: (draft: Draft, row: Row) => void): boolean {
  for (let done = 0, row = agenda.dueAt(draft.now); row; row = agenda.dueAt(draft.now)) {
    if (done++ >= MOST_PER_TURN) return false;
    run(draft, row);
  }
  return true;
}

function expireLease(draft: Draft, lease: LeaseRow): void {
  const timedOut = lease.expireTime >= deadlineOf(lease);
  const reason: EndReason = timedOut
    ? { code: "TIMED_OUT", text: `it ran past its timeout of ${(lease.terms.timeout ?? 0) / 1_000}s` }
    : { code: "NOT_RENEWED", text: "it was not renewed in time" };
  // A plain lease is renewed by its holder, so its expiry says nothing of the agent.
  endLease(draft, lease, { state: "EXPIRED", reason, result: lease.terms.taskId === undefined ? undefined : "FAILED" });
}

/**
 * Does what time has brought about: outage grace, then leases, trials and delays, then the queue. Returns false if there was too much
 * for one turn. No command may run until it returns true, or it could see a lease that should have expired.
 */
export function runDue(draft: Draft, { aliveTime, liveReplicas, heartbeats }: Circumstances): boolean {
  const outage = draft.now - aliveTime > OUTAGE_AFTER;
  if (outage) graceLeases(draft, aliveTime);
  checkHeartbeats(draft, heartbeats, outage ? aliveTime : undefined);
  forgetDeadReplicas(draft, liveReplicas);
  const { leases, scorecards, queue } = draft.fleet;
  if (!runAll(draft, leases, expireLease) || !runAll(draft, scorecards.ejections, ejectionIsDue)) return false;
  const allStarted = runAll(draft, queue.delayed, endDelay);
  settleQueue(draft);
  if (!allStarted || !runAll(draft, queue.waiters, giveUp)) return false;
  breakDeadlocks(draft);
  return true;
}

/** When `runDue` next has work, heartbeats aside. Infinity if nothing is pending. */
export function nextDueTime(fleet: Fleet, now: number): number {
  return Math.min(
    fleet.leases.nextTime,
    fleet.scorecards.ejections.nextTime,
    fleet.queue.delayed.nextTime,
    fleet.queue.waiters.nextTime,
    nextDeadlockCheck(fleet, now),
    fleet.unclaimed.size > 0 ? now + CLAIM_CHECK_INTERVAL : Infinity,
  );
}
