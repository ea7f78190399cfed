import { compareAtRest } from "../fleet/cohort.js";
import { perShape } from "../fleet/per-shape.js";
import type { Refusal } from "../fleet/refused.js";
import { alikeIn, someAgent } from "./alike.js";
import { isTemporary, lacksAtMostSlot, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible, pinned, signatureIn, specificity } from "./inquiry.js";
import type { Ranked } from "./ranking.js";
import { refusalReason, Tally } from "./refusal-reason.js";

// When nobody can take the work, every agent with no other obstacle is full. So a refusal does not depend on load, and
// one count serves a saturated fleet until an agent, ejection, rule or executor changes.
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

function ranksHigherAtRest(a: Ranked, b: Ranked | undefined): boolean {
  return !b || (b.specificity - a.specificity || compareAtRest(a.agent, b.agent)) < 0;
}

function survey(inquiry: Inquiry): Refusal {
  const tally = new Tally(pinned(inquiry)?.size ?? inquiry.fleet.agents.byName.size, hiddenCount(inquiry));
  let busy = false;
  let awaited: Ranked | undefined;
  for (const { sample: agent, size } of alikeIn(inquiry)) {
    if (!isVisible(agent.group, inquiry)) continue;
    const obstacles = obstaclesOf(agent, inquiry);
    tally.count(obstacles, size);
    if (obstacles[0]?.kind === "AT_CAPACITY") busy = true;
    // Work that an agent is ejected from is a healthy agent's demand.
    const wouldTake = obstacles.every((obstacle) => isTemporary(obstacle) && obstacle.kind !== "EJECTED");
    const ranked = { agent, specificity: specificity(agent, inquiry) };
    if (wouldTake && ranksHigherAtRest(ranked, awaited)) awaited = ranked;
  }
  return {
    outcome: busy ? "BUSY" : "UNROUTABLE",
    retryable: awaited !== undefined,
    reason: refusalReason(tally, inquiry.needs.length > 1 ? undeclared(inquiry) : [], inquiry),
    awaitedGroup: awaited?.agent.group,
  };
}

/** Whether some agent would pass every gate if it had a free slot. Unlike a refusal, it stops at the first. */
export function lacksOnlySlot(inquiry: Inquiry): boolean {
  return someAgent(inquiry, (agent) => lacksAtMostSlot(agent, inquiry));
}

/** Why nobody can take the work. Call it only when no agent passes every gate. */
export function refuse(inquiry: Inquiry): Refusal {
  if (inquiry.reader !== undefined) return survey(inquiry);
  return refusals(inquiry.fleet).get(signatureIn(inquiry), () => survey(inquiry));
}
