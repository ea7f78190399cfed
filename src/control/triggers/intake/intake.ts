import { setImmediate } from "node:timers/promises";
import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf } from "../../../core/words.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import type { Stored } from "../../../store/entities/fleet.js";
import { SubscriptionEntity } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { databaseUnavailable } from "../../../store/unavailable.js";
import { type Post, SCHEMES, type VerifiedEvent } from "../connections/schemes.js";
import { reportDelivered } from "../shared/delivered.js";
import type { Fired } from "../shared/firing.js";
import { mapInput } from "../subscriptions/input.js";
import { passes } from "../subscriptions/matching.js";
import { prepareFirings, stageFirings, type Wanted, weightOfAll } from "./event-firings.js";
import { rerunEvent } from "./rerun.js";
import { markIfNew, marksOf } from "./seen-events.js";

/** Is shown each event before its transaction. What it answers with runs in that transaction, if the event is new. */
export type EventListener = (
  source: Stored<ConnectionRow>,
  event: VerifiedEvent,
) => Promise<(transaction: Transaction) => Promise<void>>;

export interface Receipt {
  readonly duplicate: boolean;
  /** Those that it made, or for a duplicate ran again. */
  readonly deliveries: number;
  /** Unset if none of them failed. */
  readonly failed?: number;
}

/** Finds a connection by its id, before any body is read. What it answers with handles one event to its commit. */
export type Intake = (connectionId: string) => Promise<(post: Post) => Promise<Receipt>>;

function unknownPath(): Rejection {
  return new Rejection("CONNECTION_NOT_FOUND", "no connection has this path; post to a connection's webhook_path");
}

async function subscribersOf(
  { database, limits }: Context,
  { namespace, id: connectionId }: Stored<ConnectionRow>,
  { id: eventId, names, payload }: VerifiedEvent,
): Promise<Wanted[]> {
  const where = { namespace, connectionId, paused: false };
  const rows = await database.orm.em.fork().find(SubscriptionEntity, where, { orderBy: { id: "asc" } });
  const inputs = new Map<string, Wanted["input"]>();
  const wanted: Wanted[] = [];
  for (const subscription of rows) {
    const { eventType, filter, inputMapping } = subscription;
    if (!names.includes(eventType) || !(await passes(filter, payload))) continue;
    // Cutting a large event takes tens of milliseconds, so other calls get a turn, and equal mappings share the work.
    await setImmediate();
    const mapping = JSON.stringify(inputMapping);
    const input = inputs.get(mapping) ?? mapInput(inputMapping, payload, limits).input;
    inputs.set(mapping, input);
    wanted.push({ subscription, eventId, input });
  }
  return wanted;
}

/** Commits a new event with its deliveries. Answers with nothing for a repeat. */
async function commitEvent(
  context: Context,
  listener: EventListener,
  source: Stored<ConnectionRow>,
  event: VerifiedEvent,
  wanted: readonly Wanted[],
): Promise<Fired[] | undefined> {
  const { namespace, id } = source;
  const marks = marksOf(id, event);
  const prepared = await prepareFirings(context, namespace, wanted);
  const onNew = await listener(source, event);
  const stage = async (transaction: Transaction) => {
    const connection = await transaction.em.findOne(ConnectionEntity, { id });
    if (!connection) throw unknownPath();
    if (!(await markIfNew(transaction, marks))) return { result: undefined };
    await onNew(transaction);
    return stageFirings(transaction, connection, prepared);
  };
  const options = { shared: true, weight: weightOfAll(prepared) };
  const fired = await context.engine.transact<Fired[] | undefined>(namespace, stage, options);
  reportDelivered(context.engine, fired ?? []);
  return fired;
}

async function receive(
  context: Context,
  listener: EventListener,
  source: Stored<ConnectionRow>,
  event: VerifiedEvent,
): Promise<Receipt> {
  const wanted = await subscribersOf(context, source, event);
  const first = await commitEvent(context, listener, source, event, wanted);
  const fired = first ?? (await rerunEvent(context, source.namespace, wanted));
  const failed = fired.filter(({ outcome }) => outcome === "FAILED");
  // The causes name tokens and principals, which are not the source's to see.
  if (failed.some(({ refusal }) => SCHEMES[source.provider].isToldOf(refusal)))
    throw new Rejection(
      "DELIVERY_FAILED",
      `${countOf(failed.length, "subscription")} could make no task of this event, and "caproute deliveries --outcome failed" says why; send it again to rerun only what failed`,
    );
  return { duplicate: !first, deliveries: fired.length, ...(failed.length > 0 && { failed: failed.length }) };
}

export function createIntake(context: Context, listener: EventListener): Intake {
  const { database, engine, keyring, log } = context;
  return async (id) => {
    if (!/^[\da-f-]{36}$/.test(id)) throw unknownPath();
    if (!engine.ready) throw databaseUnavailable(undefined);
    const source = await database.orm.em.fork().findOne(ConnectionEntity, { id });
    if (!source?.secret) throw unknownPath();
    let secret: string;
    try {
      secret = keyring.open(source.secret, id);
    } catch (err) {
      log.error({ err, namespace: source.namespace, connection: source.name }, "cannot decrypt a connection's secret");
      throw err;
    }
    return async (post) => receive(context, listener, source, await SCHEMES[source.provider].read(post, secret));
  };
}
