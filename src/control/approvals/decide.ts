import type { EntityManager } from "@mikro-orm/core";
import type { Context } from "../../api/context.js";
import { boundedText, idOf } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { transactAs } from "../../api/transact-as.js";
import { isVerdict, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { DecideApprovalRequest } from "../../gen/caproute/v1/approval_pb.js";
import { ApprovalEntity, type ApprovalRow } from "../../store/entities/approvals.js";
import { databaseNow } from "../../store/now.js";
import type { Transaction } from "../../store/transaction.js";
import { approvalNotFound, approvalNotice, asOf } from "./approval.js";
import type { Plan, PlanAgain } from "./plan.js";

async function readPending(em: EntityManager, namespace: string, id: string, now: number): Promise<ApprovalRow> {
  const row = await em.findOne(ApprovalEntity, { namespace, id });
  if (!row) throw approvalNotFound(id);
  const { state } = asOf(row, now);
  if (state === "PENDING") return row;
  const problem = state === "EXPIRED" ? "has expired" : `is already decided, and is ${state}`;
  throw new Rejection("APPROVAL_NOT_PENDING", `approval ${quote(id)} ${problem}; the agent can ask again`, { state });
}

/** Decides in the transaction of what was approved: it has both run and ended, or neither. */
export async function decide(
  context: Context,
  planAgain: PlanAgain,
  request: DecideApprovalRequest,
  call: Call,
): Promise<ApprovalRow> {
  const { namespace, caller } = call;
  const { database, engine } = context;
  const id = idOf(request.approvalId, "approval_id");
  const comment = boundedText(request.comment, "comment", 1_024);

  async function settle(
    { em, now, notify }: Transaction,
    outcome: Partial<ApprovalRow>,
  ): Promise<{ result: ApprovalRow }> {
    const row = await readPending(em, namespace, id, now);
    const decision = { decider: caller.principal, decideTime: now, endTime: now, comment };
    Object.assign(row, decision, outcome);
    notify(approvalNotice("~", row, caller.principal));
    return { result: row };
  }

  function approve({ effect }: Plan): Promise<ApprovalRow> {
    return transactAs<ApprovalRow>({ engine }, { namespace, caller }, async (transaction) => {
      if ("liveTest" in effect) {
        const { liveTest, millis } = effect;
        return settle(transaction, { state: "RUNNING", liveTest, endTime: transaction.now + millis });
      }
      const { reply, finish } = await effect.write(transaction);
      const { result } = await settle(transaction, { state: "SUCCEEDED", result: JSON.stringify(reply) });
      return {
        run(turn) {
          finish(turn);
          return result;
        },
      };
    });
  }

  if (!request.approve) return transactAs({ engine }, call, (transaction) => settle(transaction, { state: "DENIED" }));
  await engine.catchUp(namespace);
  const row = await readPending(database.for(call).em(), namespace, id, await databaseNow(database.for(call)));
  try {
    return await approve(await planAgain(context, namespace, row));
  } catch (error) {
    if (!isVerdict(error)) throw error;
    // If another admin came first, this fails too, and says so.
    return transactAs({ engine }, call, (transaction) =>
      settle(transaction, { state: "FAILED", error: error.message }),
    );
  }
}
