import type { Agent } from "../fleet/agent.js";
import type { Refusal } from "../fleet/refused.js";
import { grantReason } from "./grant-reason.js";
import { type Inquiry, matchedPatterns } from "./inquiry.js";
import { isSplit } from "./rank.js";
import { choose } from "./ranking.js";
import { refuse } from "./refusal.js";

export interface Selection {
  readonly outcome: "GRANTED";
  readonly agent: Agent;
  readonly matched: readonly string[];
  readonly reason: string;
  /** The preference whose split by weight this grant takes a turn of. */
  readonly split?: string | undefined;
}

/** The grant half of `decide`, for the queue, which has no use for the words of a refusal. */
export function select(inquiry: Inquiry): Selection | undefined {
  const choice = choose(inquiry);
  if (!choice) return undefined;
  const { agent } = choice.winner;
  const matched = matchedPatterns(agent, inquiry);
  const { preference, route } = inquiry;
  const takesTurn = route.affinityKey === undefined;
  const split =
    preference && takesTurn && isSplit(preference, preference.postOf(agent.row)) ? preference.name : undefined;
  return { outcome: "GRANTED", agent, matched, reason: grantReason(choice, matched, inquiry), split };
}

/** The one decision behind Lease, Explain, the queue and tasks. It changes nothing. */
export function decide(inquiry: Inquiry): Selection | Refusal {
  return select(inquiry) ?? refuse(inquiry);
}
