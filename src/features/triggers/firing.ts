import type { JsonObject } from "@bufbuild/protobuf";
import type { TaskRow } from "../../core/fleet/rows.js";
import { isVerdict, Rejection } from "../../core/rejection.js";
import type { Command, Turn } from "../../turn/command.js";
import type { Context } from "../context.js";
import { taskCommand, taskTermsOf } from "../tasks/dispatch.js";
import { payloadText } from "../tasks/payload.js";
import { readCreators } from "./creator.js";
import { routeOf } from "./destination.js";
import { DeliveryEntity, type DeliveryRow, type TriggerRow } from "./entities.js";
import { TRIGGER_LABEL, termFields } from "./terms.js";

/** What a trigger fires for. */
export type Occasion = { readonly scheduleTime: number } | { readonly eventId: string; readonly eventType: string };

/** One firing, ready for the turn that claims its occasion. */
export interface Firing extends Pick<Command<unknown>, "lookups"> {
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

/** Checks the task as a Dispatch by the creator as it stands. The rules are asked when it runs. */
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

  let command: Command<TaskRow>;
  try {
    const caller = (await readCreators(context, namespace, [trigger]))(trigger);
    if (caller instanceof Rejection) throw caller;
    const route = await routeOf(context, trigger, { namespace, caller });
    const fields = termFields(trigger.terms);
    const labels = { ...fields.labels, [TRIGGER_LABEL]: trigger.id };
    const checked = taskTermsOf({ ...fields, labels, workloadId: trigger.workloadId ?? undefined }, { caller });
    const terms = { ...checked.terms, scheduleId: "scheduleTime" in occasion ? trigger.id : undefined };
    command = taskCommand({ ...checked, route, terms, requestKey: null }, payloadText(input, "input", context.limits));
  } catch (error) {
    if (!isVerdict(error)) throw error;
    return { weight: 1, run: (turn) => failed(turn, error) };
  }

  return {
    weight: command.weight ?? 1,
    lookups: command.lookups,
    run(turn) {
      try {
        const { id } = turn.draft.attempt(() => command.run(turn));
        return deliver(turn, trigger, occasion, { outcome: "DISPATCHED", taskId: id, error: null });
      } catch (error) {
        if (!isVerdict(error)) throw error;
        return failed(turn, error);
      }
    },
  };
}
