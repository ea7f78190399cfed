import { beginTrials } from "../ejection/lifecycle.js";
import type { Draft } from "../fleet/draft.js";
import type { Route, Terms } from "../fleet/rows/request.js";
import type { LeaseRow, WaitingCall } from "../fleet/rows/work.js";
import type { Selection } from "../routing/decide.js";
import { charge } from "./charges.js";
import { startAttempt, termsOfAttempt } from "./task-state.js";

interface Booking {
  readonly route: Route;
  readonly terms: Terms;
  readonly ttl: number;
  readonly requestKey: string | null;
  /** The open calls that will be told. */
  readonly calls: readonly WaitingCall[];
}

function takeTurn(draft: Draft, preference: string): void {
  const { splits, byName } = draft.fleet.preferences;
  const count = splits.get(preference)?.count ?? 0;
  if (count === 0) for (const name of [...splits.keys()]) if (!byName.has(name)) draft.remove("split", name);
  draft.put("split", { preference, count: count + 1 });
}

/** Books the selected agent's lowest free slot, and charges its quotas. */
export function grant(draft: Draft, { agent, matched, reason, split }: Selection, booking: Booking): LeaseRow {
  const terms = termsOfAttempt(draft, booking.terms);
  const placed = { route: booking.route, terms, agent: agent.name, group: agent.group };
  const estimates = draft.fleet.quotas.byName.size > 0 ? charge(draft, placed) : [];
  if (split !== undefined) takeTurn(draft, split);
  const { id, number } = draft.next();
  const { calls } = booking;
  const toldHere = calls.length === 0 || calls.some((call) => call.replica === draft.replica);
  const lease: LeaseRow = {
    id,
    state: "ACTIVE",
    agent: agent.name,
    group: agent.group,
    slot: agent.freeSlot,
    fencingToken: number,
    route: booking.route,
    terms: estimates.length > 0 ? Object.assign({}, terms, { estimates }) : terms,
    matched,
    reason,
    endpoint: agent.row.endpoint,
    ttl: booking.ttl,
    createTime: draft.now,
    expireTime: draft.now + Math.min(booking.ttl, booking.terms.timeout ?? Infinity),
    endTime: null,
    endCode: null,
    endReason: null,
    result: null,
    graced: false,
    requestKey: booking.requestKey,
    callId: (calls.length === 1 && calls[0]?.id) || null,
    awaitedBy: toldHere ? null : calls.map((call) => call.replica),
  };
  if (agent.lastLease > 0) draft.keepForUndo("lastLease", agent.name);
  else draft.put("lastLease", { agent: agent.name, fencingToken: number });
  draft.put("lease", lease);
  beginTrials(draft, lease);
  startAttempt(draft, lease);
  return lease;
}
