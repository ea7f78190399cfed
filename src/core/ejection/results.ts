// Each result goes on two scorecards: its caller's own, and the one that all callers share. The shared one is judged
// without the failures of its chief accuser, so no caller alone can eject an agent for the others.
import type { Draft } from "../fleet/draft.js";
import type { ScorecardRow } from "../fleet/rows/agents.js";
import { callerOf } from "../fleet/rows/request.js";
import type { LeaseRow } from "../fleet/rows/work.js";
import { patternsOf } from "../fleet/scorecards.js";
import { matchedPatterns } from "../routing/inquiry.js";
import {
  chiefAccuser,
  endsInStreak,
  failuresIn,
  isCleared,
  isConvincing,
  likelyRate,
  streakOf,
  withFailure,
  withSuccess,
} from "./evidence.js";
import { eject, ejectionIsOn, endEjection, endTrials } from "./lifecycle.js";
import { counted, type Peers, peersOf } from "./peers.js";

const MOST_SCORECARDS = 256;
/** A peer's streak is over once it has been quiet for this long, or for several of the suspect's failures. */
const QUIET = 10_000;
const QUIET_FAILURES = 4;

function noteSuccess(draft: Draft, card: ScorecardRow, lease: LeaseRow): void {
  const results = withSuccess(card.results);
  const noted = { ...card, results, pauses: !card.ejection && isCleared(results) ? 0 : card.pauses };
  if (card.ejection && !card.ejection.relapse && lease.fencingToken > card.ejection.afterToken)
    endEjection(draft, noted, "it succeeded at the work");
  else if (card.ejection || failuresIn(noted.results) > 0) draft.put("scorecard", noted);
  else draft.remove("scorecard", card.id);
}

/** Makes room by dropping the agent's stalest scorecard. Undefined if they are all ejections. */
function newScorecard(
  draft: Draft,
  { agent, group, matched }: LeaseRow,
  caller: string | null,
): ScorecardRow | undefined {
  const cards = draft.fleet.scorecards.of(agent);
  if (cards.length >= MOST_SCORECARDS) {
    const [stalest] = cards.filter((card) => !card.ejection).sort((a, b) => a.failureTime - b.failureTime);
    if (!stalest) return undefined;
    draft.remove("scorecard", stalest.id);
  }
  const blank = {
    results: [],
    failureTime: draft.now,
    streakTime: draft.now,
    outageTime: 0,
    pauses: 0,
    ejection: null,
    endReason: null,
  };
  return { id: draft.next().id, agent, group, patterns: patternsOf(matched), caller, ...blank };
}

/** The work fails everywhere, so being ejected from it tells no agent from another. */
function endCommonEjections(draft: Draft, { caller }: ScorecardRow, { inquiry }: Peers): void {
  const { agents, scorecards } = draft.fleet;
  for (const name of [...scorecards.ejectedAgents()]) {
    const agent = agents.byName.get(name);
    const card = agent && scorecards.find(name, patternsOf(matchedPatterns(agent, inquiry)), caller);
    if (card?.ejection) endEjection(draft, { ...card, pauses: 0 }, "its peers fail at the work too");
  }
}

function ejectFor(draft: Draft, card: ScorecardRow, { rates }: Peers): void {
  const peerRate = rates.reduce((sum, rate) => sum + rate) / rates.length;
  const run = card.results.slice(card.results.findIndex((caller) => caller !== null));
  const peers = peerRate === 0 ? "none" : `${Math.ceil(peerRate * 100)}%`;
  eject(draft, card, `it failed ${failuresIn(run)} of its last ${run.length}, and its peers ${peers} of theirs`);
  if (card.caller !== null) return;
  for (const own of draft.fleet.scorecards.ejectionsOf(card.agent))
    if (own.caller !== null && own.patterns.join("\n") === card.patterns.join("\n"))
      endEjection(draft, own, "it is now ejected for every caller");
}

function noteFailure(draft: Draft, before: ScorecardRow, lease: LeaseRow): void {
  const { fleet, now } = draft;
  const streakTime = streakOf(before.results) > 0 ? before.streakTime : lease.createTime;
  const card = { ...before, results: withFailure(before, callerOf(lease.route)), failureTime: now, streakTime };
  draft.put("scorecard", card);
  const ignored = card.caller === null ? chiefAccuser(card.results) : undefined;
  const results = counted(card, ignored);
  if (!isConvincing(results, card.pauses > 0)) return;

  const pace = now - Math.min(before.failureTime, lease.createTime);
  const peers = peersOf(fleet, { card, lease, ignored, quietSince: now - Math.max(QUIET, QUIET_FAILURES * pace) });
  if (peers.failsEverywhere) draft.put("scorecard", { ...card, outageTime: now });
  if (peers.failsEverywhere && endsInStreak(results)) endCommonEjections(draft, card, peers);
  // Work that began in an outage can fail long after the peers have recovered.
  if (peers.failsEverywhere || peers.rates.length === 0 || lease.createTime <= card.outageTime) return;
  const ejected = card.ejection ?? fleet.scorecards.find(card.agent, card.patterns, null)?.ejection;
  if (!ejected && isConvincing(results, card.pauses > 0, likelyRate(peers.rates))) ejectFor(draft, card, peers);
}

/** Learns what it can from a lease that has just ended. */
export function noteResult(draft: Draft, lease: LeaseRow): void {
  const { scorecards, agents } = draft.fleet;
  if ((lease.result !== "FAILED" && !scorecards.has(lease.agent)) || !ejectionIsOn(draft.fleet)) return;
  endTrials(draft, lease);
  const patterns = patternsOf(lease.matched);
  const declared = agents.byName.get(lease.agent)?.row.capabilities ?? [];
  if (lease.result === null || !patterns.every((pattern) => declared.includes(pattern))) return;
  for (const caller of [null, callerOf(lease.route)]) {
    const card = scorecards.find(lease.agent, patterns, caller);
    if (lease.result === "SUCCEEDED") {
      if (card) noteSuccess(draft, card, lease);
      continue;
    }
    const failing = card ?? newScorecard(draft, lease, caller);
    if (failing) noteFailure(draft, failing, lease);
  }
}
