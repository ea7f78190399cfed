import assert from "node:assert/strict";
import type { LeaseRow, WaiterRow } from "../../src/core/fleet/rows/work.js";
import { standpointOf } from "../../src/core/fleet/standpoint.js";
import { select } from "../../src/core/routing/decide.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import type { Commit } from "../../src/store/store.js";
import type { StoredNamespace } from "./stored-namespace.js";

export interface CommittedTurn {
  readonly commit: Commit;
  /** When the database judged it. */
  readonly clock: number;
  readonly before: StoredNamespace;
  readonly after: StoredNamespace;
}

/** How far the faults of any story can hold the horizon back. `Calls` holds a calm story to much less. */
export const LONGEST_HOLD = 15_000;

/** The least that a story says was used, and no more than any cost that it states. */
export const LEAST_USED = 1;

const MOST_EARLY = 100;

function checkLeases({ commit, clock, before, after }: CommittedTurn): void {
  const lastToken = Math.max(...before.rows("lease").map(({ fencingToken }) => fencingToken));
  for (const lease of after.rows("lease")) {
    const { id, state, expireTime, agent, slot } = lease;
    const was = before.row("lease", id);
    if (state === "ACTIVE") assert.ok(expireTime > commit.after.turnTime - LONGEST_HOLD, `${id} has outlived its time`);
    if (was === lease) continue;
    if (!was) {
      assert.ok(lease.fencingToken > lastToken, `the fencing token of ${id} did not rise`);
      assert.ok(slot < (after.row("agent", agent)?.capacity ?? 0), `${agent} is over its capacity`);
      continue;
    }
    assert.equal(was.state, "ACTIVE", `${id} changed after its end`);
    if (state === "EXPIRED") assert.ok(expireTime <= clock, `${id} expired early`);
  }
}

function checkQuotas({ before, after }: CommittedTurn): void {
  const leases = after.rows("lease");
  const costOf = ({ route }: LeaseRow): number => route.costs?.tokens ?? 1;
  for (const { name, limit, window } of after.rows("quota")) {
    for (const { id, agent, createTime } of leases.filter((lease) => !before.row("lease", lease.id))) {
      const countOf = (lease: LeaseRow): number => {
        if (window === null) return lease.state === "ACTIVE" && lease.agent === agent ? costOf(lease) : 0;
        if (lease.createTime <= createTime - window) return 0;
        return lease.state === "RELEASED" ? LEAST_USED : costOf(lease);
      };
      assert.ok(leases.reduce((sum, lease) => sum + countOf(lease), 0) <= limit, `${id} took ${name} past its limit`);
    }
  }
}

function checkHeartbeats({ clock, before, after }: CommittedTurn): void {
  for (const { agent, expireTime } of before.heartbeats)
    if (after.row("agent", agent)?.offlineTime) assert.ok(expireTime <= clock, `${agent} went offline early`);
}

/** A turn that leaves a waiter beside a slot that it fits says so, and admits nothing new. */
function checkQueue({ clock, before, after }: CommittedTurn): void {
  const waited = (id: string): boolean =>
    before.row("waiter", id)?.startTime === null && after.row("waiter", id)?.startTime === null;
  const fleet = after.load();
  const canGo = (waiter: WaiterRow) => select(inquire(fleet, waiter.route, standpointOf(waiter, after.head.turnTime)));
  const queued = after.rows("waiter").filter(({ startTime }) => startTime === null);
  const hasQuotas = fleet.quotas.byName.size > 0;
  const standsBehind = ({ arrival, claim, route }: WaiterRow): boolean =>
    !claim && queued.some((other) => !other.claim && other.arrival < arrival && other.route.forTask === route.forTask);
  const fitting = queued.filter((waiter) => !(hasQuotas && standsBehind(waiter)) && canGo(waiter));
  if (fitting.length > 0) assert.ok(after.head.dueTime <= clock + MOST_EARLY, "a waiter was left beside a free slot");
  // Work that has a lower cost, or cannot wait for a tier, may go first.
  if (hasQuotas) return;
  const waiting = after.rows("waiter").filter(({ id, calls }) => calls.length > 0 && waited(id));
  for (const { id, agent, requestKey, terms } of after.rows("lease")) {
    const isNewcomer =
      !before.row("lease", id) && terms.taskId === undefined && !before.row("waiter", requestKey ?? "");
    // In these tests a plain request fits every agent that it does not exclude.
    if (isNewcomer)
      assert.ok(
        waiting.every(({ route }) => route.excluded?.includes(agent)),
        `${id} overtook a waiter`,
      );
  }
}

/** What holds after every turn, whichever replica took it and whatever went wrong before. */
export function checkTurn(turn: CommittedTurn): void {
  const { after } = turn;
  checkLeases(turn);
  checkQuotas(turn);
  checkHeartbeats(turn);
  checkQueue(turn);
  const live = after.rows("lease").filter(({ state }) => state === "ACTIVE");
  for (const { expireTime } of [...live, ...after.rows("waiter"), ...after.rows("charge"), ...after.heartbeats])
    assert.ok(after.head.dueTime <= expireTime, "something runs out before the namespace is due");
  // A task's attempts share a key.
  const plainLeases = after.rows("lease").filter(({ terms }) => terms.taskId === undefined);
  for (const rows of [plainLeases, after.rows("task")]) {
    const keys = rows.flatMap(({ requestKey }) => requestKey ?? []);
    assert.equal(new Set(keys).size, keys.length, "one request id was served twice");
  }
}
