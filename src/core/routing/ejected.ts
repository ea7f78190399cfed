import type { Agent } from "../fleet/agent.js";
import { perShape } from "../fleet/per-shape.js";
import { callerOf } from "../fleet/rows/request.js";
import type { EjectedRow } from "../fleet/scorecards.js";
import { listOf, timeText } from "../words.js";
import { someAgent } from "./alike.js";
import { are, type Check, NONE, type ObstacleWords, say } from "./check.js";
import { type Inquiry, matchedPatterns, signatureIn } from "./inquiry.js";

type CouldTake = (agent: Agent, inquiry: Inquiry) => boolean;

/** The agent's ejections that bear on the work. */
export function ejectionsFrom(agent: Agent, inquiry: Inquiry): EjectedRow[] {
  const { scorecards } = inquiry.fleet;
  if (!scorecards.hasEjection(agent.name)) return [];
  return scorecards.ejectionsFrom(agent.name, matchedPatterns(agent, inquiry), callerOf(inquiry.route));
}

const healthyTakers = perShape<boolean>();

function hasHealthyTaker(inquiry: Inquiry, couldTake: CouldTake): boolean {
  return healthyTakers(inquiry.fleet).get(signatureIn(inquiry), () =>
    someAgent(inquiry, (agent) => ejectionsFrom(agent, inquiry).length === 0 && couldTake(agent, inquiry)),
  );
}

function nextTrial({ ejection: { trialLeaseId, trialOpen, trialTime } }: EjectedRow): string {
  if (trialOpen) return "its next trial is the next work that has not failed before";
  return `${trialLeaseId ? "a trial is running, and the next" : "its next trial"} is at ${timeText(trialTime)}`;
}

function ejectionWords(row: EjectedRow): ObstacleWords {
  const whose = row.caller === null ? "" : ` for ${row.caller}`;
  return say(
    `it is ejected from ${listOf(row.patterns)}${whose}: ${row.ejection.evidence}; ${nextTrial(row)}`,
    `repair ${row.agent}, then readmit it or wait for its trial`,
  );
}

/** An ejection holds only while a healthy agent could take the work, so it never makes work unroutable. */
export function ejectionCheck(couldTake: CouldTake): Check {
  return {
    temporary: true,
    find(agent, inquiry) {
      if (!inquiry.fleet.scorecards.hasEjection(agent.name)) return NONE;
      const mayBeTrial = inquiry.route.avoided === undefined;
      const ejected = ejectionsFrom(agent, inquiry).find(({ ejection }) => !(mayBeTrial && ejection.trialOpen));
      return ejected && hasHealthyTaker(inquiry, couldTake) ? [{ ejected }] : NONE;
    },
    explain: ({ ejected }) => ejectionWords(ejected as EjectedRow),
    summarise: () => are("ejected"),
  };
}
