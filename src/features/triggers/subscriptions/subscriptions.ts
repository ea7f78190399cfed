import type { JsonObject } from "@bufbuild/protobuf";
import type { Subscription, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Command, Turn } from "../../../turn/command.js";
import type { Context } from "../../context.js";
import { idOf, required } from "../../fields.js";
import { pagerOf } from "../../paging.js";
import { ADMINS, type Handlers, READERS } from "../../service.js";
import { ConnectionEntity } from "../connections/entities.js";
import { SubscriptionEntity, type SubscriptionRow } from "../entities.js";
import { findEventType } from "../events/catalog.js";
import { type Author, ownedBy, ownTrigger } from "../trigger.js";
import { subscriptionCreation } from "./creation.js";
import { inputFault } from "./input-fault.js";
import { matchEvent } from "./matching.js";
import { selectionOf, subscriptionMessage } from "./message.js";

const ID_FIELD = "subscription_id";

export async function listSubscriptions(
  { database, turns }: Context,
  paging: { pageSize: number; pageToken: string },
  author: Author,
): Promise<{ subscriptions: Subscription[]; nextPageToken: string }> {
  const { namespace } = author;
  const pager = pagerOf(paging, "subscriptions");
  await turns.catchUp(namespace);
  const em = database.orm.em.fork();
  const where = { ...ownedBy(author), id: { $gt: pager.after ?? "" } };
  const rows = await em.find(SubscriptionEntity, where, { orderBy: { id: "asc" }, limit: pager.size + 1 });
  const { items, nextPageToken } = pager.cut(rows, ({ id }) => id);
  const connections = await em.find(ConnectionEntity, { namespace, id: items.map((row) => row.connectionId) });
  const names = new Map(connections.map(({ id, name }) => [id, name]));
  return {
    subscriptions: items.map((row) => subscriptionMessage(row, names.get(row.connectionId) ?? "")),
    nextPageToken,
  };
}

export async function findSubscription({ database }: Context, text: string, author: Author): Promise<Subscription> {
  const { namespace } = author;
  const id = idOf(text, ID_FIELD);
  const em = database.orm.em.fork();
  const row = ownTrigger(await em.findOne(SubscriptionEntity, { namespace, id }), id, ID_FIELD, author);
  const connection = await em.findOne(ConnectionEntity, { namespace, id: row.connectionId });
  return subscriptionMessage(row, connection?.name ?? "");
}

/** The command that runs `change` on one of the author's subscriptions. */
function changing<Result>(
  text: string,
  author: Author,
  change: (turn: Turn, row: SubscriptionRow) => Result,
): Command<Result> {
  const id = idOf(text, ID_FIELD);
  return {
    alone: true,
    lookups: () => [{ entity: SubscriptionEntity, by: { property: "id", values: [id] } }, { entity: ConnectionEntity }],
    run: (turn) => change(turn, ownTrigger(turn.found(SubscriptionEntity)[0], id, ID_FIELD, author)),
  };
}

export function subscriptionPausing(
  id: string,
  paused: boolean,
  author: Author,
): Command<{ subscription: Subscription }> {
  return changing(id, author, ({ found, carry }, row) => {
    carry({ entity: SubscriptionEntity, kind: "update", row: { id: row.id, paused } });
    const connection = found(ConnectionEntity).find((each) => each.id === row.connectionId);
    return { subscription: subscriptionMessage({ ...row, paused }, connection?.name ?? "") };
  });
}

export function subscriptionDeletion(id: string, author: Author): Command<Record<string, never>> {
  return changing(id, author, ({ carry }, row) => {
    carry({ entity: SubscriptionEntity, kind: "delete", row });
    return {};
  });
}

export async function dryRunSubscription(
  context: Context,
  request: { subscription?: Subscription | undefined; payload?: JsonObject | undefined },
  { namespace }: Author,
): Promise<{ matched: boolean; input: JsonObject | undefined; warnings: string[] }> {
  const subscription = required(request.subscription, "subscription");
  const selection = selectionOf(subscription, context.limits);
  await context.turns.catchUp(namespace);
  const { sample } = await findEventType(context, namespace, subscription.eventType, "subscription.event_type");
  const { matched, input, warnings } = matchEvent(selection, request.payload ?? sample);
  const fault = inputFault(input, context.limits);
  if (!fault) return { matched, input, warnings };
  return { matched, input: undefined, warnings: [...warnings, `the delivery would fail: ${fault}`] };
}

export function subscriptionHandlers(context: Context) {
  const { turns } = context;
  return {
    createSubscription: {
      roles: ADMINS,
      handle: async ({ subscription }, call) =>
        turns.submit(call.namespace, await subscriptionCreation(context, required(subscription, "subscription"), call)),
    },
    listSubscriptions: { roles: READERS, handle: (request, call) => listSubscriptions(context, request, call) },
    setSubscriptionState: {
      roles: ADMINS,
      handle: ({ subscriptionId, paused }, call) =>
        turns.submit(call.namespace, subscriptionPausing(subscriptionId, paused, call)),
    },
    deleteSubscription: {
      roles: ADMINS,
      handle: ({ subscriptionId }, call) => turns.submit(call.namespace, subscriptionDeletion(subscriptionId, call)),
    },
    dryRunSubscription: { roles: READERS, handle: (request, call) => dryRunSubscription(context, request, call) },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
