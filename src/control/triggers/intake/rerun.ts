import type { Context } from "../../../api/context.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { transactAs } from "../../../api/transact-as.js";
import { Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import {
  DeliveryEntity,
  type DeliveryRow,
  KeptInputEntity,
  SubscriptionEntity,
} from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { reportDelivered } from "../shared/delivered.js";
import type { Fired } from "../shared/firing.js";
import { prepareFirings, stageFirings, type Wanted, weightOfAll } from "./event-firings.js";

async function readKeptInput({ database }: Context, namespace: string, id: string): Promise<string | undefined> {
  const row = await database.forJob("reruns", namespace).em().findOne(KeptInputEntity, { namespace, id });
  return row?.input;
}

/** Runs failed deliveries of one connection again. The transaction is exclusive, so that none of them runs twice. */
async function rerun(context: Context, namespace: string, wanted: readonly Wanted[], asker?: Asker): Promise<Fired[]> {
  const [first] = wanted;
  if (!first) return [];
  const prepared = await context.engine.inSlices(prepareFirings(wanted, context.limits));
  const stage = async (transaction: Transaction) => {
    const { em } = transaction;
    const connection = await em.findOne(ConnectionEntity, { namespace, id: first.subscription.connectionId });
    if (!connection) return { result: [] };
    const id = wanted.flatMap(({ rerunOf }) => rerunOf?.id ?? []);
    const rows = await em.find(DeliveryEntity, { namespace, id, outcome: "FAILED" }, { fields: ["id"] });
    const failed = new Set(rows.map((row) => row.id));
    return stageFirings(
      context,
      transaction,
      connection,
      prepared.filter(({ rerunOf }) => rerunOf && failed.has(rerunOf.id)),
    );
  };
  const options = { weight: weightOfAll(prepared) };
  const fired = await (asker
    ? transactAs<Fired[]>(context, asker, stage, options)
    : context.engine.transact<Fired[]>(namespace, stage, options));
  reportDelivered(context.engine, fired);
  return fired;
}

/** For an event that has come again: reruns those of the subscriptions that want it whose delivery failed. */
export async function rerunEvent(context: Context, namespace: string, wanted: readonly Wanted[]): Promise<Fired[]> {
  const [first] = wanted;
  if (!first) return [];
  const byTrigger = new Map(wanted.map((one) => [one.subscription.id, one]));
  const where = { namespace, eventId: first.eventId, outcome: "FAILED" } as const;
  const failed = await context.database
    .forJob("reruns", namespace)
    .em()
    .find(DeliveryEntity, where, { orderBy: { id: "asc" } });
  const reruns: Wanted[] = [];
  for (const rerunOf of failed) {
    const one = byTrigger.get(rerunOf.triggerId);
    // GitHub does not sign the id, so the body that has come with it may be another event's.
    if (one)
      reruns.push({ ...one, rerunOf, input: (await readKeptInput(context, namespace, rerunOf.id)) ?? one.input });
  }
  return rerun(context, namespace, reruns);
}

function notRerunnable({ id }: DeliveryRow, problem: string): Rejection {
  return new Rejection("DELIVERY_NOT_RERUNNABLE", `delivery ${id} ${problem}`);
}

/** Runs a failed delivery again from the input that was kept. One that a rerun has mended is returned as it is. */
export async function rerunDelivery(context: Context, asker: Asker, id: string): Promise<DeliveryRow> {
  const { namespace } = asker;
  const { database, engine } = context;
  await engine.catchUp(namespace);
  // Read first: a rerun that deletes it has then changed the delivery too.
  const input = await readKeptInput(context, namespace, id);
  const delivery = await database.forJob("reruns", namespace).em().findOne(DeliveryEntity, { namespace, id });
  if (!delivery)
    throw new Rejection(
      "DELIVERY_NOT_FOUND",
      `delivery_id ${quote(id)} does not exist; list the deliveries for their ids`,
      {
        field: "delivery_id",
      },
    );
  const { taskId, eventId, triggerId, rerunTime } = delivery;
  if (taskId !== null && rerunTime !== null) return delivery;
  if (taskId !== null) throw notRerunnable(delivery, `made the task ${taskId}; if that did not succeed, retry it`);
  if (eventId === null) throw notRerunnable(delivery, "is a schedule's; wait for its next time, or dispatch its task");
  const subscription = await database
    .forJob("reruns", namespace)
    .em()
    .findOne(SubscriptionEntity, { namespace, id: triggerId });
  if (!subscription) throw notRerunnable(delivery, `is of the subscription ${triggerId}, which has been deleted`);
  if (subscription.paused) throw notRerunnable(delivery, `is of the paused subscription ${triggerId}; resume it`);
  if (!input) throw notRerunnable(delivery, "has no stored input; redeliver the event from its source");
  const [fired] = await rerun(context, namespace, [{ subscription, eventId, input, rerunOf: delivery }], asker);
  if (fired) return fired;
  const latest = await database.forJob("reruns", namespace).em().findOne(DeliveryEntity, { namespace, id });
  if (latest?.taskId) return latest;
  throw notRerunnable(delivery, "has just been pruned, or its subscription paused or deleted");
}
