import { seesPayloads } from "../../../api/caller.js";
import { findByKeys } from "../../../api/resource/read.js";
import { canonical, normaliseName } from "../../../core/capability/normalise.js";
import { quote } from "../../../core/words.js";
import type { Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { EventTypeEntity, type SubscriptionRow } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { connectionNotFound } from "../connections/connection.js";
import { builtInEntries } from "../events/built-in.js";
import { eventTypeNotFound } from "../events/catalog.js";
import { providerOf } from "../events/event-type.js";
import type { Put } from "../shared/put.js";
import { putTriggers } from "../shared/put-triggers.js";
import { checkRoom } from "./creation.js";
import { selectionOf } from "./message.js";
import { subscriptions } from "./resource.js";
import { checkSource, readConnections } from "./source.js";

/** The names of the built-in event types, and of those among `name` that are the namespace's own. */
async function readEventNames({ em, namespace }: Transaction, name: string[]): Promise<string[]> {
  const own = await em.find(EventTypeEntity, { namespace, name }, { fields: ["name"] });
  return [...own.map((row) => row.name), ...(await builtInEntries()).map(({ item }) => item.name)];
}

/** A viewer sees a mapping's keys and pointers, and only that a literal is there. */
function keepHidden(row: SubscriptionRow, before: SubscriptionRow) {
  const kept = Object.entries(before.inputMapping).filter(
    ([key, from]) => "literal" in from && "literal" in (row.inputMapping[key] ?? {}),
  );
  return {
    row: { ...row, inputMapping: { ...row.inputMapping, ...Object.fromEntries(kept) } },
    fields: kept.map(([key]) => `input_mapping[${quote(key)}].literal`),
  };
}

export function subscriptionKey({ name, subscriptionId }: Subscription): string {
  return name || subscriptionId;
}

export const putSubscriptions: Put<Subscription, SubscriptionRow> = async (
  context,
  transaction,
  asker,
  entries,
  file,
) => {
  const { limits } = context;
  const keys = entries.map(({ message, field }) => normaliseName(subscriptionKey(message), `${field}.name`));
  const stored = await findByKeys(transaction, subscriptions, keys);
  const connectionOf = await readConnections(transaction.em, transaction.namespace, [
    ...entries.map(({ message, field }) => normaliseName(message.connection, `${field}.connection`)),
    ...keys.flatMap((key) => stored(key)?.connectionId ?? []),
  ]);
  const eventNames = await readEventNames(
    transaction,
    entries.map(({ message, field }) => normaliseName(message.eventType, `${field}.event_type`)),
  );
  const nameOf = ({ connectionId }: SubscriptionRow): string => connectionOf(connectionId)?.name ?? connectionId;
  return putTriggers(context, transaction, asker, entries, file, {
    storage: { ...subscriptions, inWords: (row) => ({ connectionId: nameOf(row) }) },
    keyOf: subscriptionKey,
    rowOf({ message, field }, trigger, before) {
      const [name, eventType] = [canonical(message.connection), canonical(message.eventType)];
      const connection = connectionOf(name);
      if (!connection) throw connectionNotFound(name, `${field}.connection`);
      if (!eventNames.includes(eventType)) throw eventTypeNotFound(eventType, eventNames, `${field}.event_type`);
      return {
        ...trigger,
        ...selectionOf(message, limits, field, seesPayloads(asker.caller) ? before?.inputMapping : undefined),
        connectionId: connection.id,
        eventType,
      };
    },
    keepHidden,
    review(row, field) {
      const source = {
        connection: nameOf(row),
        eventType: { name: row.eventType, provider: providerOf(row.eventType) },
      };
      checkSource(connectionOf(row.connectionId), source, row, asker.caller, field);
      return [];
    },
    checkRoom: (pruned) => checkRoom(transaction, limits, -pruned),
  });
};
