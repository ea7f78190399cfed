import type { JsonObject } from "@bufbuild/protobuf";
import { normaliseName } from "../../../core/capability/normalise.js";
import type { Subscription, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Turn } from "../../../turn/command.js";
import type { Context } from "../../context.js";
import { idOf, required } from "../../fields.js";
import { pagerOf } from "../../paging.js";
import { ADMINS, type Handlers, READERS } from "../../service.js";
import { ConnectionEntity } from "../connections/entities.js";
import { SubscriptionEntity, type SubscriptionRow } from "../entities.js";
import { findEventType } from "../events/catalog.js";
import { type Author, ownedBy, ownTrigger } from "../trigger.js";
import { type Created, creation } from "./creation.js";
import { inputFault } from "./input-fault.js";
import { matchEvent } from "./matching.js";
import { selectionOf, subscriptionMessage } from "./message.js";

const ID_FIELD = "subscription_id";

/** Makes every check of `createSubscription`, and stores nothing. */
export async function checkSubscription(
  context: Context,
  subscription: Subscription,
  author: Author,
): Promise<{ warnings: string[] }> {
  const command = await creation(context, subscription, author);
  const { warnings } = await context.turns.submit(author.namespace, { ...command, dryRun: true });
  return { warnings };
}

export async function createSubscription(
  context: Context,
  subscription: Subscription,
  author: Author,
): Promise<Created> {
  return context.turns.submit(author.namespace, await creation(context, subscription, author));
}

export async function listSubscriptions(
  { database, turns }: Context,
  paging: { pageSize: number; pageToken: string },
  author: Author,
): Promise<{ subscriptions: Subscription[]; nextPageToken: string }> {
  const { namespace } = author;
  const pager = pagerOf(paging, "subscriptions");
  await turns.read(namespace, () => undefined);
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

/** Runs `work` on one of the author's subscriptions, under the namespace's lock. */
async function withSubscription<Result>(
  { turns }: Context,
  text: string,
  author: Author,
  work: (row: SubscriptionRow, connection: string, turn: Turn) => Result,
): Promise<Result> {
  const id = idOf(text, ID_FIELD);
  return turns.submit(author.namespace, {
    alone: true,
    lookups: () => [{ entity: SubscriptionEntity, by: { property: "id", values: [id] } }, { entity: ConnectionEntity }],
    run(turn) {
      const row = ownTrigger(turn.found(SubscriptionEntity)[0], id, ID_FIELD, author);
      return work(row, turn.found(ConnectionEntity).find((each) => each.id === row.connectionId)?.name ?? "", turn);
    },
  });
}

export function findSubscription(context: Context, id: string, author: Author): Promise<Subscription> {
  return withSubscription(context, id, author, subscriptionMessage);
}

export function setSubscriptionPaused(
  context: Context,
  id: string,
  paused: boolean,
  author: Author,
): Promise<{ subscription: Subscription }> {
  return withSubscription(context, id, author, (row, connection, { carry }) => {
    carry({ entity: SubscriptionEntity, kind: "update", row: { id: row.id, paused } });
    return { subscription: subscriptionMessage({ ...row, paused }, connection) };
  });
}

export function deleteSubscription(context: Context, id: string, author: Author): Promise<Record<string, never>> {
  return withSubscription(context, id, author, (row, _connection, { carry }) => {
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
  const typeName = normaliseName(subscription.eventType, "subscription.event_type");
  await context.turns.read(namespace, () => undefined);
  const { sample } = await findEventType(context, namespace, typeName, "subscription.event_type");
  const { matched, input, warnings } = matchEvent(selection, request.payload ?? sample);
  const fault = inputFault(input, context.limits);
  if (!fault) return { matched, input, warnings };
  return { matched, input: undefined, warnings: [...warnings, `the delivery would fail: ${fault}`] };
}

export function subscriptionHandlers(context: Context) {
  return {
    createSubscription: {
      roles: ADMINS,
      handle: (request, call) => createSubscription(context, required(request.subscription, "subscription"), call),
    },
    listSubscriptions: { roles: READERS, handle: (request, call) => listSubscriptions(context, request, call) },
    setSubscriptionState: {
      roles: ADMINS,
      handle: ({ subscriptionId, paused }, call) => setSubscriptionPaused(context, subscriptionId, paused, call),
    },
    deleteSubscription: {
      roles: ADMINS,
      handle: ({ subscriptionId }, call) => deleteSubscription(context, subscriptionId, call),
    },
    dryRunSubscription: { roles: READERS, handle: (request, call) => dryRunSubscription(context, request, call) },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
