// What holds of the queue after every turn that has done all that was due.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import type { Fleet } from "../../src/core/fleet/fleet.js";
import type { WaiterRow } from "../../src/core/fleet/rows/work.js";
import { considered, hindrances, obstacles } from "./reference.js";
import { type Asking, costOf, covers, keptIn, keyOf, meterOf, quotasOn } from "./reference-quotas.js";

export function askingOf(waiter: WaiterRow, now: number): Asking {
  return { ...waiter.terms, waiter, waited: now < waiter.expireTime ? now - waiter.createTime : undefined };
}

const isQueued = ({ startTime, deadlock }: WaiterRow) => startTime === null && deadlock === null;

function kindOf({ route, terms }: WaiterRow): unknown {
  return [route.principal, route.caller, route.requirements, route.pin, route.forTask, terms.priority];
}

/** Work of one kind is served in order, so a small cost may have to stand behind a large one. */
function standsBehind(fleet: Fleet, waiter: WaiterRow, other: WaiterRow): boolean {
  const isDearer = [...fleet.rows("quota")].some(
    (quota) => covers(quota, waiter.route) && costOf(quota, other.route) > costOf(quota, waiter.route),
  );
  const isAhead = isQueued(other) && other.arrival < waiter.arrival && !other.claim && !waiter.claim;
  return isAhead && isDearer && isDeepStrictEqual(kindOf(waiter), kindOf(other));
}

export function checkNoneFits(fleet: Fleet, now: number): void {
  const waiters = [...fleet.rows("waiter")];
  for (const waiter of waiters.filter(isQueued)) {
    const { id, route } = waiter;
    if (waiters.some((other) => standsBehind(fleet, waiter, other))) continue;
    const fits = considered(fleet, route).find(
      (agent) => obstacles(fleet, agent, route, askingOf(waiter, now)).length === 0,
    );
    assert.equal(fits?.name, undefined, `${id} waits although a slot fits it`);
  }
}

/** Each claim is of the waiter's own cost, on an agent that is only busy, and they do not all wait for each other. */
export function checkClaims(fleet: Fleet, now: number): void {
  const blocked = [...fleet.rows("waiter")].flatMap((waiter) => {
    const { id, route, claim } = waiter;
    if (!claim) return [];
    const [agent, asking] = [fleet.get("agent", claim.agent), askingOf(waiter, now)];
    assert.ok(isQueued(waiter), `${id} keeps room although it waits for none`);
    assert.ok(
      agent && hindrances(fleet, agent, route).length === 0,
      `${id} keeps room on an agent that cannot take it`,
    );
    const needs = quotasOn(fleet, route, agent.group).map((quota) => {
      const [key, cost] = [keyOf(quota, agent.name, agent.group, route, asking), costOf(quota, route)];
      const isBlocked = keptIn(fleet, quota, key, route, asking) + cost > quota.limit;
      return { isBlocked, claimed: { meter: meterOf(quota), key, millionths: cost * 1e6 } };
    });
    for (const each of claim.allowances)
      assert.ok(
        needs.some(({ claimed }) => isDeepStrictEqual(claimed, each)),
        `${id} keeps room that it does not need`,
      );
    return needs.some(({ isBlocked }) => isBlocked);
  });
  assert.ok(blocked.length === 0 || blocked.includes(false), "the claims wait for each other");
}
