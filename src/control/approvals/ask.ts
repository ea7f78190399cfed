import type { JsonObject } from "@bufbuild/protobuf";
import { claimsOf } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { required, SECOND } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import { transactAs } from "../../api/transact-as.js";
import { Rejection } from "../../core/rejection.js";
import { compareText } from "../../core/words.js";
import { ApprovalEntity, type ApprovalRow } from "../../store/entities/approvals.js";
import { approvalNotice } from "./approval.js";
import type { Plan } from "./plan.js";

/** The same text for the same arguments, in whatever order their keys came. */
function canonical(values: JsonObject): string {
  return JSON.stringify(values, (_, value: unknown) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)))
      : value,
  );
}

/** Stores a checked call for a person to decide, unless the same one already waits. */
export function ask(
  { engine, limits }: Context,
  call: { readonly tool: string; readonly values: JsonObject; readonly plan: Plan },
  { namespace, caller }: Asker,
): Promise<ApprovalRow> {
  const { tool, plan } = call;
  const tokenId = required(caller.tokenId, "token");
  const text = canonical(call.values);
  return transactAs<ApprovalRow>({ engine }, { namespace, caller }, async (transaction) => {
    const { em, now } = transaction;
    const pending = await em.find(ApprovalEntity, { namespace, tokenId, state: "PENDING", endTime: { $gt: now } });
    const same = pending.find((row) => row.tool === tool && row.arguments === text);
    if (same) return { result: same };
    if (pending.length >= limits.pendingApprovals)
      throw new Rejection(
        "APPROVAL_LIMIT",
        `this token already has ${limits.pendingApprovals} approvals pending; wait until a person decides one, or raise --pending-approvals`,
        { limit: String(limits.pendingApprovals) },
      );
    const expireTime = now + limits.approvalSeconds * SECOND;
    const row: ApprovalRow = {
      id: transaction.newId(),
      state: "PENDING",
      tool,
      arguments: text,
      requester: caller.principal,
      tokenId,
      claims: claimsOf(caller),
      summary: plan.summary,
      nextTimes: plan.nextTimes ?? [],
      createTime: now,
      expireTime,
      endTime: expireTime,
      decider: null,
      decideTime: null,
      comment: "",
      result: null,
      error: null,
      liveTest: null,
    };
    em.persist(em.create(ApprovalEntity, { namespace, ...row }));
    transaction.notify(approvalNotice("+", row, caller.principal));
    return { result: row };
  });
}
