import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { Rejection } from "../../../core/rejection.js";
import { databaseUnavailable } from "../../../db/unavailable.js";
import type { Stored } from "../../../turn/entities.js";
import { offerToLiveTests } from "../../approvals/live-test.js";
import type { Context } from "../../context.js";
import { connectionLookup, shutOutReason } from "../connections/connection.js";
import { ConnectionEntity, type ConnectionRow, SeenEventEntity } from "../connections/entities.js";
import { SubscriptionEntity, type SubscriptionRow } from "../entities.js";
import { deliver, type Firing, prepareFiring } from "../firing.js";
import { inputFault } from "../subscriptions/input-fault.js";
import { matchEvent } from "../subscriptions/matching.js";
import { type Post, SCHEMES, type VerifiedEvent } from "./schemes.js";

/** A turn that writes about this many rows gets more time. */
const BULKY_WEIGHT = 5_000;

export interface Receipt {
  readonly duplicate: boolean;
  readonly deliveries: number;
}

/** Finds a connection by its id, before any body is read. What it answers with handles one event to its commit. */
export type Intake = (connectionId: string) => Promise<(post: Post) => Promise<Receipt>>;

function unknownPath(): Rejection {
  return new Rejection("CONNECTION_NOT_FOUND", "no connection has this path; post to a connection's webhook_path");
}

function failing(row: SubscriptionRow, eventId: string, error: string): Firing {
  const occasion = { eventId, eventType: row.eventType };
  return { weight: 1, run: (turn) => deliver(turn, row, occasion, { outcome: "FAILED", taskId: null, error }) };
}

/** The firing of each subscription that wants the event, by its id. */
async function prepareFirings(
  context: Context,
  { namespace, id: connectionId }: Stored<ConnectionRow>,
  { id: eventId, names, payload }: VerifiedEvent,
): Promise<Map<string, Firing>> {
  const where = { namespace, connectionId, paused: false };
  const rows = await context.database.orm.em.fork().find(SubscriptionEntity, where, { orderBy: { id: "asc" } });
  const firings = new Map<string, Firing>();
  for (const row of rows.filter(({ eventType }) => names.includes(eventType))) {
    // Many subscriptions on one large event must not hold up other calls.
    await setImmediate();
    const { matched, input, undecided } = matchEvent(row, payload);
    const fault = matched ? inputFault(input, context.limits) : undecided;
    const occasion = { eventId, eventType: row.eventType };
    if (fault) firings.set(row.id, failing(row, eventId, fault));
    else if (matched) firings.set(row.id, await prepareFiring(context, namespace, row, occasion, input));
  }
  return firings;
}

async function commitEvent(context: Context, source: Stored<ConnectionRow>, event: VerifiedEvent): Promise<Receipt> {
  const { namespace, id: connectionId } = source;
  const { id, names, payload } = event;
  const marks = event.identities.map((identity, kind) =>
    createHash("sha256").update(`${connectionId} ${kind} `).update(identity).digest("base64url"),
  );
  const firings = await prepareFirings(context, source, event);
  const captures = await offerToLiveTests(context, namespace, { connectionId, names, id, payload });
  const weight = [...firings.values()].reduce((sum, firing) => sum + firing.weight, marks.length);
  return context.turns.submit(namespace, {
    alone: true,
    weight,
    bulky: weight > BULKY_WEIGHT,
    lookups: (fleet) => [
      connectionLookup("id", connectionId),
      ...captures.lookups,
      ...[...firings.values()].flatMap((firing) => firing.lookups?.(fleet) ?? []),
      { entity: SeenEventEntity, by: { property: "mark", values: marks } },
      { entity: SubscriptionEntity, by: { property: "id", values: [...firings.keys()] } },
    ],
    run(turn) {
      const { draft, found, carry } = turn;
      const [connection] = found(ConnectionEntity);
      if (!connection) throw unknownPath();
      if (found(SeenEventEntity).length > 0) return { duplicate: true, deliveries: 0 };
      for (const mark of marks)
        carry({ entity: SeenEventEntity, kind: "insert", row: { id: draft.next().id, mark, createTime: draft.now } });
      // A subscription may have been paused, deleted or shut out since it was read.
      const active = new Map(found(SubscriptionEntity).flatMap((row) => (row.paused ? [] : [[row.id, row]])));
      for (const [subscriptionId, firing] of firings) {
        const row = active.get(subscriptionId);
        if (!row) continue;
        const refusal = shutOutReason(connection, row);
        (refusal ? failing(row, id, refusal) : firing).run(turn);
      }
      captures.run(turn);
      return { duplicate: false, deliveries: active.size };
    },
  });
}

export function createIntake(context: Context): Intake {
  const { database, turns, keyring, log } = context;
  return async (id) => {
    if (!/^[\da-f-]{36}$/.test(id)) throw unknownPath();
    if (!turns.ready) throw databaseUnavailable(undefined);
    const source = await database.orm.em.fork().findOne(ConnectionEntity, { id });
    if (!source?.secret) throw unknownPath();
    let secret: string;
    try {
      secret = keyring.open(source.secret, id);
    } catch (err) {
      log.error({ err, namespace: source.namespace, connection: source.name }, "cannot decrypt a connection's secret");
      throw err;
    }
    return async (post) => commitEvent(context, source, await SCHEMES[source.provider].read(post, secret));
  };
}
