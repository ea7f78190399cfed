import { setImmediate } from "node:timers/promises";
import type { Context } from "../../../api/context.js";
import type { Limits } from "../../../core/limits.js";
import { SubscriptionEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import type { VerifiedEvent } from "../connections/schemes.js";
import { mapInput } from "../subscriptions/input.js";
import { passes } from "../subscriptions/matching.js";
import { type Prepared, prepareFirings, type Wanted } from "./event-firings.js";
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

async function wantedBy(
  subscriptions: readonly SubscriptionRow[],
  { id: eventId, names, payload }: VerifiedEvent,
  limits: Limits,
): Promise<Wanted[]> {
  const inputs = new Map<string, Wanted["input"]>();
  const wanted: Wanted[] = [];
  for (const subscription of subscriptions) {
    const { eventType, filter, inputMapping } = subscription;
    if (!names.includes(eventType) || !(await passes(filter, payload))) continue;
    // Cutting a large event takes tens of milliseconds, so other calls get a turn, and equal mappings share the work.
    await setImmediate();
    const mapping = JSON.stringify(inputMapping);
    const input = inputs.get(mapping) ?? mapInput(inputMapping, payload, limits).input;
    inputs.set(mapping, input);
    wanted.push({ subscription, eventId, input });
  }
  return wanted;
}

/** Makes as many queries for many events of one connection as for one. */
export async function prepareArrivals(
  context: Context,
  listener: EventListener,
  source: Source,
  events: readonly VerifiedEvent[],
): Promise<Arrival[]> {
  const { namespace, id: connectionId } = source;
  const em = context.database.forJob("webhooks", namespace).em();
  const where = { namespace, connectionId, paused: false };
  const subscriptions = await em.find(SubscriptionEntity, where, { orderBy: { id: "asc" } });
  const matches = await Promise.all(
    events.map(async (event) => ({ event, wanted: await wantedBy(subscriptions, event, context.limits) })),
  );
  const listen = await listener(source);
  return Promise.all(
    matches.map(async ({ event, wanted }) => ({
      eventId: event.id,
      marks: marksOf(connectionId, event),
      firings: await prepareFirings(wanted, context.limits),
      onNew: await listen(event),
    })),
  );
}
