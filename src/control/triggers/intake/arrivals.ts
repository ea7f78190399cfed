import type { Context } from "../../../api/context.js";
import { isStorable } from "../../../api/storable.js";
import type { Limits } from "../../../core/limits.js";
import type { Sliced } from "../../../core/slices.js";
import { SubscriptionEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import type { VerifiedEvent } from "../connections/schemes.js";
import { mapInputs } from "../subscriptions/input.js";
import { passes } from "../subscriptions/matching.js";
import { type Prepared, prepareFirings } from "./event-firings.js";
import { type Mark, marksOf } from "./seen-events.js";
import type { Source } from "./sources.js";

/** Runs in an event's transaction, if the event is new. */
export type OnNew = (transaction: Transaction) => Promise<void>;

/** Reads what it needs once for a batch of events. What it answers with is shown each of them before its transaction. */
export type EventListener = (source: Source) => Promise<(event: VerifiedEvent) => Promise<OnNew>>;

/** An event, with all that can be worked out before its transaction. */
export interface Arrival {
  readonly eventId: string;
  readonly marks: readonly Mark[];
  readonly firings: readonly Prepared[];
  readonly onNew: OnNew;
}

/** An event whose subscriptions are known, and whose inputs are still to be made. */
interface Match {
  /** About what its inputs will take. */
  readonly bytes: number;
  prepare(): Promise<Arrival>;
}

function* wanting(subscriptions: readonly SubscriptionRow[], event: VerifiedEvent): Sliced<SubscriptionRow[]> {
  const found: SubscriptionRow[] = [];
  for (const row of subscriptions)
    if (event.names.includes(row.eventType) && (yield* passes(row.filter, event.payload))) found.push(row);
  return found;
}

function* firingsOf(
  subscriptions: readonly SubscriptionRow[],
  { id: eventId, payload }: VerifiedEvent,
  limits: Limits,
): Sliced<Prepared[]> {
  const mappings = subscriptions.map(({ inputMapping }) => inputMapping);
  const inputs = yield* mapInputs(mappings, payload, limits);
  const wanted = subscriptions.map((subscription, at) => ({ subscription, eventId, input: inputs[at] as string }));
  return yield* prepareFirings(wanted, limits);
}

/** Makes as many queries for many events of one connection as for one. */
export async function matchEvents(
  context: Context,
  listener: EventListener,
  source: Source,
  events: readonly VerifiedEvent[],
): Promise<Match[]> {
  const { engine, limits } = context;
  const { namespace, id: connectionId } = source;
  const em = context.database.forJob("webhooks", namespace).em();
  const eventType = [...new Set(events.flatMap(({ names }) => names))].filter(isStorable);
  const where = { namespace, connectionId, eventType, paused: false };
  const subscriptions = await em.find(SubscriptionEntity, where, { orderBy: { id: "asc" }, disableIdentityMap: true });
  const listen = await listener(source);
  return Promise.all(
    events.map(async (event) => {
      const matching = await engine.inSlices(wanting(subscriptions, event));
      const prepare = async (): Promise<Arrival> => ({
        eventId: event.id,
        marks: await engine.inSlices(marksOf(connectionId, event)),
        firings: await engine.inSlices(firingsOf(matching, event, limits)),
        onNew: await listen(event),
      });
      return { bytes: matching.length * Math.min(event.bytes, limits.payloadBytes), prepare };
    }),
  );
}
