import type { Context } from "../../api/context.js";
import { boundedText, idOf } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { isVerdict, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import type { DecideApprovalRequest } from "../../gen/caproute/v1/approval_pb.js";
import { ApprovalEntity, type ApprovalRow } from "../../store/entities/approvals.js";
import { approvalLookup, approvalNotFound, asOf } from "./approval.js";
import { planAgain, type Write } from "./plan.js";

function pendingIn({ found, draft }: Turn, id: string): ApprovalRow {
  const row = found(ApprovalEntity).find((approval) => approval.id === id);
  if (!row) throw approvalNotFound(id);
  const { state } = asOf(row, draft.now);
  if (state === "PENDING") return row;
  const problem = state === "EXPIRED" ? "has expired" : `is already decided, and is ${state}`;
  throw new Rejection("APPROVAL_NOT_PENDING", `approval ${quote(id)} ${problem}; the agent can ask again`, { state });
}

/** Decides under the namespace's lock, and in the commit of what was approved: it has both run and ended, or neither. */
export async function decide(context: Context, request: DecideApprovalRequest, call: Call): Promise<ApprovalRow> {
  const { namespace, caller } = call;
  const id = idOf(request.approvalId, "approval_id");
  const comment = boundedText(request.comment, "comment", 1_024);

  function record(turn: Turn, outcome: Partial<ApprovalRow>): ApprovalRow {
    const { now } = turn.draft;
    const pending = pendingIn(turn, id);
    const changes = { id, decider: caller.principal, decideTime: now, endTime: now, comment, ...outcome };
    turn.carry({ entity: ApprovalEntity, kind: "update", row: changes });
    return { ...pending, ...changes };
  }

  function inTurn(run: (turn: Turn) => ApprovalRow): Promise<ApprovalRow> {
    return context.engine.submit(namespace, { alone: true, lookups: () => [approvalLookup(id)], run });
  }

  function recordWith({ command, report }: Write): Promise<ApprovalRow> {
    return context.engine.submit(namespace, {
      ...command,
      alone: true,
      lookups: (fleet) => [...(command.lookups?.(fleet) ?? []), approvalLookup(id)],
      run: (turn) => record(turn, { state: "SUCCEEDED", result: JSON.stringify(report(command.run(turn))) }),
    });
  }

  if (!request.approve) return inTurn((turn) => record(turn, { state: "DENIED" }));
  const row = await inTurn((turn) => pendingIn(turn, id));
  try {
    const { effect } = await planAgain(context, namespace, row);
    if ("command" in effect) return await recordWith(effect);
    const { liveTest, millis } = effect;
    return await inTurn((turn) => record(turn, { state: "RUNNING", liveTest, endTime: turn.draft.now + millis }));
  } catch (error) {
    if (!isVerdict(error)) throw error;
    // If another admin came first, this fails too, and says so.
    return inTurn((turn) => record(turn, { state: "FAILED", error: error.message }));
  }
}
