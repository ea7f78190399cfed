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

/** A time for which a namespace could not be written. */
export interface Outage {
  readonly start: number;
  readonly end: number;
}

/** What the database knows that memory does not. */
export interface Circumstances {
  /** Since the namespace's last turn. */
  readonly outage: Outage | null;
  readonly liveReplicas: ReadonlySet<string>;
  /** The stored heartbeats that have run out; after an outage, also those that will within the grace. */
  readonly heartbeats: readonly HeartbeatRow[];
}

/** When something runs out that an outage left too little time to be renewed. Otherwise, when it would have. */
function withGrace(
  { now }: Draft,
  { expireTime, graced }: Pick<LeaseRow, "expireTime" | "graced">,
  ttl: number,
  outage: Outage | null,
): number {
  const grace = Math.min(ttl, MOST_GRACE);
  const earned = outage && !graced && expireTime > outage.start && expireTime < outage.end + grace;
  return earned ? Math.max(expireTime, now + grace) : expireTime;
}

function graceLeases(draft: Draft, outage: Outage): void {
  for (const lease of draft.fleet.leases.values()) {
    const expireTime = Math.min(withGrace(draft, lease, lease.ttl, outage), deadlineOf(lease));
    if (expireTime > lease.expireTime) draft.put("lease", { ...lease, expireTime, graced: true });
  }
}

function checkHeartbeats(draft: Draft, { heartbeats, outage }: Circumstances): void {
  for (const heartbeat of heartbeats) {
    const agent = draft.fleet.agents.byName.get(heartbeat.agent);
    if (!agent) continue;
    const expireTime = withGrace(draft, heartbeat, agent.row.heartbeatTtl ?? 0, outage);
    const row = expireTime > heartbeat.expireTime ? { ...heartbeat, expireTime, graced: true } : heartbeat;
    if (expireTime <= draft.now) goOffline(draft, agent);
    else draft.heartbeats.push([agent.name, row]);
  }
}

function isOrphaned(lease: LeaseRow | undefined, live: ReadonlySet<string>): lease is LeaseRow {
  return lease !== undefined && !lease.awaitedBy?.some((replica) => live.has(replica));
}

/** Whether a waiting call, an open stream or a grant that is yet to be collected is on a replica that is not live. */
export function awaitsDeadReplica(fleet: Fleet, live: ReadonlySet<string>): boolean {
  return fleet.hasCallsBeyond(live) || [...fleet.unclaimed].some((id) => isOrphaned(fleet.leases.get(id), live));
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
    if (isOrphaned(lease, live))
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
export function runDue(draft: Draft, circumstances: Circumstances): boolean {
  if (circumstances.outage) graceLeases(draft, circumstances.outage);
  checkHeartbeats(draft, circumstances);
  forgetDeadReplicas(draft, circumstances.liveReplicas);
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
