import type { Storage } from "../../../api/resource/declaration.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf, quote } from "../../../core/words.js";
import { EventTypeEntity, type EventTypeRow, SubscriptionEntity } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { keptForAgents } from "../../catalog/agents-use.js";
import { builtInType } from "./built-in.js";

async function checkUnused({ em, namespace }: Transaction, rows: readonly EventTypeRow[]): Promise<void> {
  const where = { namespace, eventType: rows.map(({ name }) => name) };
  const all = await em.find(SubscriptionEntity, where, { fields: ["id", "eventType"] });
  for (const { name } of rows) {
    const users = all.filter(({ eventType }) => eventType === name).length;
    if (users === 0 || (await builtInType(name))) continue;
    const problem = `is used by ${countOf(users, "subscription")}, which must be deleted first`;
    throw new Rejection("EVENT_TYPE_IN_USE", `event type ${quote(name)} ${problem}`, { field: "event_type_name" });
  }
}

/** The operator's own event types. They are read together with the built-in ones, so their handlers are their own. */
export const eventTypes: Storage<EventTypeRow> = {
  kind: "event_type",
  key: "name",
  home: { entity: EventTypeEntity, checkUnused, keeps: keptForAgents("event_type", ({ name }) => name) },
  fields: { name: "identity", description: "shown", sample: "secret" },
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: (name, field) =>
    new Rejection("EVENT_TYPE_NOT_FOUND", `${field} ${quote(name)} does not exist; check the name`, { field }),
};
