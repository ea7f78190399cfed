import type { Context } from "../../api/context.js";
import { required } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { watchChanges } from "../../api/watch.js";
import { Rejection } from "../../core/rejection.js";
import { ApprovalEntity, type ApprovalRow } from "../../store/entities/approvals.js";
import { databaseNow } from "../../store/now.js";
import { approvalNotFound, asOf } from "./approval.js";

/** Approvals are not in the change log, so a wait reads its row again this often. */
const POLL_MS = 250;

export type ApprovalReader = (id: string, maxWait: number, call: Call) => Promise<ApprovalRow>;

/** Reads one of the calling token's approvals, waiting until it has ended or has moved to another state. */
export function approvalReader(context: Context): ApprovalReader {
  const { database, limits } = context;
  const watch = watchChanges(context, () => undefined);
  const waitsByToken = new Map<string, number>();

  function count(token: string, step: number): void {
    const waits = (waitsByToken.get(token) ?? 0) + step;
    if (waits > limits.pendingApprovals)
      throw new Rejection("OVERLOADED", `this token already has ${waits - 1} waits open; retry when one has ended`);
    if (waits > 0) waitsByToken.set(token, waits);
    else waitsByToken.delete(token);
  }

  return async (id, maxWait, call) => {
    const tokenId = required(call.caller.tokenId, "token");
    async function read(): Promise<ApprovalRow> {
      const now = await databaseNow(context.database.for(call));
      const row = await database.for(call).em().findOne(ApprovalEntity, { namespace: call.namespace, id, tokenId });
      if (!row) throw approvalNotFound(id);
      return asOf(row, now);
    }

    const deadline = performance.now() + maxWait;
    let row = await read();
    const { state } = row;
    if (maxWait === 0 || (state !== "PENDING" && state !== "RUNNING")) return row;
    count(`${call.namespace} ${tokenId}`, 1);
    let pauses: ReturnType<typeof watch> | undefined;
    try {
      pauses = watch(call, id);
      while (row.state === state && performance.now() < deadline) {
        await pauses.next(POLL_MS);
        pauses.checkOpen();
        row = await read();
      }
      return row;
    } finally {
      pauses?.end();
      count(`${call.namespace} ${tokenId}`, -1);
    }
  };
}
