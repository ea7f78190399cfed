import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf } from "../../../core/words.js";
import { ConnectionEntity, type ConnectionRow, SeenEventEntity } from "../../../store/entities/connections.js";
import type { Stored } from "../../../store/entities/fleet.js";
import { SubscriptionEntity } from "../../../store/entities/triggers.js";
import { databaseUnavailable } from "../../../store/unavailable.js";
import { offerToLiveTests } from "../../approvals/live-test.js";
import { connectionLookup } from "../connections/connection.js";
import type { Fired } from "../firing.js";
import { mapInput } from "../subscriptions/input.js";
import { passes } from "../subscriptions/matching.js";
import { eventFirings, type Wanted } from "./event-firings.js";
import { rerunEvent } from "./rerun.js";
import { type Post, SCHEMES, type VerifiedEvent } from "./schemes.js";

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
  { namespace, id: connectionId }: Stored<ConnectionRow>,
  event: VerifiedEvent,
  wanted: readonly Wanted[],
): Promise<Fired[] | undefined> {
  const { id, names, payload, identities } = event;
  const marks = identities.map(({ value, unique }, kind) => ({
    mark: createHash("sha256").update(`${connectionId} ${kind} `).update(value).digest("base64url"),
    unique,
  }));
  const firings = await eventFirings(context, namespace, wanted);
  const captures = await offerToLiveTests(context, namespace, { connectionId, names, id, payload });
  return context.engine.submit(namespace, {
    ...firings,
    lookups: (fleet) => [
      connectionLookup("id", connectionId),
      ...captures.lookups,
      ...(firings.lookups?.(fleet) ?? []),
      { entity: SeenEventEntity, by: { property: "mark", values: marks.map(({ mark }) => mark) } },
    ],
    run(turn) {
      const { draft, found, carry } = turn;
      if (found(ConnectionEntity).length === 0) throw unknownPath();
      const seen = new Set(found(SeenEventEntity).map(({ mark }) => mark));
      if (marks.some(({ mark, unique }) => unique && seen.has(mark))) return undefined;
      for (const { mark } of marks.filter(({ mark }) => !seen.has(mark)))
        carry({ entity: SeenEventEntity, kind: "insert", row: { id: draft.next().id, mark, createTime: draft.now } });
      captures.run(turn);
      return firings.run(turn);
    },
  });
}

async function receive(context: Context, source: Stored<ConnectionRow>, event: VerifiedEvent): Promise<Receipt> {
  const wanted = await subscribersOf(context, source, event);
  const first = await commitEvent(context, source, event, wanted);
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

export function createIntake(context: Context): Intake {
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
    return async (post) => receive(context, source, await SCHEMES[source.provider].read(post, secret));
  };
}
