import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import type { TaskRow } from "../../core/fleet/rows.js";
import { isVerdict, Rejection } from "../../core/rejection.js";
import type { Command, Turn } from "../../engine/command.js";
import { taskCommand, taskTermsOf } from "../../scheduling/tasks/dispatch.js";
import { payloadText } from "../../scheduling/tasks/payload.js";
import { DeliveryEntity, type DeliveryRow, type TriggerRow } from "../../store/entities/triggers.js";
import { readCreators } from "./creator.js";
import { routeOf } from "./destination.js";
import { TRIGGER_LABEL, termFields } from "./terms.js";

/** What a trigger fires for. */
export type Occasion = (
  | { readonly scheduleTime: number }
  | { readonly eventId: string; readonly eventType: string }
) & {
  /** The failed delivery that this firing runs again, and writes its result into. */
  readonly rerunOf?: DeliveryRow | undefined;
};

/** A delivery, with the refusal that failed it. */
export type Fired = DeliveryRow & { readonly refusal?: Rejection };

/** One firing, ready for the turn that claims its occasion. */
export interface Firing extends Pick<Command<unknown>, "lookups"> {
  readonly weight: number;
  /** Adds the delivery and its task to the turn. If there can be no task, the delivery says why. */
  run(turn: Turn): Fired;
}

export function deliver(
  { draft, carry }: Turn,
  { id: triggerId, creator }: TriggerRow,
  { rerunOf, ...occasion }: Occasion,
  result: Pick<DeliveryRow, "outcome" | "taskId" | "error">,
): Fired {
  const row = {
    id: rerunOf?.id ?? draft.next().id,
    triggerId,
    creator,
    scheduleTime: null,
    eventId: null,
    eventType: null,
    ...occasion,
    ...result,
    createTime: rerunOf?.createTime ?? draft.now,
    rerunTime: rerunOf ? draft.now : null,
  };
  carry({ entity: DeliveryEntity, kind: rerunOf ? "update" : "insert", row });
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
  function failed(turn: Turn, refusal: Rejection): Fired {
    return {
      ...deliver(turn, trigger, occasion, { outcome: "FAILED", taskId: null, error: refusal.message }),
      refusal,
    };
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
