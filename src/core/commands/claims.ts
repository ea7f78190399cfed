// Small costs would starve a large one, since they take a quota's room as it comes. So the first waiter that lacks it
// claims it. Claims are made in one order of the quotas, and go no further than the first that lacks room: no two can
// then wait for each other, and a tenant that has spent its own budget keeps none of a provider's from the others.
import type { Agent } from "../fleet/agent.js";
import type { Claim } from "../fleet/rows/policy.js";
import { alikeIn, someAgent } from "../routing/alike.js";
import { isAtMostBusy, obstaclesOf } from "../routing/gates.js";
import type { Inquiry, Shortfall } from "../routing/inquiry.js";
import { compareRanked, type Ranked, rank } from "../routing/rank.js";
import { allowanceFor, shortfallOf } from "../routing/shortfall.js";

function lacksOnlyRoom(agent: Agent, inquiry: Inquiry): boolean {
  return obstaclesOf(agent, inquiry).every(({ kind }) => kind === "OVER_QUOTA");
}

/** The agent that would get the work if its quotas had room. */
function bestWithRoom(inquiry: Inquiry): Agent | undefined {
  // Which of several agents that are alike has the claim matters little, so load decides and the key does not.
  const byLoad = { ...inquiry, route: { ...inquiry.route, affinityKey: undefined } };
  let best: Ranked | undefined;
  for (const { open, walkOpen } of alikeIn(inquiry)) {
    if (open === 0) continue;
    walkOpen((agent) => {
      const ranked = rank(agent, byLoad);
      if ((!best || compareRanked(ranked, best) < 0) && lacksOnlyRoom(agent, inquiry)) best = ranked;
      return false;
    });
  }
  return best?.agent;
}

function isClaimable({ quota, reserved }: Shortfall): boolean {
  return quota.row.unit !== null && reserved === 0;
}

/** Whether a waiter with no claim would make one if some agent had a free slot. */
export function awaitsSlotToClaim(inquiry: Inquiry): boolean {
  if (!inquiry.quotas.some(({ row }) => row.unit !== null)) return false;
  return someAgent(inquiry, (agent) => {
    const obstacles = obstaclesOf(agent, inquiry).filter(({ kind }) => kind !== "AT_CAPACITY");
    const first = obstacles.find(({ shortfall }) => !shortfall?.isOwn)?.shortfall;
    return first !== undefined && isClaimable(first);
  });
}

/** What a waiter that no agent can take now should claim. `held` is what it has claimed so far. */
export function claimOf(inquiry: Inquiry, held: Claim | null): Claim | null {
  const { fleet, route } = inquiry;
  if (!inquiry.quotas.some(({ row }) => row.unit !== null)) return null;
  const chosen = held ? fleet.agents.byName.get(held.agent) : undefined;
  const isKept = chosen !== undefined && isAtMostBusy(chosen, inquiry);
  const agent = isKept ? chosen : inquiry.shortfalls && bestWithRoom(inquiry);
  if (!agent) return null;
  const quotas = inquiry.quotas.filter((quota) => quota.covers(agent.group));
  const shortfalls = quotas.map((quota) => shortfallOf(quota, agent, inquiry));
  const first = shortfalls.find(Boolean);
  const allowances = quotas.map((quota) => ({
    ...allowanceFor(quota, agent, inquiry),
    millionths: quota.costOf(route),
  }));
  const short = first ? shortfalls.indexOf(first) : quotas.length;
  // While it waits for a slot, or for room that it cannot claim, it keeps what it has of the quotas before that.
  const kept = isKept ? Math.min(short, held?.allowances.length ?? 0) : 0;
  const count = first && isClaimable(first) ? short + 1 : kept;
  return count > 0 ? { agent: agent.name, allowances: allowances.slice(0, count) } : null;
}
