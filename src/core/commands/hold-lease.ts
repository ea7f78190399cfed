import type { Draft } from "../fleet/draft.js";
import type { Costs } from "../fleet/rows/policy.js";
import type { LeaseRow, Result } from "../fleet/rows/work.js";
import { invalid, Rejection } from "../rejection.js";
import { missingAuthority } from "../routing/gate-authorized.js";
import { inquire, principalOfGroup, principalWords } from "../routing/inquiry.js";
import { endLease } from "./end-lease.js";
import { noteHeard } from "./streams.js";
import { deadlineOf } from "./task-state.js";

export function leaseEnded(
  lease: Pick<LeaseRow, "id" | "state" | "endReason">,
  remedy = "stop the work and lease again",
): Rejection {
  const how = lease.state === "EXPIRED" ? "has expired" : `was ${lease.state.toLowerCase()}`;
  const why = lease.endReason && lease.state !== "EXPIRED" ? ` (${lease.endReason})` : "";
  return new Rejection("LEASE_ENDED", `lease ${lease.id} ${how}${why}; ${remedy}`, {
    leaseId: lease.id,
    state: lease.state,
  });
}

export function release(draft: Draft, lease: LeaseRow, result?: Result, used?: Costs): LeaseRow {
  const isPlain = lease.terms.taskId === undefined;
  if (result && !isPlain)
    throw invalid(
      "result",
      `is set, but ${lease.id} runs a task; leave it out, since the task's agent reports how it went`,
    );
  if (lease.state !== "ACTIVE") return lease;
  return endLease(draft, lease, { state: "RELEASED", reason: null, succeeded: isPlain, result, used });
}

/** Returns the rejection for lost authority instead of throwing it, because the revocation has to be committed. */
export function renew(draft: Draft, lease: LeaseRow, ttl = lease.ttl): LeaseRow | Rejection {
  if (lease.state !== "ACTIVE") throw leaseEnded(lease);
  const inquiry = inquire(draft.fleet, lease.route);
  const [lost] = missingAuthority(lease.group, inquiry);
  if (lost) {
    // The assignee reads the reason too.
    const who = principalWords(lost.principal ?? "", { ...inquiry, reader: principalOfGroup(lease.group) });
    const reason = `${who} is no longer authorized to use ${lost.capability} through ${lease.group}`;
    endLease(draft, lease, { state: "REVOKED", reason: { code: "AUTHORITY_LOST", text: reason } });
    return new Rejection("AUTHORITY_LOST", `lease ${lease.id} is revoked: ${reason}; stop the work`, {
      leaseId: lease.id,
    });
  }
  // Whoever renews has heard of the lease, so no cancelled call may take it back.
  const renewed = {
    ...lease,
    ttl,
    expireTime: Math.min(draft.now + ttl, deadlineOf(lease)),
    graced: false,
    callId: null,
    awaitedBy: null,
  };
  draft.put("lease", renewed);
  if (lease.terms.taskId !== undefined) noteHeard(draft, lease.agent, lease.fencingToken);
  return renewed;
}
