import type { Context } from "../../../api/context.js";
import type { Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import type { SubscriptionRow } from "../../../store/entities/triggers.js";
import { shutOutReason } from "../connections/connection.js";
import { readBlocks } from "../creator.js";
import type { Author } from "../trigger.js";
import { subscriptionMessage } from "./message.js";

/** Reads what these subscriptions depend on. The answer makes the message of one of them. */
export async function readMessages(
  context: Context,
  { namespace, caller }: Author,
  rows: readonly SubscriptionRow[],
): Promise<(row: SubscriptionRow) => Subscription> {
  const blockOf = await readBlocks(context, namespace, rows);
  const where = { namespace, id: rows.map(({ connectionId }) => connectionId) };
  const found = await context.database.orm.em.fork().find(ConnectionEntity, where);
  const connections = new Map(found.map((connection) => [connection.id, connection]));
  return (row) => {
    const connection = connections.get(row.connectionId);
    const blockedReason = blockOf(row) || (connection ? shutOutReason(connection, row) : "");
    return subscriptionMessage(row, caller, { connection: connection?.name ?? "", blockedReason });
  };
}
