import type { JsonObject } from "@bufbuild/protobuf";
import { raw } from "@mikro-orm/core";
import type { Context } from "../../api/context.js";
import type { Limits } from "../../core/limits.js";
import { isVerdict } from "../../core/rejection.js";
import type { Lookup, Turn } from "../../engine/command.js";
import { ApprovalEntity, type ApprovalRow, type LiveTest } from "../../store/entities/approvals.js";
import { fit } from "../triggers/subscriptions/fitting.js";
import { mapInput } from "../triggers/subscriptions/input.js";
import { passes } from "../triggers/subscriptions/matching.js";
import { approvalLookup, asOf, UNTRUSTED } from "./approval.js";
import { planAgain } from "./plan.js";

/** A result is read by a model, so a larger payload or input is cut to this. */
const SHOWN_BYTES = 64 * 1024;

export interface OfferedEvent {
  readonly connectionId: string;
  readonly names: readonly string[];
  readonly id: string;
  readonly payload: JsonObject;
}

/** The live tests that an event matches. */
export interface Captures {
  /** What the event's command must look up. */
  readonly lookups: readonly Lookup[];
  /** Ends those that still run, in the event's turn. */
  run(turn: Turn): void;
}

type Ending = Pick<ApprovalRow, "id" | "state" | "result" | "error">;

async function resultOf(
  test: LiveTest,
  { connectionId, names, id, payload }: OfferedEvent,
  { payloadBytes, jsonDepth }: Limits,
): Promise<string | undefined> {
  if (test.connectionId !== connectionId || !names.includes(test.eventType)) return undefined;
  if (!(await passes(test.filter, payload))) return undefined;
  const bounds = { payloadBytes: Math.min(payloadBytes, SHOWN_BYTES), jsonDepth };
  const { input, warnings } = mapInput(test.inputMapping, payload, bounds);
  const event = { event_id: id, input, payload: fit(payload, bounds).json };
  return JSON.stringify({ captured: true, notice: UNTRUSTED, untrusted_event: event, warnings });
}

export async function offerToLiveTests(context: Context, namespace: string, event: OfferedEvent): Promise<Captures> {
  const running = await context.database.orm.em
    .fork()
    .find(ApprovalEntity, { namespace, state: "RUNNING", endTime: { $gt: raw<object, number>("now()") } });
  const endings: Ending[] = [];
  for (const row of running) {
    const result = row.liveTest && (await resultOf(row.liveTest, event, context.limits));
    if (!result) continue;
    try {
      // The token, or its leave to use the connection, may have been taken away since the test began.
      await planAgain(context, namespace, row);
      endings.push({ id: row.id, state: "SUCCEEDED", result, error: null });
    } catch (error) {
      if (!isVerdict(error)) throw error;
      endings.push({ id: row.id, state: "FAILED", result: null, error: error.message });
    }
  }

  function run({ draft: { now }, found, carry }: Turn): void {
    for (const ending of endings) {
      const row = found(ApprovalEntity).find(({ id }) => id === ending.id);
      if (row && asOf(row, now).state === "RUNNING")
        carry({ entity: ApprovalEntity, kind: "update", row: { ...ending, endTime: now } });
    }
  }
  return { lookups: endings.map(({ id }) => approvalLookup(id)), run };
}
