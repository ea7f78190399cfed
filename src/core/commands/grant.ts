import { beginTrials } from "../ejection/lifecycle.js";
import type { Draft } from "../fleet/draft.js";
import type { LeaseRow, Route, Terms, WaitingCall } from "../fleet/rows.js";
import type { Selection } from "../routing/decide.js";
import { startAttempt, termsOfAttempt } from "./task-state.js";

export interface Claim {
  readonly route: Route;
  readonly terms: Terms;
  readonly ttl: number;
  readonly requestKey: string | null;
  /** The open calls that will be told. */
  readonly calls: readonly WaitingCall[];
}

/** Books the selected agent's lowest free slot. */
export function grant(draft: Draft, { agent, matched, reason }: Selection, claim: Claim): LeaseRow {
  const { id, number } = draft.next();
  const { calls } = claim;
  const toldHere = calls.length === 0 || calls.some((call) => call.replica === draft.replica);
  const lease: LeaseRow = {
    id,
    state: "ACTIVE",
    agent: agent.name,
    group: agent.group,
    slot: agent.freeSlot,
    fencingToken: number,
    route: claim.route,
    terms: termsOfAttempt(draft, claim.terms),
    matched,
    reason,
    endpoint: agent.row.endpoint,
    ttl: claim.ttl,
    createTime: draft.now,
    expireTime: draft.now + Math.min(claim.ttl, claim.terms.timeout ?? Infinity),
    endTime: null,
    endCode: null,
    endReason: null,
    result: null,
    graced: false,
    requestKey: claim.requestKey,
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
