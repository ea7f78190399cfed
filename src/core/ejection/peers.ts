import type { Agent } from "../fleet/agent.js";
import type { Fleet } from "../fleet/fleet.js";
import type { ScorecardRow } from "../fleet/rows/agents.js";
import { callerOf, type Route } from "../fleet/rows/request.js";
import type { LeaseRow } from "../fleet/rows/work.js";
import { patternsOf } from "../fleet/scorecards.js";
import { ejectionsFrom } from "../routing/ejected.js";
import { couldTake } from "../routing/gates.js";
import { type Inquiry, inquire, matchedPatterns, poolsFor } from "../routing/inquiry.js";
import { hasStreak, rateOf, streakOf } from "./evidence.js";

/** A sample of a large fleet says as much as all of it. */
const ENOUGH_PEERS = 32;
const MOST_LOOKS = 1_000;
/** The share of peers that must be failing for work to fail everywhere. The rest may have had none of it yet. */
const EVERYWHERE = 0.75;
/** Streaks this far apart can be of one outage. */
const OUTAGE_SLACK = 1_000;

/** A failure that makes a scorecard look bad. */
interface Suspicion {
  readonly card: ScorecardRow;
  readonly lease: LeaseRow;
  /** A caller whose failures are left out, here and among the peers. */
  readonly ignored: string | undefined;
  /** A peer that has not failed since this time has stopped failing, as far as anyone knows. */
  readonly quietSince: number;
}

/** How the other agents that could take the same work are doing at it. */
export interface Peers {
  readonly inquiry: Inquiry;
  readonly failsEverywhere: boolean;
  /** The share of failures of each that is not ejected or in a streak. */
  readonly rates: readonly number[];
}

export function counted(card: ScorecardRow, ignored: string | undefined): ScorecardRow["results"] {
  return card.results.filter((caller) => caller !== ignored);
}

/** Whether the peer is failing at the work now, and its share of failures if that is one to compare with. */
function stateOf(peer: Agent, inquiry: Inquiry, suspicion: Suspicion): { failing: boolean; rate?: number } {
  const { card, lease, ignored, quietSince } = suspicion;
  if (ejectionsFrom(peer, inquiry).some(({ caller }) => caller === null || caller === card.caller))
    return { failing: true };
  const own = inquiry.fleet.scorecards.find(peer.name, patternsOf(matchedPatterns(peer, inquiry)), card.caller);
  if (!own) return { failing: false, rate: 0 };
  const results = counted(own, ignored);
  // One that has recovered was still failing when this work began, if this is a late failure of an outage.
  const isRecent = own.failureTime >= (streakOf(results) > 0 ? quietSince : lease.createTime - OUTAGE_SLACK);
  if (isRecent && hasStreak(results)) return { failing: true };
  return { failing: isRecent && streakOf(results) > 1, rate: rateOf(results) };
}

/** Whether the peer succeeded at such work that it was given in the midst of these failures, which rules out an outage. */
function hasProvedItself(peer: Agent, inquiry: Inquiry, { card, lease }: Suspicion): boolean {
  const { lastSuccess: success } = peer;
  if (!success || success.createTime < card.streakTime || success.fencingToken > lease.fencingToken) return false;
  const sameWork = patternsOf(success.matched).join("\n") === patternsOf(matchedPatterns(peer, inquiry)).join("\n");
  return sameWork && (card.caller === null || card.caller === callerOf(success.route));
}

function survey(fleet: Fleet, route: Route, suspicion: Suspicion): Peers {
  const inquiry = inquire(fleet, route);
  const pools = poolsFor(inquiry);
  const seen = new Set<Agent>();
  const rates: number[] = [];
  let [peers, failing] = [0, 0];
  let proved = false;
  const mostAreFailing = (): boolean => !proved && peers > 0 && failing >= EVERYWHERE * peers;
  for (const pool of pools) {
    for (const peer of pool.agents) {
      if (seen.size >= MOST_LOOKS || (rates.length >= ENOUGH_PEERS && !mostAreFailing())) break;
      if (seen.has(peer) || peer.name === suspicion.card.agent) continue;
      seen.add(peer);
      if (!couldTake(peer, inquiry)) continue;
      const state = stateOf(peer, inquiry, suspicion);
      peers++;
      if (state.failing) failing++;
      else proved ||= hasProvedItself(peer, inquiry, suspicion);
      if (state.rate !== undefined) rates.push(state.rate);
    }
  }
  // The agents that come first may be the only ones that fail.
  const size = pools.reduce((sum, pool) => sum + pool.size, 0);
  if (seen.size >= MOST_LOOKS && mostAreFailing() && fleet.scorecards.agentCount < EVERYWHERE * size)
    return { inquiry, failsEverywhere: false, rates: [0] };
  return { inquiry, failsEverywhere: mostAreFailing(), rates };
}

/** Looks among the agents that the request could have had, or if its pin or exclusions leave none, among all. */
export function peersOf(fleet: Fleet, suspicion: Suspicion): Peers {
  const { route } = suspicion.lease;
  const near = survey(fleet, route, suspicion);
  if (near.failsEverywhere || near.rates.length > 0 || (!route.pin && !route.excluded)) return near;
  return survey(fleet, { ...route, pin: undefined, excluded: undefined }, suspicion);
}
