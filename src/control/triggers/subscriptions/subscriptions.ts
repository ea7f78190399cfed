import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { idOf, required } from "../../../api/fields.js";
import { type Paging, pagerOf } from "../../../api/paging.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { storedPage } from "../../../api/stored-page.js";
import { isVerdict } from "../../../core/rejection.js";
import type { Command, Turn } from "../../../engine/command.js";
import type { Subscription, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { payloadText } from "../../../scheduling/tasks/payload.js";
import { SubscriptionEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import { findEventType } from "../events/catalog.js";
import { createOnce } from "../retry.js";
import { type Author, ownedBy, ownTrigger } from "../trigger.js";
import { repeatedSubscription, subscriptionCreation } from "./creation.js";
import { mapInput } from "./input.js";
import { mismatches } from "./matching.js";
import { selectionOf } from "./message.js";
import { readMessages } from "./stored.js";

const ID_FIELD = "subscription_id";

export async function listSubscriptions(
  context: Context,
  paging: Paging,
  author: Author,
): Promise<{ subscriptions: Subscription[]; nextPageToken: string }> {
  const pager = pagerOf(paging, "subscriptions");
  const listing = { namespace: author.namespace, pager, first: "oldest", filters: [ownedBy(author)] } as const;
  const { items, nextPageToken } = await storedPage(context, SubscriptionEntity, listing);
  return { subscriptions: items.map(await readMessages(context, author, items)), nextPageToken };
}

export async function findSubscription(context: Context, text: string, author: Author): Promise<Subscription> {
  const { namespace } = author;
  const id = idOf(text, ID_FIELD);
  await context.engine.catchUp(namespace);
  const stored = await context.database.orm.em.fork().findOne(SubscriptionEntity, { namespace, id });
  const row = ownTrigger(stored, id, ID_FIELD, author);
  return (await readMessages(context, author, [row]))(row);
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
    lookups: () => [{ entity: SubscriptionEntity, by: { property: "id", values: [id] } }],
    run: (turn) => change(turn, ownTrigger(turn.found(SubscriptionEntity)[0], id, ID_FIELD, author)),
  };
}

export async function subscriptionPausing(
  context: Context,
  id: string,
  paused: boolean,
  author: Author,
): Promise<Command<{ subscription: Subscription }>> {
  const subscription = await findSubscription(context, id, author);
  return changing(id, author, ({ carry }, row) => {
    carry({ entity: SubscriptionEntity, kind: "update", row: { id: row.id, paused } });
    return { subscription: { ...subscription, paused } };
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
  await context.engine.catchUp(namespace);
  const { sample, borrowedFrom } = await findEventType(
    context,
    namespace,
    subscription.eventType,
    "subscription.event_type",
  );
  const payload = request.payload ?? sample;
  const warnings: string[] = [];
  for await (const mismatch of mismatches(selection.filter, payload)) warnings.push(mismatch);
  const matched = warnings.length === 0;
  const { input, warnings: gaps } = mapInput(selection.inputMapping, payload, context.limits);
  warnings.push(...gaps);
  if (borrowedFrom && !request.payload)
    warnings.push(
      `the sample is borrowed from ${borrowedFrom}, so a real event may have other fields and values; try one as the payload`,
    );
  try {
    payloadText(input, "input", context.limits);
    return { matched, input, warnings };
  } catch (error) {
    if (!isVerdict(error)) throw error;
    return { matched, input: undefined, warnings: [...warnings, `the delivery would fail: ${error.message}`] };
  }
}

export function subscriptionHandlers(context: Context) {
  const { engine } = context;
  return {
    createSubscription: {
      roles: ADMINS,
      handle(request, call) {
        const subscription = required(request.subscription, "subscription");
        return createOnce(context, request.requestId, call, {
          entity: SubscriptionEntity,
          command: (requestKey) => subscriptionCreation(context, subscription, call, requestKey),
          repeat: (earlier) => repeatedSubscription(context, subscription, call, earlier),
        });
      },
    },
    listSubscriptions: { roles: READERS, handle: (request, call) => listSubscriptions(context, request, call) },
    setSubscriptionState: {
      roles: ADMINS,
      handle: async ({ subscriptionId, paused }, call) =>
        engine.submit(
          call.namespace,
          await subscriptionPausing(context, subscriptionId, required(paused, "paused"), call),
        ),
    },
    deleteSubscription: {
      roles: ADMINS,
      handle: ({ subscriptionId }, call) => engine.submit(call.namespace, subscriptionDeletion(subscriptionId, call)),
    },
    dryRunSubscription: { roles: READERS, handle: (request, call) => dryRunSubscription(context, request, call) },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
