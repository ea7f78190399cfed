import { type Caller, ROOT } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { Rejection } from "../../core/rejection.js";
import type { ApprovalRow } from "../../store/entities/approvals.js";
import type { PlanAgain } from "../approvals/plan.js";

async function requesterOf({ callers, database }: Context, namespace: string, row: ApprovalRow): Promise<Caller> {
  if (!row.claims) return callers.rebuild(row.tokenId);
  const grantOf = await callers.readGrants(database.for({ namespace, caller: ROOT }).em(), namespace);
  const caller = grantOf(row.claims);
  if (caller?.tokenId === row.tokenId) return caller;
  throw new Rejection("TOKEN_REVOKED", "no binding gives the JWT that asked its role any more");
}

export const planAgain: PlanAgain = async (context, namespace, row) => {
  const caller = await requesterOf(context, namespace, row);
  // The tools' schemas are loaded only by a replica that needs them.
  const { toolsOf } = await import("./catalog.js");
  const tool = toolsOf(caller).find(({ name }) => name === row.tool);
  if (tool?.permission !== "ask")
    throw new Rejection("ROLE_NOT_ALLOWED", `the token that asked may not call ${row.tool}; use a builder token`);
  return tool.plan(JSON.parse(row.arguments), context, { namespace, caller });
};
