import type { Context } from "../../api/context.js";
import { enumFilter, idOf } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { ADMINS, implement, READERS, type Rpc } from "../../api/service.js";
import { storedPage } from "../../api/stored-page.js";
import { ApprovalService, type ApprovalState, ApprovalStateSchema } from "../../gen/caproute/v1/approval_pb.js";
import { ApprovalEntity, type ApprovalRow } from "../../store/entities/approvals.js";
import { type Fragment, instant, sql } from "../../store/fragment.js";
import { databaseNow } from "../../store/now.js";
import { approvalAsSeenBy, approvalMessage, approvalNotFound, asOf } from "./approval.js";
import { decide } from "./decide.js";
import type { PlanAgain } from "./plan.js";

/** The rows that `asOf` gives this state. */
function inState(state: ApprovalRow["state"], now: number): Fragment {
  const ended = sql`end_time <= ${instant(now)}`;
  if (state === "PENDING" || state === "RUNNING") return sql`state = ${state} and not ${ended}`;
  if (state === "EXPIRED") return sql`state = 'PENDING' and ${ended}`;
  return state === "SUCCEEDED" ? sql`state = ${state} or state = 'RUNNING' and ${ended}` : sql`state = ${state}`;
}

export function approvalService(context: Context, planAgain: PlanAgain): Rpc[] {
  return implement(ApprovalService, {
    getApproval: {
      roles: READERS,
      async handle(request, call) {
        const id = idOf(request.approvalId, "approval_id");
        const lane = context.database.for(call);
        const row = await lane.em().findOne(ApprovalEntity, { namespace: call.namespace, id });
        if (!row) throw approvalNotFound(id);
        return { approval: approvalAsSeenBy(call.caller, asOf(row, await databaseNow(lane))) };
      },
    },
    listApprovals: {
      roles: READERS,
      async handle(request, call) {
        const { caller } = call;
        const pager = pagerOf(request, "approvals");
        const state = enumFilter<typeof ApprovalState>(ApprovalStateSchema, request.state, "state");
        const now = await databaseNow(context.database.for(call));
        const listing = { asker: call, pager, first: "newest", filters: state ? [inState(state, now)] : [] } as const;
        const { items, nextPageToken } = await storedPage(context, ApprovalEntity, listing);
        return { approvals: items.map((row) => approvalAsSeenBy(caller, asOf(row, now))), nextPageToken };
      },
    },
    decideApproval: {
      roles: ADMINS,
      handle: async (request, call) => ({ approval: approvalMessage(await decide(context, planAgain, request, call)) }),
    },
  });
}
