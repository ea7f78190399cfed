import { normaliseName } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Command } from "../../../turn/command.js";
import { isRestricted } from "../../caller.js";
import type { Context } from "../../context.js";
import { connectionLookup, connectionNotFound, mayUse } from "../connections/connection.js";
import { ConnectionEntity, type ConnectionRow } from "../connections/entities.js";
import { SubscriptionEntity } from "../entities.js";
import { findEventType } from "../events/catalog.js";
import { EventTypeEntity } from "../events/event-type.js";
import { type Author, checkDestination, type NewTrigger, newTrigger, routeOf } from "../trigger.js";
import { selectionOf, subscriptionMessage } from "./message.js";

const FIELD = "subscription.connection";

export interface Created {
  readonly subscription: Subscription;
  readonly warnings: string[];
}

function usable(row: ConnectionRow | undefined, name: string, trigger: NewTrigger, { caller }: Author): ConnectionRow {
  const known = row && (!isRestricted(caller) || row.requester === caller.principal);
  if (known && row.secret === null)
    throw new Rejection(
      "CONNECTION_PENDING",
      `${FIELD} ${quote(name)} is only a request so far; an admin must supply it with CreateConnection`,
      { field: FIELD },
    );
  if (row && mayUse(row, trigger)) return row;
  if (!known) throw connectionNotFound(name, FIELD);
  throw new Rejection(
    "CONNECTION_NOT_FOUND",
    `${FIELD} ${quote(name)} is not allowed to ${quote(trigger.principal)}; an admin can add that to its allowed_principals`,
    { field: FIELD },
  );
}

/** The command that checks a new subscription and stores it. Its connection goes by its name or its id. */
export async function subscriptionCreation(
  context: Context,
  fields: Subscription,
  author: Author,
): Promise<Command<Created>> {
  const { limits } = context;
  const name = normaliseName(fields.connection, FIELD);
  const typeName = normaliseName(fields.eventType, "subscription.event_type");
  const trigger = newTrigger(fields, "subscription", author.caller);
  const selection = selectionOf(fields, limits);
  const eventType = await findEventType(context, author.namespace, typeName, "subscription.event_type");
  const route = await routeOf(context, trigger, author);
  return {
    alone: true,
    lookups: () => [
      connectionLookup("name", name),
      connectionLookup("id", name),
      { entity: SubscriptionEntity },
      { entity: EventTypeEntity, by: { property: "name", values: [eventType.name] } },
    ],
    run({ draft, found, carry }) {
      const rows = found(ConnectionEntity);
      const connection = usable(rows.find(({ id }) => id === name) ?? rows[0], name, trigger, author);
      if (connection.provider !== eventType.provider)
        throw invalid(
          "subscription.event_type",
          `${quote(typeName)} comes from ${eventType.provider}, and the connection is for ${connection.provider}; choose two that agree`,
        );
      if (eventType.provider !== "GITHUB" && found(EventTypeEntity).length === 0)
        throw new Rejection(
          "EVENT_TYPE_NOT_FOUND",
          `event type ${quote(typeName)} has just been deleted; put it again`,
        );
      const most = limits.subscriptionsPerNamespace;
      if (found(SubscriptionEntity).length >= most)
        throw new Rejection(
          "SUBSCRIPTION_LIMIT",
          `this namespace is at its limit of ${most} subscriptions; delete one, or raise --subscriptions-per-namespace`,
          { limit: String(most) },
        );
      const warnings = checkDestination(draft.fleet, route, "subscription");
      const source = { connectionId: connection.id, eventType: eventType.name };
      const row = { ...trigger, ...selection, ...source, id: draft.next().id, createTime: draft.now };
      carry({ entity: SubscriptionEntity, kind: "insert", row });
      return { subscription: subscriptionMessage(row, connection.name), warnings };
    },
  };
}
