import type { Context } from "../../../api/context.js";
import type { Limits } from "../../../core/limits.js";
import { mapInSlices, type Sliced } from "../../../core/slices.js";
import type { Command, Turn } from "../../../engine/command.js";
import { weightOf } from "../../../scheduling/tasks/payload.js";
import type { ConnectionRow } from "../../../store/entities/connections.js";
import { type DeliveryRow, SubscriptionEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { shutOutReason } from "../connections/connection.js";
import {
  type CheckedInput,
  checkInput,
  deliver,
  type Fired,
  type Firing,
  type Occasion,
  readFirings,
} from "../shared/firing.js";

/** An event, as one subscription wants it. */
export interface Wanted {
  readonly subscription: SubscriptionRow;
  readonly eventId: string;
  /** As JSON text. */
  readonly input: string;
  /** The failed delivery that this runs again. */
  readonly rerunOf?: DeliveryRow;
}

export interface Prepared extends Wanted {
  readonly occasion: Occasion;
  readonly checked: CheckedInput;
  readonly weight: number;
}

/** Comes before the transaction, which would otherwise hold a connection while large inputs are checked. */
export function prepareFirings(wanted: readonly Wanted[], limits: Limits): Sliced<Prepared[]> {
  return mapInSlices(wanted, (one) => {
    const { subscription, eventId, input, rerunOf } = one;
    const occasion = { eventId, eventType: subscription.eventType, rerunOf };
    // A firing that fails writes its input too.
    return { ...one, occasion, checked: checkInput(input, limits), weight: weightOf(input) };
  });
}

export function weightOfAll(prepared: readonly Prepared[]): number {
  return prepared.reduce((sum, { weight }) => sum + weight, 1);
}

function fire(
  turn: Turn,
  connection: ConnectionRow,
  { subscription, input, rerunOf, occasion }: Prepared,
  firing: Firing,
): Fired {
  const error = shutOutReason(connection, subscription);
  const fired = error
    ? deliver(turn, subscription, occasion, { outcome: "FAILED", taskId: null, error })
    : firing.run(turn);
  const { id, outcome } = fired;
  if (!rerunOf && outcome === "FAILED") turn.history.insert("keptInput", { id, input });
  if (rerunOf && outcome !== "FAILED") turn.history.delete("keptInput", id);
  return fired;
}

/** Fires those subscriptions that have not been paused or deleted since they were read, with their authority of now. */
export async function stageFirings(
  context: Context,
  transaction: Transaction,
  connection: ConnectionRow,
  prepared: readonly Prepared[],
): Promise<Command<Fired[]> | { result: Fired[] }> {
  const { em, namespace } = transaction;
  const id = [...new Set(prepared.map(({ subscription }) => subscription.id))];
  const where = { namespace, id, paused: false };
  const rows =
    prepared.length > 0 ? await em.find(SubscriptionEntity, where, { fields: ["id"], disableIdentityMap: true }) : [];
  const active = new Set(rows.map(({ id }) => id));
  const firings = prepared.filter(({ subscription }) => active.has(subscription.id));
  if (firings.length === 0) return { result: [] };
  const prepare = await readFirings(context, transaction, [
    ...new Set(firings.map(({ subscription }) => subscription)),
  ]);
  const ready = await context.engine.inSlices(
    mapInSlices(firings, (one) => ({ one, firing: prepare(one.subscription, one.occasion, one.checked) })),
  );
  return {
    weight: weightOfAll(firings),
    run: (turn) => mapInSlices(ready, ({ one, firing }) => fire(turn, connection, one, firing)),
  };
}
