import { Rejection } from "../../core/rejection.js";
import type { PlanAgain } from "../approvals/plan.js";

export const planAgain: PlanAgain = async (context, namespace, row) => {
  const caller = await context.callers.rebuild(row.tokenId);
  // The tools' schemas are loaded only by a replica that needs them.
  const { toolsOf } = await import("./catalog.js");
  const tool = toolsOf(caller).find(({ name }) => name === row.tool);
  if (tool?.permission !== "ask")
    throw new Rejection("ROLE_NOT_ALLOWED", `the token that asked may not call ${row.tool}; use a builder token`);
  return tool.plan(JSON.parse(row.arguments), context, { namespace, caller });
};
