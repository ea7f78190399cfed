// An ejection from its start, through its trials, to its end.
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Ejection, ScorecardRow } from "../fleet/rows/agents.js";
import { callerOf } from "../fleet/rows/request.js";
import type { LeaseRow } from "../fleet/rows/work.js";
import { type EjectedRow, isEjected } from "../fleet/scorecards.js";

const FIRST_PAUSE = 30_000;
const PAUSE_GROWTH = 4;
const LONGEST_PAUSE = 300_000;
/** One success says little of an agent that has relapsed. */
const TRIALS_AFTER_RELAPSE = 4;

export function ejectionIsOn(fleet: Fleet): boolean {
  return fleet.get("setting", "ejection") === undefined;
}

function pause(
  draft: Draft,
  card: ScorecardRow,
  pauses: number,
  cause: Pick<Ejection, "startTime" | "evidence" | "afterToken" | "relapse">,
): void {
  const trialTime = draft.now + Math.min(FIRST_PAUSE * PAUSE_GROWTH ** (pauses - 1), LONGEST_PAUSE);
  draft.put("scorecard", {
    ...card,
    pauses,
    ejection: { ...cause, trialTime, trialOpen: false, trialLeaseId: null, passed: 0 },
  });
}

export function eject(draft: Draft, card: ScorecardRow, evidence: string): void {
  const cause = { startTime: draft.now, evidence, afterToken: draft.sequence, relapse: card.pauses > 0 };
  pause(draft, card, card.pauses + 1, cause);
}

/** Its results are kept, so that it is ejected again at once if it goes on failing. */
export function endEjection(draft: Draft, card: ScorecardRow, endReason: string): void {
  draft.put("scorecard", { ...card, ejection: null, endReason });
}

function openTrial(draft: Draft, card: EjectedRow, change: Partial<Ejection> = {}): void {
  draft.put("scorecard", { ...card, ejection: { ...card.ejection, ...change, trialOpen: true, trialLeaseId: null } });
}

/** Opens a trial whose time has come, and ends an ejection whose trial no work has come for. */
export function ejectionIsDue(draft: Draft, card: EjectedRow): void {
  if (card.ejection.trialOpen) endEjection(draft, card, "no work came for its trial");
  else openTrial(draft, card);
}

/** Makes a new lease the trial of the ejections that wait for one. A trial that hangs does not hold up the next for good. */
export function beginTrials(draft: Draft, { id, agent, matched, route }: LeaseRow): void {
  const { scorecards } = draft.fleet;
  if (!scorecards.hasEjection(agent)) return;
  const trial = { trialTime: draft.now + LONGEST_PAUSE, trialOpen: false, trialLeaseId: id };
  for (const card of scorecards.ejectionsFrom(agent, matched, callerOf(route)))
    if (card.ejection.trialOpen) draft.put("scorecard", { ...card, ejection: { ...card.ejection, ...trial } });
}

/** Follows the end of a lease that may have been a trial. Without a result it shows nothing, and the pause is repeated. */
export function endTrials(draft: Draft, { id, agent, result }: LeaseRow): void {
  for (const card of draft.fleet.scorecards.ejectionsOf(agent)) {
    if (card.ejection.trialLeaseId !== id) continue;
    const passed = (card.ejection.passed ?? 0) + 1;
    if (result !== "SUCCEEDED") pause(draft, card, card.pauses + Number(result === "FAILED"), card.ejection);
    else if (card.ejection.relapse && passed < TRIALS_AFTER_RELAPSE)
      openTrial(draft, card, { trialTime: draft.now, passed });
    else endEjection(draft, card, "its trial succeeded");
  }
}

/** Forgets these results, and returns how many ejections that ends. */
export function forget(draft: Draft, cards: readonly ScorecardRow[], reason: string): number {
  for (const card of cards) {
    // An ejection's row stays for now, to tell the record why it ended.
    if (card.ejection) endEjection(draft, { ...card, results: [], pauses: 0 }, reason);
    else draft.remove("scorecard", card.id);
  }
  return cards.filter(isEjected).length;
}

export function setEjection(draft: Draft, on: boolean): void {
  if (on) draft.remove("setting", "ejection");
  else draft.put("setting", { name: "ejection", value: "off" });
  if (!on) forget(draft, [...draft.fleet.rows("scorecard")], "ejection was turned off");
}
