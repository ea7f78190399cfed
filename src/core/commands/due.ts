import { type Budget, stepThrough } from "../budget.js";
import { ejectionIsDue } from "../ejection/lifecycle.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { HeartbeatRow } from "../fleet/rows/agents.js";
import type { LeaseRow } from "../fleet/rows/work.js";
import { forEachOf, type Sliced } from "../slices.js";
import { breakDeadlocks, isTimeToFindDeadlocks, nextDeadlockCheck } from "./deadlocks.js";
import { type EndReason, endLease, takeBack } from "./end-lease.js";
import { missHeartbeat } from "./registration.js";
import { closeStreamsOn } from "./streams.js";
import { deadlineOf, endDelay } from "./task-state.js";
import { endWait, isUnsettled, settleQueue } from "./waiting.js";

/** A namespace that could not be written for longer than this has had an outage. */
export const OUTAGE_AFTER = 5_000;
/** The most that an outage adds to a lease or heartbeat. */
export const MOST_GRACE = 30_000;
const CLAIM_CHECK_INTERVAL = 1_000;

/** A time for which a namespace could not be written. */
export interface Outage {
  readonly start: number;
  readonly end: number;
}

/** Stored heartbeats that have run out, earliest first. After an outage, those that it earns grace come before them. */
export interface HeartbeatPage {
  readonly rows: readonly HeartbeatRow[];
  /** There may be more. */
  readonly isFull: boolean;
}

