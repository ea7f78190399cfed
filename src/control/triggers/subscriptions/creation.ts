import type { Context } from "../../../api/context.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { save } from "../../../api/resource/write.js";
import { canonical } from "../../../core/capability/normalise.js";
import type { Limits } from "../../../core/limits.js";
import { Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { EventTypeEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import type { EventType } from "../events/event-type.js";
import { checkDestination, readDestination } from "../shared/destination.js";
import { checkSameTrigger } from "../shared/retry.js";
import { checkNameFree, newTrigger } from "../shared/trigger.js";
import type { Write } from "../shared/write.js";
import { selectionOf } from "./message.js";
import { subscriptionReply, subscriptions } from "./resource.js";
import { connectionOf, sourceOf } from "./source.js";

async function checkStillExists({ em, namespace }: Transaction, { name, builtIn }: EventType): Promise<void> {
  if (builtIn || (await em.count(EventTypeEntity, { namespace, name })) > 0) return;
  throw new Rejection("EVENT_TYPE_NOT_FOUND", `event type ${quote(name)} has just been deleted; put it again`);
}

/** An event reads all the subscriptions to its type at once, so together they may take this many of the largest payloads. */
const PAYLOADS_IN_ALL = 32;
const USED = `select count(*)::int as count,
    coalesce(sum(octet_length(filter::text) + octet_length(input_mapping::text) + octet_length(terms::text)), 0)::float8 as bytes
  from subscription where namespace = ?`;

/** `more` is how many are still to be added, less those to be deleted. The last one may pass the limit of bytes. */
export async function checkRoom({ em, namespace }: Transaction, limits: Limits, more = 1): Promise<void> {
  const [{ count, bytes }] = await em.execute<[{ count: number; bytes: number }]>(USED, [namespace]);
  const [most, mostBytes] = [limits.subscriptionsPerNamespace, PAYLOADS_IN_ALL * limits.payloadBytes];
  if (count + more > most)
    throw new Rejection(
      "SUBSCRIPTION_LIMIT",
      `this namespace is at its limit of ${most} subscriptions; delete one, or raise --subscriptions-per-namespace`,
      { limit: String(most) },
    );
  if (bytes >= mostBytes + (more > 0 ? 0 : limits.payloadBytes))
    throw new Rejection(
      "SUBSCRIPTION_LIMIT",
      `this namespace's subscriptions are at their limit of ${mostBytes} bytes; delete one with large literals, or raise --payload-bytes`,
      { limit: String(mostBytes) },
    );
}

/** Checks a new subscription and stores it. */
export async function subscriptionCreation(
  context: Context,
  fields: Subscription,
  author: Asker,
  requestKey: string | null = null,
): Promise<Write<{ subscription: Subscription }>> {
  const { limits } = context;
  const { caller } = author;
  const trigger = newTrigger(fields, "subscription", caller);
  const selection = selectionOf(fields, limits);
  const source = await sourceOf(context, fields, author);
  return async (transaction) => {
    const { em, now } = transaction;
    const destination = await readDestination(em, trigger, author);
    const connection = await connectionOf(em, source, trigger, author);
    await checkStillExists(transaction, source.eventType);
    await checkNameFree(transaction, subscriptions, trigger.name);
    await checkRoom(transaction, limits);
    const origin = { connectionId: connection.id, eventType: source.eventType.name };
    const row = { ...trigger, ...selection, ...origin, requestKey, id: transaction.newId(), createTime: now };
    const record = save(subscriptions, transaction, caller, undefined, row);
    return {
      reply: subscriptionReply(row, caller, { connection: connection.name, blockedReason: "" }),
      finish(turn) {
        const warnings = checkDestination(turn.draft, trigger, destination, "subscription");
        record(turn);
        return warnings;
      },
    };
  };
}

/** The answer to a retry of the call that made `earlier`. */
export async function repeatedSubscription(
  context: Context,
  fields: Subscription,
  author: Asker,
  earlier: SubscriptionRow,
): Promise<{ subscription: Subscription }> {
  const { filter, inputMapping } = selectionOf(fields, context.limits);
  const circumstances = (await subscriptions.related(context, author, [earlier]))(earlier);
  const connection = canonical(fields.connection);
  checkSameTrigger(newTrigger(fields, "subscription", author.caller), earlier, {
    connection: [connection, connection === earlier.connectionId ? connection : circumstances.connection],
    event_type: [canonical(fields.eventType), earlier.eventType],
    filter: [filter, earlier.filter],
    input_mapping: [inputMapping, earlier.inputMapping],
  });
  return subscriptionReply(earlier, author.caller, circumstances);
}
