import type { Caller } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import { pagerOf } from "../../../api/paging.js";
import type { Asker, Names, Resource } from "../../../api/resource/declaration.js";
import { etagFor } from "../../../api/resource/etag.js";
import { mentioning, storedPage } from "../../../api/stored-page.js";
import { type Subscription, SubscriptionSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import { SubscriptionEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import { shutOutReason } from "../connections/connection.js";
import { readBlocks } from "../shared/creator.js";
import { ownedBy, SEARCHED, TRIGGER_RESOURCE } from "../shared/trigger.js";
import { type Circumstances, subscriptionMessage } from "./message.js";
import { troublesOf } from "./trouble.js";

type CircumstancesOf = (row: SubscriptionRow) => Circumstances;

async function readCircumstances(
  context: Context,
  asker: Asker,
  rows: readonly SubscriptionRow[],
): Promise<CircumstancesOf> {
  const { namespace } = asker;
  const blockOf = await readBlocks(context, asker, rows);
  const troubles = await troublesOf(context, asker, rows);
  const where = { namespace, id: rows.map(({ connectionId }) => connectionId) };
  const found = await context.database.for(asker).em().find(ConnectionEntity, where);
  const connections = new Map(found.map((connection) => [connection.id, connection]));
  return (row) => {
    const connection = connections.get(row.connectionId);
    const blockedReason = blockOf(row) || (connection ? shutOutReason(connection, row) : "");
    return { connection: connection?.name ?? "", blockedReason, trouble: troubles.get(row.id) };
  };
}

export const subscriptions: Resource<SubscriptionRow, typeof SubscriptionSchema, CircumstancesOf> &
  Names<"subscription", "id"> = {
  ...TRIGGER_RESOURCE,
  kind: "subscription",
  schema: SubscriptionSchema,
  home: { entity: SubscriptionEntity, checkUnused: null },
  fields: {
    ...TRIGGER_RESOURCE.fields,
    connectionId: "shown",
    eventType: "shown",
    filter: "shown",
    inputMapping: "secret",
  },
  related: readCircumstances,
  message: (row, { caller, related }) => subscriptionMessage(row, caller, related(row)),
  page(context, request, author) {
    const pager = pagerOf(request, "subscriptions");
    const filters = [...ownedBy(author), ...mentioning(request, [...SEARCHED, "event_type"])];
    return storedPage(context, SubscriptionEntity, { asker: author, pager, first: "oldest", filters });
  },
};

/** The reply to a write. */
export function subscriptionReply(
  row: SubscriptionRow,
  caller: Caller,
  circumstances: Circumstances,
): { subscription: Subscription } {
  const etag = etagFor(subscriptions, row, caller);
  return { subscription: { ...subscriptionMessage(row, caller, circumstances), etag } };
}
