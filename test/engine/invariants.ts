import assert from "node:assert/strict";
import type { Commit } from "../../src/store/store.js";
import type { StoredNamespace } from "./stored-namespace.js";

export interface CommittedTurn {
  readonly commit: Commit;
  /** When the database judged it. */
  readonly clock: number;
  readonly before: StoredNamespace;
  readonly after: StoredNamespace;
}

function checkLeases({ commit, clock, before, after }: CommittedTurn): void {
  const lastToken = Math.max(...before.rows("lease").map(({ fencingToken }) => fencingToken));
  for (const lease of after.rows("lease")) {
    const { id, state, expireTime, agent, slot } = lease;
    const was = before.row("lease", id);
    if (state === "ACTIVE") assert.ok(expireTime > commit.after.turnTime, `${id} has outlived its time`);
    if (was === lease) continue;
    if (!was) {
      assert.ok(lease.fencingToken > lastToken, `the fencing token of ${id} did not rise`);
      assert.ok(slot < (after.row("agent", agent)?.capacity ?? 0), `${agent} is over its capacity`);
      continue;
    }
    assert.equal(was.state, "ACTIVE", `${id} changed after its end`);
    if (state === "EXPIRED") assert.ok(expireTime <= clock, `${id} expired early`);
    // Under the lock a turn's time is when it got the lock, however long it then takes.
    if (commit.window && expireTime > was.expireTime) assert.ok(clock < was.expireTime, `${id} was renewed too late`);
  }
}

function checkHeartbeats({ clock, before, after }: CommittedTurn): void {
  for (const { agent, expireTime } of before.heartbeats)
    if (after.row("agent", agent)?.offlineTime) assert.ok(expireTime <= clock, `${agent} went offline early`);
}

/** What holds after every turn, whichever replica took it and whatever went wrong before. */
export function checkTurn(turn: CommittedTurn): void {
  const { after } = turn;
  checkLeases(turn);
  checkHeartbeats(turn);
  const live = after.rows("lease").filter(({ state }) => state === "ACTIVE");
  for (const { expireTime } of [...live, ...after.rows("waiter"), ...after.heartbeats])
    assert.ok(after.head.dueTime <= expireTime, "something runs out before the namespace is due");
  // A task's attempts share a key.
  const plainLeases = after.rows("lease").filter(({ terms }) => terms.taskId === undefined);
  for (const rows of [plainLeases, after.rows("task")]) {
    const keys = rows.flatMap(({ requestKey }) => requestKey ?? []);
    assert.equal(new Set(keys).size, keys.length, "one request id was served twice");
  }
}
