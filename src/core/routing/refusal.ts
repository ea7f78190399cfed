import { perShape } from "../fleet/per-shape.js";
import type { Refusal } from "../fleet/refused.js";
import { type Alike, alikeIn, someAgent } from "./alike.js";
import { Demand } from "./demand.js";
import { isBusy, isTemporary, lacksAtMostSlot, type Obstacle, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible, pinned, signatureIn } from "./inquiry.js";
import { refusalReason, Tally } from "./refusal-reason.js";

// When nobody can take the work, every agent with no other obstacle is full. So a refusal does not depend on load, and
// one count serves a saturated fleet until its shape changes. That is not so where a quota or a tier can keep a slot free.
const refusals = perShape<Refusal>(({ reason }) => 64 + 2 * reason.length);

/** The requirements that no agent declares, of those in the running that the caller may know of. */
export function undeclared(inquiry: Inquiry): string[] {
  const isKnown = ({ group }: { group: string }): boolean => isVisible(group, inquiry);
  return inquiry.needs
    .filter((need) => !someAgent({ ...inquiry, needs: [need] }, isKnown))
    .map((need) => need.requirement);
}

function hiddenCount(inquiry: Inquiry): number {
  if (!inquiry.route.restricted) return 0;
  const hidden = alikeIn({ ...inquiry, needs: [] }).filter(({ sample }) => !isVisible(sample.group, inquiry));
  return hidden.reduce((sum, { size }) => sum + size, 0);
}

function roomTimeOf(obstacles: readonly Obstacle[]): number {
  return Math.max(...obstacles.map(({ shortfall }) => shortfall?.roomTime ?? Infinity));
}

/** Counts what keeps the work from those that have a free slot. Returns when time alone will have freed one of them. */
function countOpen({ open, walkOpen }: Alike, tally: Tally, inquiry: Inquiry): number {
  // None can have room before what they share has.
  let [roomTime, soonest] = [Infinity, -Infinity];
  walkOpen((agent) => {
    if (roomTime === soonest) return false;
    const obstacles = obstaclesOf(agent, inquiry);
    const shared = obstacles.filter(({ shortfall }) => !shortfall?.isOwn);
    if (shared.length === 0) tally.count(obstacles, 1);
    else if (soonest === -Infinity) tally.count(shared, open);
    [roomTime, soonest] = [Math.min(roomTime, roomTimeOf(obstacles)), roomTimeOf(shared)];
    return true;
  });
  return roomTime;
}

function survey(inquiry: Inquiry): Refusal {
  const tally = new Tally(pinned(inquiry)?.size ?? inquiry.fleet.agents.byName.size, hiddenCount(inquiry));
  const demand = new Demand(inquiry);
  let [busy, retryable, retryTime] = [false, false, Infinity];
  for (const alike of alikeIn(inquiry)) {
    const { sample, size, open } = alike;
    if (!isVisible(sample.group, inquiry)) continue;
    const obstacles = obstaclesOf(sample, inquiry);
    demand.consider(alike, obstacles);
    // An ejection holds only while a healthy agent could take the work, and that one makes it retryable.
    retryable ||= obstacles.every(isTemporary);
    if (!obstacles.every(isBusy)) {
      tally.count(obstacles, size);
      continue;
    }
    busy = true;
    if (open < size) tally.count([{ kind: "AT_CAPACITY" }], size - open);
    if (open > 0) retryTime = Math.min(retryTime, countOpen(alike, tally, inquiry));
  }
  return {
    outcome: busy ? "BUSY" : "UNROUTABLE",
    retryable,
    reason: refusalReason(tally, inquiry.needs.length > 1 ? undeclared(inquiry) : [], inquiry),
    awaitedGroup: demand.group,
    retryTime: retryTime < Infinity ? retryTime : undefined,
  };
}

/** Whether some agent would pass every gate if it had a free slot. Unlike a refusal, it stops at the first. */
export function lacksOnlySlot(inquiry: Inquiry): boolean {
  return someAgent(inquiry, (agent) => lacksAtMostSlot(agent, inquiry));
}

/** Why nobody can take the work. Call it only when no agent passes every gate. */
export function refuse(inquiry: Inquiry): Refusal {
  if (inquiry.reader !== undefined || inquiry.quotas.length > 0 || inquiry.preference?.spillWaits.length)
    return survey(inquiry);
  return refusals(inquiry.fleet).get(signatureIn(inquiry), () => survey(inquiry));
}
