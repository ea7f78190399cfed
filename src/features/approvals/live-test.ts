import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { raw } from "@mikro-orm/core";
import type { Limits } from "../../core/limits.js";
import { isVerdict } from "../../core/rejection.js";
import type { Lookup, Turn } from "../../turn/command.js";
import type { Context } from "../context.js";
import { jsonFault } from "../triggers/subscriptions/input-fault.js";
import { matchEvent } from "../triggers/subscriptions/matching.js";
import { approvalLookup, asOf, UNTRUSTED } from "./approval.js";
import { ApprovalEntity, type ApprovalRow, type LiveTest } from "./entities.js";
import { planAgain } from "./plan.js";

/** A result is read by a model, so a larger payload or input is left out of it. */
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

function shown(json: JsonObject, { jsonDepth }: Limits): JsonValue {
  const fault = jsonFault(json, { payloadBytes: SHOWN_BYTES, jsonDepth });
  return fault ? `left out: it ${fault}` : json;
}

function resultOf(
  test: LiveTest,
  { connectionId, names, id, payload }: OfferedEvent,
  limits: Limits,
): string | undefined {
  if (test.connectionId !== connectionId || !names.includes(test.eventType)) return undefined;
  const { matched, input, warnings } = matchEvent(test, payload);
  if (!matched) return undefined;
  const event = { event_id: id, input: shown(input, limits), payload: shown(payload, limits) };
  return JSON.stringify({ captured: true, notice: UNTRUSTED, untrusted_event: event, warnings });
}

export async function offerToLiveTests(context: Context, namespace: string, event: OfferedEvent): Promise<Captures> {
  const running = await context.database.orm.em
    .fork()
    .find(ApprovalEntity, { namespace, state: "RUNNING", endTime: { $gt: raw<object, number>("now()") } });
  const endings: Ending[] = [];
  for (const row of running) {
    const result = row.liveTest && resultOf(row.liveTest, event, context.limits);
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
