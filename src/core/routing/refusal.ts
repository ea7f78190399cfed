import type { Agent } from "../fleet/agent.js";
import { perShape } from "../fleet/per-shape.js";
import type { Refusal } from "../fleet/refused.js";
import { signatureOf } from "../fleet/signature.js";
import { DECLARED } from "./gate-declared.js";
import { isTemporary, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible, type Need, pinned, poolsFor } from "./inquiry.js";
import { refusalReason, Tally } from "./refusal-reason.js";

// When nobody can take the work, every agent with no other obstacle is full. So a refusal does not depend on load, and
// one count serves a saturated fleet until an agent, ejection, rule or executor changes.
const refusals = perShape<Refusal>(({ reason }) => 64 + 2 * reason.length);
const hiddenCounts = perShape<number>();

/** The agents in the running that declare every requirement. */
function declaringAgents(inquiry: Inquiry): Agent[] {
  const holders = new Set(poolsFor(inquiry).flatMap((pool) => [...pool.agents]));
  return [...holders].filter((agent) => DECLARED.NOT_DECLARED.find(agent, inquiry).length === 0);
}

/** The requirements that no agent declares, of those in the running that the caller may know of. */
export function undeclared(inquiry: Inquiry): string[] {
  const { pin } = inquiry.route;
  const isDeclared = (need: Need): boolean =>
    need.patterns.some((pattern) => {
      for (const agent of pattern.value.agents)
        if ((pin === undefined || agent.goesBy(pin)) && isVisible(agent.group, inquiry)) return true;
      return false;
    });
  return inquiry.needs.filter((need) => !isDeclared(need)).map((need) => need.requirement);
}

function hiddenCount(inquiry: Inquiry): number {
  if (!inquiry.route.restricted) return 0;
  const pool = pinned(inquiry);
  if (pool) return [...pool.agents].filter((agent) => !isVisible(agent.group, inquiry)).length;
  return hiddenCounts(inquiry.fleet).get([inquiry.reader, ...inquiry.principals].join("\n"), () => {
    let count = 0;
    for (const [group, { size }] of inquiry.fleet.agents.byGroup) if (!isVisible(group, inquiry)) count += size;
    return count;
  });
}

function survey(inquiry: Inquiry): Refusal {
  const tally = new Tally(pinned(inquiry)?.size ?? inquiry.fleet.agents.byName.size, hiddenCount(inquiry));
  let busy = false;
  let awaitedGroup: string | undefined;
  for (const agent of declaringAgents(inquiry)) {
    if (!isVisible(agent.group, inquiry)) continue;
    const obstacles = obstaclesOf(agent, inquiry);
    tally.count(obstacles);
    if (obstacles[0]?.kind === "AT_CAPACITY") busy = true;
    // Work that an agent is ejected from is a healthy agent's demand.
    const wouldTake = obstacles.every((obstacle) => isTemporary(obstacle) && obstacle.kind !== "EJECTED");
    if (wouldTake && (awaitedGroup === undefined || agent.group < awaitedGroup)) awaitedGroup = agent.group;
  }
  return {
    outcome: busy ? "BUSY" : "UNROUTABLE",
    retryable: awaitedGroup !== undefined,
    reason: refusalReason(tally, undeclared(inquiry), inquiry),
    awaitedGroup,
  };
}

/** Whether some agent would pass every gate if it had a free slot. Unlike a refusal, it stops at the first. */
export function lacksOnlySlot(inquiry: Inquiry): boolean {
  for (const pool of poolsFor(inquiry))
    for (const agent of pool.agents)
      if (obstaclesOf(agent, inquiry).every(({ kind }) => kind === "AT_CAPACITY")) return true;
  return false;
}

/** Why nobody can take the work. Call it only when no agent passes every gate. */
export function refuse(inquiry: Inquiry): Refusal {
  if (inquiry.reader !== undefined) return survey(inquiry);
  return refusals(inquiry.fleet).get(signatureOf(inquiry.route), () => survey(inquiry));
}
