import type { Agent } from "../fleet/agent.js";
import type { Fleet } from "../fleet/fleet.js";
import type { LeaseRow, Route, ScorecardRow } from "../fleet/rows.js";
import { patternsOf } from "../fleet/scorecards.js";
import { couldTake, ejectionsFrom } from "../routing/gates.js";
import { type Inquiry, inquire, matchedPatterns, poolsFor } from "../routing/inquiry.js";
import { endsInStreak, lastFailedInStreak, rateOf } from "./evidence.js";

/** A sample of a large fleet says as much as all of it. */
const ENOUGH_PEERS = 32;
const MOST_LOOKS = 1_000;
/** Streaks this far apart can be of one outage. */
const OUTAGE_SLACK = 1_000;

/** A failure that makes a scorecard look bad. */
export interface Suspicion {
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
  /** How many are ejected, or in a streak of failures. */
  readonly failing: number;
  /** The mean share of failures of the rest. Undefined if there are none. */
  readonly rate: number | undefined;
}

export function counted(card: ScorecardRow, ignored: string | undefined): ScorecardRow["results"] {
  return card.results.filter((caller) => caller !== ignored);
}

/** The peer's share of failures, or undefined if it is failing now. */
function rateOfPeer(
  peer: Agent,
  inquiry: Inquiry,
  { card, lease, ignored, quietSince }: Suspicion,
): number | undefined {
  if (ejectionsFrom(peer, inquiry).some(({ caller }) => caller === null || caller === card.caller)) return undefined;
  const own = inquiry.fleet.scorecards.find(peer.name, patternsOf(matchedPatterns(peer, inquiry)), card.caller);
  if (!own) return 0;
  const results = counted(own, ignored);
  // One that has recovered was still failing when this work began, if the failure is a late one of an outage.
  const since = endsInStreak(results) ? quietSince : lease.createTime - OUTAGE_SLACK;
  return lastFailedInStreak(results) && own.failureTime >= since ? undefined : rateOf(results);
}

function survey(fleet: Fleet, route: Route, suspicion: Suspicion): Peers {
  const inquiry = inquire(fleet, route);
  const seen = new Set<Agent>();
  let [failing, sound, sum] = [0, 0, 0];
  for (const pool of poolsFor(inquiry)) {
    for (const peer of pool.agents) {
      if (seen.size >= MOST_LOOKS || sound >= ENOUGH_PEERS) break;
      if (seen.has(peer) || peer.name === suspicion.card.agent) continue;
      seen.add(peer);
      if (!couldTake(peer, inquiry)) continue;
      const rate = rateOfPeer(peer, inquiry, suspicion);
      if (rate === undefined) failing++;
      else [sound, sum] = [sound + 1, sum + rate];
    }
  }
  return { inquiry, failing, rate: sound === 0 ? undefined : sum / sound };
}

/** Looks among the agents that the request could have had, or if its pin or exclusions leave none, among all. */
export function peersOf(fleet: Fleet, suspicion: Suspicion): Peers {
  const { route } = suspicion.lease;
  const near = survey(fleet, route, suspicion);
  if (near.failing > 0 || near.rate !== undefined || (!route.pin && !route.excluded)) return near;
  return survey(fleet, { ...route, pin: undefined, excluded: undefined }, suspicion);
}