/** What the database knows that memory does not. */
interface Circumstances {
  readonly liveReplicas: ReadonlySet<string>;
  readonly heartbeats: HeartbeatPage;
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

/** Gives leases and heartbeats more time after an outage. Nothing may run out until it has returned true. */
export function* giveGrace(draft: Draft, outage: Outage, heartbeats: HeartbeatPage): Sliced<boolean> {
  const { leases, agents } = draft.fleet;
  const budget = draft.budget();
  const graced: LeaseRow[] = [];
  yield* forEachOf(leases.values(), (lease) => {
    const expireTime = Math.min(withGrace(draft, lease, lease.ttl, outage), deadlineOf(lease));
    if (expireTime > lease.expireTime && graced.length <= budget.rows)
      graced.push({ ...lease, expireTime, graced: true });
  });
  if (!(yield* stepThrough(budget, graced, (lease) => draft.put("lease", lease)))) return false;
  const rows = heartbeats.rows.flatMap((row) => {
    const expireTime = withGrace(draft, row, agents.byName.get(row.agent)?.row.heartbeatTtl ?? 0, outage);
    return expireTime > row.expireTime ? { ...row, expireTime, graced: true } : [];
  });
  for (const row of rows) draft.heartbeats.push([row.agent, row]);
  return rows.length === 0 || !heartbeats.isFull;
}

/** The heartbeats of a page that this turn has not moved or removed. */
export function untouched(draft: Draft, { rows }: HeartbeatPage): HeartbeatRow[] {
  const written = new Map(rows.length > 0 ? draft.heartbeats : []);
  return rows.filter(({ agent }) => !written.has(agent));
}

function* checkHeartbeats(draft: Draft, page: HeartbeatPage, horizon: number, budget: Budget): Sliced<boolean> {
  for (const { agent, expireTime } of untouched(draft, page)) {
    if (expireTime > horizon) return true;
    if (!budget.allowsStep() || !(yield* missHeartbeat(draft, agent, budget))) return false;
    yield;
  }
  return !page.isFull;
}

/** The grants that are yet to be collected, and that only dead replicas wait for. */
function* orphans({ unclaimed, leases }: Fleet, live: ReadonlySet<string>): Generator<LeaseRow> {
  for (const dead of unclaimed.keys()) {
    for (const id of live.has(dead) ? [] : unclaimed.get(dead)) {
      const lease = leases.get(id);
      if (lease && !lease.awaitedBy?.some((replica) => live.has(replica))) yield lease;
    }
  }
}

/** Whether a waiting call, an open stream or a grant that is yet to be collected is on a replica that is not live. */
export function awaitsDeadReplica(fleet: Fleet, live: ReadonlySet<string>): boolean {
  return fleet.hasCallsBeyond(live) || (fleet.unclaimed.size > 0 && !orphans(fleet, live).next().done);
}

function withdrawCalls(draft: Draft, id: string, replica: string): void {
  const waiter = draft.fleet.queue.waiters.get(id);
  const calls = waiter?.calls.filter((call) => call.replica !== replica) ?? [];
  if (waiter && calls.length > 0) draft.put("waiter", { ...waiter, calls });
  else draft.remove("waiter", id);
}

function* forgetDeadReplicas(draft: Draft, live: ReadonlySet<string>, budget: Budget): Sliced<boolean> {
  const { queue, streamsByReplica } = draft.fleet;
  for (const dead of [...streamsByReplica.keys(), ...queue.byReplica.keys()].filter((id) => !live.has(id))) {
    const forgotten =
      (yield* stepThrough(budget, streamsByReplica.get(dead), (agent) => closeStreamsOn(draft, agent, dead))) &&
      (yield* stepThrough(budget, queue.byReplica.get(dead), (id) => withdrawCalls(draft, id, dead)));
    if (!forgotten) return false;
  }
  const text = "the replica that held its call died before the grant reached it";
  return yield* stepThrough(budget, orphans(draft.fleet, live), (lease) =>
    takeBack(draft, lease, { code: "REPLICA_DIED", text }),
  );
}

function runAll<Row>(
  draft: Draft,
  budget: Budget,
  rows: Iterable<Row>,
  run: (draft: Draft, row: Row) => void,
): Sliced<boolean> {
  return stepThrough(budget, rows, (row) => run(draft, row));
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
 * Does what time has brought about: heartbeats and leases that ran out by `horizon`, then charges, trials and delays, then the
 * queue. Returns false if there was too much for one turn. No new work may be admitted until it returns true.
 */
export function* runDue(draft: Draft, { heartbeats, liveReplicas }: Circumstances, horizon: number): Sliced<boolean> {
  const { fleet, now } = draft;
  const { leases, scorecards, queue, quotas } = fleet;
  const budget = draft.budget();
  if (heartbeats.rows.length > 0 && !(yield* checkHeartbeats(draft, heartbeats, horizon, budget))) return false;
  if (awaitsDeadReplica(fleet, liveReplicas) && !(yield* forgetDeadReplicas(draft, liveReplicas, budget))) return false;
  // Most turns have nothing due, and should not pay for the steps.
  if (leases.nextTime > horizon && nextQueueTime(fleet) > now)
    return !isUnsettled(draft) || (yield* settleQueue(draft, budget));
  return (
    (yield* runAll(draft, budget, leases.dueAt(horizon), expireLease)) &&
    (yield* runAll(draft, budget, quotas.charges.dueAt(now), (_, { row }) => draft.remove("charge", row.id))) &&
    (yield* runAll(draft, budget, scorecards.ejections.dueAt(now), ejectionIsDue)) &&
    (yield* runAll(draft, budget, queue.delayed.dueAt(now), endDelay)) &&
    (yield* settleQueue(draft, budget)) &&
    (yield* runAll(draft, budget, queue.waiters.dueAt(now), endWait)) &&
    (!isTimeToFindDeadlocks(fleet, now) || (yield* breakDeadlocks(draft))) &&
    (yield* settleQueue(draft, budget))
  );
}

function nextAgendaTime({ scorecards, queue, quotas }: Fleet): number {
  const waits = Math.min(queue.delayed.nextTime, queue.waiters.nextTime, queue.nextSpillTime);
  return Math.min(scorecards.ejections.nextTime, quotas.charges.nextTime, waits);
}

/** When a trial, a charge, a wait or a look for deadlocks is next due. No renewal can put these off. */
export function nextQueueTime(fleet: Fleet): number {
  return Math.min(nextAgendaTime(fleet), fleet.queue.awaited.size > 0 ? fleet.deadlockCheckTime : Infinity);
}

/** When `runDue` next has work, heartbeats aside. Infinity if nothing is pending. */
export function nextDueTime(fleet: Fleet, now: number): number {
  return Math.min(
    fleet.leases.nextTime,
    nextAgendaTime(fleet),
    nextDeadlockCheck(fleet, now),
    fleet.unclaimed.size > 0 ? now + CLAIM_CHECK_INTERVAL : Infinity,
  );
}
