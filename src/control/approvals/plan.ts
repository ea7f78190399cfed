import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import type { ApprovalRow, LiveTest } from "../../store/entities/approvals.js";
import type { Write } from "../triggers/shared/write.js";

/** What a checked call would do. */
export interface Plan {
  readonly summary: readonly string[];
  readonly nextTimes?: readonly number[];
  /** A write is made in the transaction that approves it, and its reply is what the agent is told. */
  readonly effect: { readonly write: Write<JsonObject> } | { readonly liveTest: LiveTest; readonly millis: number };
}

/** Checks a stored call's token and arguments as they are now. */
export type PlanAgain = (context: Context, namespace: string, row: ApprovalRow) => Promise<Plan>;
