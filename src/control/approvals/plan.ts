import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { Rejection } from "../../core/rejection.js";
import type { Command } from "../../engine/command.js";
import type { ApprovalRow, LiveTest } from "../../store/entities/approvals.js";

/** A change that is made in the turn that approves it. */
export interface Write {
  readonly command: Command<unknown>;
  /** What the agent is told, given what the command returned. */
  report(returned: unknown): JsonObject;
}

/** What a checked call would do. */
export interface Plan {
  readonly summary: readonly string[];
  readonly nextTimes?: readonly number[];
  readonly effect: Write | { readonly liveTest: LiveTest; readonly millis: number };
}

/** Checks a stored call's token and arguments as they stand now. */
export async function planAgain(context: Context, namespace: string, row: ApprovalRow): Promise<Plan> {
  const caller = await context.callers.rebuild(row.tokenId);
  // The tools' schemas are loaded only by a replica that needs them.
  const { toolsOf } = await import("../tools/catalog.js");
  const tool = toolsOf(caller).find(({ name }) => name === row.tool);
  if (tool?.permission !== "ask")
    throw new Rejection("ROLE_NOT_ALLOWED", `the token that asked may not call ${row.tool}; use a builder token`);
  return tool.plan(JSON.parse(row.arguments), context, { namespace, caller });
}
