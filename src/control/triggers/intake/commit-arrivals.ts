import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import type { Transaction } from "../../../store/transaction.js";
import { markOf } from "../connections/keyring.js";
import { goodSecrets } from "../connections/secrets.js";
import { reportDelivered } from "../shared/delivered.js";
import type { Fired } from "../shared/firing.js";
import type { Arrival } from "./arrivals.js";
import { stageFirings, weightOfAll } from "./event-firings.js";
import { markNew } from "./seen-events.js";
import type { Source } from "./sources.js";

/** Commits the new events with their deliveries, in one transaction. The answer leaves out those that are repeats. */
export async function commitArrivals(
  context: Context,
  { namespace, id, mark }: Source,
  arrivals: readonly Arrival[],
): Promise<Map<Arrival, Fired[]>> {
  if (arrivals.length === 0) return new Map();
  const { engine } = context;
  const firingsOf = (some: readonly Arrival[]) => some.flatMap(({ firings }) => firings);
  let fresh: Arrival[] = [];
  async function stage(transaction: Transaction) {
    const connection = await transaction.em.findOne(ConnectionEntity, { id });
    if (!connection || !goodSecrets(connection, transaction.now).map(markOf).includes(mark))
      throw new Rejection("SIGNATURE_INVALID", "the connection's secret has just changed; sign with the new one");
    fresh = await markNew(transaction, arrivals);
    for (const { onNew } of fresh) await onNew(transaction);
    return stageFirings(context, transaction, connection, firingsOf(fresh));
  }
  const options = { shared: true, weight: weightOfAll(firingsOf(arrivals)) };
  const fired = await engine.transact<Fired[]>(namespace, stage, options);
  reportDelivered(engine, fired);
  // No two new events have one id.
  return new Map(fresh.map((arrival) => [arrival, fired.filter(({ eventId }) => eventId === arrival.eventId)]));
}
