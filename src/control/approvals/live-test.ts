import { raw } from "@mikro-orm/core";
import type { Context } from "../../api/context.js";
import type { Limits } from "../../core/limits.js";
import { isVerdict } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import { ApprovalEntity, type ApprovalRow, type LiveTest } from "../../store/entities/approvals.js";
import type { VerifiedEvent } from "../triggers/connections/schemes.js";
import type { EventListener } from "../triggers/intake/arrivals.js";
import { fit } from "../triggers/subscriptions/fitting.js";
import { mapInput } from "../triggers/subscriptions/input.js";
import { passes } from "../triggers/subscriptions/matching.js";
import { approvalNotice, UNTRUSTED } from "./approval.js";
import type { PlanAgain } from "./plan.js";

/** A result is read by a model, so a larger payload or input is cut to this. */
const SHOWN_BYTES = 64 * 1024;
/** The result and its `untrusted_event`. */
const LEVELS_AROUND = 2;

type Ending = Pick<ApprovalRow, "state" | "result" | "error"> & { readonly row: ApprovalRow };

function* resultOf(
  test: LiveTest,
  connectionId: string,
  { names, id, payload }: VerifiedEvent,
  { payloadBytes, jsonDepth }: Limits,
): Sliced<string | undefined> {
  if (test.connectionId !== connectionId || !names.includes(test.eventType)) return undefined;
  if (!(yield* passes(test.filter, payload))) return undefined;
  const bounds = {
    payloadBytes: Math.min(payloadBytes, SHOWN_BYTES),
    jsonDepth: Math.max(1, jsonDepth - LEVELS_AROUND),
  };
  const { input, warnings } = yield* mapInput(test.inputMapping, payload, bounds);
  const event = { event_id: id, input, payload: (yield* fit(payload, bounds)).json };
  return JSON.stringify({ captured: true, notice: UNTRUSTED, untrusted_event: event, warnings });
}

/** Ends the live tests that an event matches, in the event's transaction. */
export function liveTestListener(context: Context, planAgain: PlanAgain): EventListener {
  return async ({ namespace, id: connectionId }) => {
    const running = await context.database
      .forJob("webhooks", namespace)
      .em()
      .find(
        ApprovalEntity,
        { namespace, state: "RUNNING", endTime: { $gt: raw<object, number>("now()") } },
        { orderBy: { id: "asc" } },
      );
    return async (event) => {
      const endings: Ending[] = [];
      for (const row of running) {
        const result =
          row.liveTest && (await context.engine.inSlices(resultOf(row.liveTest, connectionId, event, context.limits)));
        if (!result) continue;
        try {
          // The token, or its leave to use the connection, may have been taken away since the test began.
          await planAgain(context, namespace, row);
          endings.push({ row, state: "SUCCEEDED", result, error: null });
        } catch (error) {
          if (!isVerdict(error)) throw error;
          endings.push({ row, state: "FAILED", result: null, error: error.message });
        }
      }
      return async ({ em, now, notify }) => {
        for (const { row, ...ending } of endings) {
          // Events commit side by side, so this condition is what lets only the first of them end a test.
          const stillRuns = { namespace, id: row.id, state: "RUNNING", endTime: { $gt: now } } as const;
          const ended = { ...ending, endTime: now };
          if (await em.nativeUpdate(ApprovalEntity, stillRuns, ended))
            notify(approvalNotice("~", { ...row, ...ended }, "caproute"));
        }
      };
    };
  };
}
