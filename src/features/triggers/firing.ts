import type { JsonObject } from "@bufbuild/protobuf";
import { dispatch, type TaskRequest } from "../../core/commands/tasks.js";
import { isVerdict, type Rejection } from "../../core/rejection.js";
import type { Turn } from "../../turn/command.js";
import type { Context } from "../context.js";
import { HOUR } from "../fields.js";
import { DEFAULT_TTL, termsOf } from "../leases/request.js";
import { PayloadEntity, payloadText, weightOf } from "../tasks/payload.js";
import { DeliveryEntity, type DeliveryRow, type TriggerRow } from "./entities.js";
import { routeOf } from "./trigger.js";

/** What a trigger fires for. */
export type Occasion = { readonly scheduleTime: number } | { readonly eventId: string; readonly eventType: string };

/** One firing, ready for the turn that claims its occasion. */
export interface Firing {
  readonly weight: number;
  /** Adds the delivery and its task to the turn. If there can be no task, the delivery says why. */
  run(turn: Turn): DeliveryRow;
}

export function deliver(
  { draft, carry }: Turn,
  { id: triggerId, creator }: TriggerRow,
  occasion: Occasion,
  result: Pick<DeliveryRow, "outcome" | "taskId" | "error">,
): DeliveryRow {
  const row = {
    id: draft.next().id,
    triggerId,
    creator,
    scheduleTime: null,
    eventId: null,
    eventType: null,
    ...occasion,
    ...result,
    createTime: draft.now,
  };
  carry({ entity: DeliveryEntity, kind: "insert", row });
  return row;
}

/** Checks that the creator's token still stands and works out the task. The rules are asked when it runs. */
export async function prepareFiring(
  context: Context,
  namespace: string,
  trigger: TriggerRow,
  occasion: Occasion,
  input: JsonObject,
): Promise<Firing> {
  function failed(turn: Turn, error: Rejection): DeliveryRow {
    return deliver(turn, trigger, occasion, { outcome: "FAILED", taskId: null, error: error.message });
  }

  let request: TaskRequest;
  let text: string;
  try {
    const caller = await context.callers.rebuild(trigger.tokenId ?? undefined);
    const route = await routeOf(context, trigger, { namespace, caller });
    const terms = {
      ...termsOf({ priority: 0, labels: { trigger: trigger.id } }, { caller }),
      workloadId: trigger.workloadId ?? undefined,
    };
    request = { route, terms, ttl: DEFAULT_TTL, maxWait: HOUR, waitForAgent: false, maxAttempts: 1, requestKey: null };
    text = payloadText(input, "input", context.limits);
  } catch (error) {
    if (!isVerdict(error)) throw error;
    return { weight: 1, run: (turn) => failed(turn, error) };
  }

  return {
    weight: weightOf(text),
    run(turn) {
      try {
        const { id } = turn.draft.attempt(() => dispatch(turn.draft, request)).task;
        turn.carry({ entity: PayloadEntity, kind: "insert", row: { id, input: text, output: null } });
        return deliver(turn, trigger, occasion, { outcome: "DISPATCHED", taskId: id, error: null });
      } catch (error) {
        if (!isVerdict(error)) throw error;
        return failed(turn, error);
      }
    },
  };
}
