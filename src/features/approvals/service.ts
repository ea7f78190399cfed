import type { FilterQuery } from "@mikro-orm/core";
import { databaseNow } from "../../db/now.js";
import { ApprovalService, ApprovalState } from "../../gen/caproute/v1/approval_pb.js";
import type { Stored } from "../../turn/entities.js";
import type { Context } from "../context.js";
import { enumName } from "../fields.js";
import { pagerOf } from "../paging.js";
import { ADMINS, implement, READERS, type Rpc } from "../service.js";
import { approvalMessage, asOf } from "./approval.js";
import { decide } from "./decide.js";
import { ApprovalEntity, type ApprovalRow } from "./entities.js";

/** The rows that `asOf` gives this state. */
function inState(state: ApprovalRow["state"], now: number): FilterQuery<Stored<ApprovalRow>> {
  if (state === "PENDING" || state === "RUNNING") return { state, endTime: { $gt: now } };
  if (state === "EXPIRED") return { state: "PENDING", endTime: { $lte: now } };
  return state === "SUCCEEDED" ? { $or: [{ state }, { state: "RUNNING", endTime: { $lte: now } }] } : { state };
}

export function approvalService(context: Context): Rpc[] {
  return implement(ApprovalService, {
    listApprovals: {
      roles: READERS,
      async handle(request, { namespace, caller }) {
        const { after, size, cut } = pagerOf(request, "approvals");
        const state = request.state ? enumName(ApprovalState, request.state, "state") : undefined;
        await context.turns.catchUp(namespace);
        const now = await databaseNow(context.database);
        const where = [{ namespace }, after ? { id: { $lt: after } } : {}, state ? inState(state, now) : {}];
        const rows = await context.database.orm.em
          .fork()
          .find(ApprovalEntity, { $and: where }, { orderBy: { id: "desc" }, limit: size + 1 });
        const { items, nextPageToken } = cut(rows, (row) => row.id);
        // Arguments, summaries and results hold tasks' inputs and events' payloads, which viewers do not see.
        const withheld = caller.role === "VIEWER" ? { arguments: "{}", summary: [], result: null } : {};
        return { approvals: items.map((row) => approvalMessage({ ...asOf(row, now), ...withheld })), nextPageToken };
      },
    },
    decideApproval: {
      roles: ADMINS,
      handle: async (request, call) => ({ approval: approvalMessage(await decide(context, request, call)) }),
    },
  });
}
