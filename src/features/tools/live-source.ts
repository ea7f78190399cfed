import { normaliseName } from "../../core/capability/normalise.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { Subscription } from "../../gen/caproute/v1/trigger_pb.js";
import type { LiveTest } from "../approvals/entities.js";
import type { Context } from "../context.js";
import { connectionNotFound, maySee, mayUse } from "../triggers/connections/connection.js";
import { ConnectionEntity } from "../triggers/connections/entities.js";
import { findEventType } from "../triggers/events/catalog.js";
import { selectionOf } from "../triggers/subscriptions/message.js";
import type { Author } from "../triggers/trigger.js";

/** Checks the events that a live test asks for. Unlike a subscription, it has no task to check. */
export async function liveTestOf(
  context: Context,
  fields: Subscription,
  { namespace, caller }: Author,
): Promise<LiveTest> {
  const { filter, inputMapping } = selectionOf(fields, context.limits);
  const type = await findEventType(context, namespace, fields.eventType);
  const name = normaliseName(fields.connection, "connection");
  const row = await context.database.orm.em.fork().findOne(ConnectionEntity, { namespace, name });
  if (row?.secret === null && maySee(row, caller))
    throw new Rejection(
      "CONNECTION_PENDING",
      `connection ${quote(name)} is only a request; wait until a person supplies it`,
    );
  if (!row || !mayUse(row, { principal: caller.principal, creator: caller.principal }))
    throw connectionNotFound(name, "connection");
  if (row.provider !== type.provider)
    throw invalid(
      "event_type",
      `is from ${type.provider}, but the connection is to ${row.provider}; choose a pair that fit`,
    );
  return { connectionId: row.id, eventType: type.name, filter, inputMapping };
}
