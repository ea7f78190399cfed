import type { Context } from "../../../api/context.js";
import { fold } from "../../../core/capability/normalise.js";
import { Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Command } from "../../../engine/command.js";
import type { Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import { EventTypeEntity, SubscriptionEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import { connectionLookup } from "../connections/connection.js";
import { checkDestination, destinationLookups, routeOf } from "../destination.js";
import { checkSameTrigger } from "../retry.js";
import { type Author, newTrigger } from "../trigger.js";
import { selectionOf, subscriptionMessage } from "./message.js";
import { connectionOf, sourceOf } from "./source.js";
import { readMessages } from "./stored.js";

export interface Created {
  readonly subscription: Subscription;
  readonly warnings: string[];
}

/** The command that checks a new subscription and stores it. */
export async function subscriptionCreation(
  context: Context,
  fields: Subscription,
  author: Author,
  requestKey: string | null = null,
): Promise<Command<Created>> {
  const { limits } = context;
  const trigger = newTrigger(fields, "subscription", author.caller);
  const selection = selectionOf(fields, limits);
  const source = await sourceOf(context, fields, author);
  const { eventType } = source;
  const route = await routeOf(context, trigger, author);
  return {
    alone: true,
    lookups: () => [
      connectionLookup("name", source.connection),
      connectionLookup("id", source.connection),
      { entity: SubscriptionEntity },
      ...destinationLookups(trigger),
      { entity: EventTypeEntity, by: { property: "name", values: [eventType.name] } },
    ],
    run(turn) {
      const { draft, found, carry } = turn;
      const connection = connectionOf(source, found(ConnectionEntity), trigger, author.caller);
      if (!eventType.builtIn && found(EventTypeEntity).length === 0)
        throw new Rejection(
          "EVENT_TYPE_NOT_FOUND",
          `event type ${quote(eventType.name)} has just been deleted; put it again`,
        );
      const most = limits.subscriptionsPerNamespace;
      if (found(SubscriptionEntity).length >= most)
        throw new Rejection(
          "SUBSCRIPTION_LIMIT",
          `this namespace is at its limit of ${most} subscriptions; delete one, or raise --subscriptions-per-namespace`,
          { limit: String(most) },
        );
      const warnings = checkDestination(turn, trigger, route, "subscription");
      const origin = { connectionId: connection.id, eventType: eventType.name };
      const row = { ...trigger, ...selection, ...origin, requestKey, id: draft.next().id, createTime: draft.now };
      carry({ entity: SubscriptionEntity, kind: "insert", row });
      const circumstances = { connection: connection.name, blockedReason: "" };
      return { subscription: subscriptionMessage(row, author.caller, circumstances), warnings };
    },
  };
}

/** The answer to a retry of the call that made `earlier`. */
export async function repeatedSubscription(
  context: Context,
  fields: Subscription,
  author: Author,
  earlier: SubscriptionRow,
): Promise<Created> {
  const { filter, inputMapping } = selectionOf(fields, context.limits);
  const subscription = (await readMessages(context, author, [earlier]))(earlier);
  const connection = fold(fields.connection);
  checkSameTrigger(newTrigger(fields, "subscription", author.caller), earlier, {
    connection: [connection, connection === earlier.connectionId ? connection : subscription.connection],
    event_type: [fold(fields.eventType), earlier.eventType],
    filter: [filter, earlier.filter],
    input_mapping: [inputMapping, earlier.inputMapping],
  });
  return { subscription, warnings: [] };
}
