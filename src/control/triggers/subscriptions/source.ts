import type { EntityManager } from "@mikro-orm/core";
import { type Caller, isRestricted } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { normaliseName } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import type { TriggerRow } from "../../../store/entities/triggers.js";
import { connectionNotFound, mayUse } from "../connections/connection.js";
import { findEventType } from "../events/catalog.js";
import type { EventType } from "../events/event-type.js";

type User = Pick<TriggerRow, "principal" | "creator">;

/** Where a subscription or a live test asks for its events from. */
interface Source {
  /** The connection's name or its id. */
  readonly connection: string;
  readonly eventType: EventType;
}

export async function sourceOf(context: Context, fields: Subscription, asker: Asker): Promise<Source> {
  return {
    connection: normaliseName(fields.connection, "subscription.connection"),
    eventType: await findEventType(context, asker, fields.eventType, "subscription.event_type"),
  };
}

function usable(
  row: ConnectionRow | undefined,
  name: string,
  user: User,
  caller: Caller,
  field: string,
): ConnectionRow {
  const known = row && (!isRestricted(caller) || row.requester === caller.principal);
  if (known && row.secret === null)
    throw new Rejection(
      "CONNECTION_PENDING",
      `${field} ${quote(name)} is only a request so far; an admin must supply it by creating a connection of that name`,
      { field },
    );
  if (row && mayUse(row, user)) return row;
  if (!known) throw connectionNotFound(name, field);
  throw new Rejection(
    "CONNECTION_NOT_FOUND",
    `${field} ${quote(name)} is not allowed to ${quote(user.principal)}; an admin can add that to the principals that it allows`,
    { field },
  );
}

/** Reads the connections that have these names or ids. */
export async function readConnections(
  em: EntityManager,
  namespace: string,
  names: readonly string[],
): Promise<(name: string) => ConnectionRow | undefined> {
  const rows = await em.find(ConnectionEntity, { namespace, $or: [{ name: [...names] }, { id: [...names] }] });
  return (text) => rows.find(({ id }) => id === text) ?? rows.find(({ name }) => name === text);
}

/** Refuses a connection from which the user may not have such events. `path` is the subscription's in the request. */
export function checkSource(
  row: ConnectionRow | undefined,
  { connection: name, eventType }: { connection: string; eventType: Pick<EventType, "name" | "provider"> },
  user: User,
  caller: Caller,
  path: string,
): ConnectionRow {
  const connection = usable(row, name, user, caller, `${path}.connection`);
  if (connection.provider === eventType.provider) return connection;
  throw invalid(
    `${path}.event_type`,
    `${quote(eventType.name)} comes from ${eventType.provider}, and the connection is for ${connection.provider}; choose two that agree`,
  );
}

/** The source's connection, if the user may have such events from it. */
export async function connectionOf(
  em: EntityManager,
  source: Source,
  user: User,
  { namespace, caller }: Asker,
): Promise<ConnectionRow> {
  const named = await readConnections(em, namespace, [source.connection]);
  return checkSource(named(source.connection), source, user, caller, "subscription");
}
