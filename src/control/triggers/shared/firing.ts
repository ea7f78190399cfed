import { type Span, SpanStatusCode } from "@opentelemetry/api";
import type { Context } from "../../../api/context.js";
import type { TaskRow } from "../../../core/fleet/rows/work.js";
import type { Limits } from "../../../core/limits.js";
import { isVerdict, Rejection } from "../../../core/rejection.js";
import { atOnce } from "../../../core/slices.js";
import type { Command, Turn } from "../../../engine/command.js";
import { taskCommand, taskTermsOf } from "../../../scheduling/tasks/dispatch.js";
import { checkPayloadBytes } from "../../../scheduling/tasks/payload.js";
import type { DeliveryRow, TriggerRow } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { traceUnder } from "../../../telemetry/context.js";
import { readCreators } from "./creator.js";
import { readDestinations } from "./destination.js";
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

/** One firing, ready for the turn that commits it. */
export interface Firing {
  readonly weight: number;
  /** Adds the delivery and its task to the turn. If there can be no task, the delivery says why. */
  run(turn: Turn): Fired;
}

export function deliver(
  { draft, history, notify }: Turn,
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
  if (rerunOf) history.update("delivery", row.id, { ...result, rerunTime: row.rerunTime });
  else history.insert("delivery", row);
  notify(["delivery", rerunOf ? "~" : "+", row.id, row]);
  return row;
}

/** The firing that runs `command`. If that is a refusal, or is refused, the delivery fails. */
function firingOf(trigger: TriggerRow, occasion: Occasion, command: Command<TaskRow> | Rejection): Firing {
  const failed = (turn: Turn, refusal: Rejection): Fired => ({
    ...deliver(turn, trigger, occasion, { outcome: "FAILED", taskId: null, error: refusal.message }),
    refusal,
  });
  if (command instanceof Rejection) return { weight: 1, run: (turn) => failed(turn, command) };
  return {
    weight: command.weight ?? 1,
    run(turn) {
      try {
        const { id } = turn.draft.attempt(() => atOnce(command.run(turn)));
        return deliver(turn, trigger, occasion, { outcome: "DISPATCHED", taskId: id, error: null });
      } catch (error) {
        if (!isVerdict(error)) throw error;
        return failed(turn, error);
      }
    },
  };
}

/** A span that is never ended is never sent, so a firing that is undone leaves none. */
function ending(span: Span, { weight, run }: Firing): Firing {
  return {
    weight,
    run(turn) {
      const fired = run(turn);
      turn.onceStored(() => {
        span.setAttributes({ "caproute.delivery.id": fired.id, "error.type": fired.refusal?.reason });
        if (fired.refusal) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      });
      return fired;
    },
  };
}

/** A task's input as it is stored, or why it cannot be. */
export type CheckedInput = string | Rejection;

/** Its depth is not checked: an event is cut to the limit, and a trigger may have been stored under a higher one. */
export function checkInput(input: string, limits: Limits): CheckedInput {
  try {
    return checkPayloadBytes(input, "input", limits);
  } catch (error) {
    if (!isVerdict(error)) throw error;
    return error;
  }
}

/** Checks a trigger's task as a Dispatch by its creator. The rules are asked when the firing runs. */
export type PrepareFiring = (trigger: TriggerRow, occasion: Occasion, input: CheckedInput) => Firing;

/** Reads the tokens, workloads and workflows that firings of these triggers need, with at most one query for each kind. */
export async function readFirings(
  context: Context,
  { em, namespace }: Transaction,
  triggers: readonly TriggerRow[],
): Promise<PrepareFiring> {
  const creatorOf = await readCreators(context, em, namespace, triggers);
  const destinationOf = await readDestinations(em, namespace, triggers);

  function prepare(trigger: TriggerRow, occasion: Occasion, input: CheckedInput, span: Span | undefined): Firing {
    const caller = creatorOf(trigger);
    if (caller instanceof Rejection) return firingOf(trigger, occasion, caller);
    try {
      const { route, workflow } = destinationOf(trigger, caller);
      const fields = termFields(trigger.terms);
      const labels = { ...fields.labels, [TRIGGER_LABEL]: trigger.id };
      const checked = taskTermsOf({ ...fields, labels, workloadId: trigger.workloadId ?? undefined }, { caller });
      const terms = {
        ...checked.terms,
        ...(span && traceUnder(span)),
        scheduleId: "scheduleTime" in occasion ? trigger.id : undefined,
      };
      if (input instanceof Rejection) throw input;
      return firingOf(
        trigger,
        occasion,
        taskCommand({ ...checked, route, terms, requestKey: null }, input, { workflow }),
      );
    } catch (error) {
      if (!isVerdict(error)) throw error;
      return firingOf(trigger, occasion, error);
    }
  }

  return (trigger, occasion, input) => {
    const attributes = { "caproute.namespace": namespace, "caproute.trigger.id": trigger.id };
    const span = context.tracer?.startSpan("firing", { root: true, attributes });
    const firing = prepare(trigger, occasion, input, span);
    return span ? ending(span, firing) : firing;
  };
}
