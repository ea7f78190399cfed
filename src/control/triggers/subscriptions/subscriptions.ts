import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { required } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { resourceHandlers } from "../../../api/resource/handlers.js";
import { findByKeys, keyIn, messagesOf, visibleRows } from "../../../api/resource/read.js";
import { deletion, existing, save, stage } from "../../../api/resource/write.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { isVerdict } from "../../../core/rejection.js";
import type { Subscription, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { payloadText } from "../../../scheduling/tasks/payload.js";
import { SubscriptionEntity } from "../../../store/entities/triggers.js";
import { findEventType } from "../events/catalog.js";
import { putOne } from "../shared/put.js";
import { createOnce } from "../shared/retry.js";
import type { Target } from "../shared/trigger.js";
import { withWorkloadId } from "../shared/workload-name.js";
import { commitWrite, type Write, withoutWarnings } from "../shared/write.js";
import { repeatedSubscription, subscriptionCreation } from "./creation.js";
import { mapInput } from "./input.js";
import { mismatches } from "./matching.js";
import { selectionOf } from "./message.js";
import { putSubscriptions } from "./put.js";
import { subscriptionReply, subscriptions } from "./resource.js";

export async function subscriptionPausing(
  context: Context,
  { id, etag }: Target,
  paused: boolean,
  author: Asker,
): Promise<Write<{ subscription: Subscription }>> {
  const { caller } = author;
  const named = { ...keyIn(subscriptions, id), etag, etagField: "etag" };
  const rows = await visibleRows(context, subscriptions, author, named.key);
  const circumstancesOf = await subscriptions.related(context, author, rows);
  return async (transaction) => {
    const stored = await findByKeys(transaction, subscriptions, [named.key]);
    const before = existing(subscriptions, stored(named.key), caller, named);
    const row = { ...before, paused, pausedBy: null };
    const record = save(subscriptions, transaction, caller, before, row);
    return withoutWarnings(subscriptionReply(row, caller, circumstancesOf(row)), record);
  };
}

export function subscriptionDeletion({ id, etag }: Target, { caller }: Asker): Write<Record<never, never>> {
  const edit = deletion(subscriptions, id, caller, etag);
  return async (transaction) => withoutWarnings({}, await stage(subscriptions, transaction, caller, [edit]));
}

export async function dryRunSubscription(
  context: Context,
  request: { subscription?: Subscription | undefined; payload?: JsonObject | undefined },
  asker: Asker,
): Promise<{ matched: boolean; input: JsonObject | undefined; warnings: string[] }> {
  const { namespace } = asker;
  const subscription = required(request.subscription, "subscription");
  const selection = selectionOf(subscription, context.limits);
  await context.engine.catchUp(namespace);
  const { sample, borrowedFrom } = await findEventType(
    context,
    asker,
    subscription.eventType,
    "subscription.event_type",
  );
  const payload = request.payload ?? sample;
  const warnings = await context.engine.inSlices(mismatches(selection.filter, payload));
  const matched = warnings.length === 0;
  const { input, warnings: gaps } = await context.engine.inSlices(
    mapInput(selection.inputMapping, payload, context.limits),
  );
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
  return {
    ...resourceHandlers(context, subscriptions),
    createSubscription: {
      roles: ADMINS,
      async handle(request, call) {
        const given = required(request.subscription, "subscription");
        const subscription = await withWorkloadId(context, call, given, "subscription");
        return createOnce(context, request.requestId, call, {
          entity: SubscriptionEntity,
          prepare: (requestKey) => subscriptionCreation(context, subscription, call, requestKey),
          repeat: (earlier) => repeatedSubscription(context, subscription, call, earlier),
        });
      },
    },
    putSubscription: {
      roles: ADMINS,
      async handle({ subscription: message, createOnly }, call) {
        const entry = { message, field: "subscription", createOnly };
        const { row, warnings } = await putOne(context, call, putSubscriptions, entry);
        return { subscription: (await messagesOf(context, subscriptions, call, [row]))[0], warnings };
      },
    },
    setSubscriptionState: {
      roles: ADMINS,
      async handle({ subscriptionId: id, etag, paused }, call) {
        const write = await subscriptionPausing(context, { id, etag }, required(paused, "paused"), call);
        return commitWrite(context, call, write);
      },
    },
    dryRunSubscription: { roles: READERS, handle: (request, call) => dryRunSubscription(context, request, call) },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
