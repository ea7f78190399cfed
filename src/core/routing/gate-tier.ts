import type { Agent } from "../fleet/agent.js";
import type { Preference } from "../fleet/preference.js";
import { someAgent } from "./alike.js";
import { are, type Check, NONE, say, when } from "./check.js";
import type { Inquiry } from "./inquiry.js";

type IsAtMostBusy = (agent: Agent, inquiry: Inquiry) => boolean;

/** An agent in no tier comes after all that are in one. */
function tierOf({ row }: Agent, preference: Preference): number {
  return preference.postOf(row)?.tier ?? preference.row.tiers.length;
}

/** Each tier that is only busy keeps the work for its `spill_after`, one after the other. */
function holdingTier(inquiry: Inquiry, preference: Preference, isAtMostBusy: IsAtMostBusy): number {
  let left = inquiry.standpoint.waited ?? Infinity;
  for (const [tier, { spillAfter }] of preference.row.tiers.entries()) {
    const isWaitedFor = (agent: Agent): boolean =>
      tierOf(agent, preference) === tier &&
      !inquiry.route.avoided?.includes(agent.name) &&
      isAtMostBusy(agent, inquiry);
    if (spillAfter === 0 || !someAgent(inquiry, isWaitedFor)) continue;
    if (left < spillAfter) return tier;
    left -= spillAfter;
  }
  return Infinity;
}

/** `preferred_agents` ranks before any tier, so it does not wait for one. */
export function tierCheck(isAtMostBusy: IsAtMostBusy): Check {
  return {
    temporary: true,
    find(agent, inquiry) {
      const { preference, standpoint, route } = inquiry;
      if (!preference || (standpoint.waited ?? Infinity) >= (preference.spillWaits.at(-1) ?? 0)) return NONE;
      inquiry.heldAt ??= holdingTier(inquiry, preference, isAtMostBusy);
      return when(tierOf(agent, preference) > inquiry.heldAt && !route.preferred?.some((name) => agent.goesBy(name)));
    },
    explain(_, __, { preference, heldAt = 0 }) {
      const seconds = (preference?.row.tiers[heldAt]?.spillAfter ?? 0) / 1_000;
      return say(
        `preference ${preference?.name} has the work wait up to ${seconds}s for tier ${heldAt + 1}, which is only busy`,
        `wait, or have tier ${heldAt + 1} of preference ${preference?.name} spill sooner`,
        { awaitedTier: heldAt + 1 },
      );
    },
    summarise: ({ preference, heldAt = 0 }) =>
      are(`below tier ${heldAt + 1} of preference ${preference?.name}, which the work still waits for`),
  };
}
