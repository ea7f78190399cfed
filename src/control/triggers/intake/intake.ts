import { type Batch, inBatches } from "../../../api/batches.js";
import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf } from "../../../core/words.js";
import { databaseUnavailable } from "../../../store/unavailable.js";
import { type Post, SCHEMES, type VerifiedEvent } from "../connections/schemes.js";
import type { Fired } from "../shared/firing.js";
import { type Arrival, type EventListener, prepareArrivals, type Source } from "./arrivals.js";
import { commitArrivals, unknownPath } from "./commit-arrivals.js";
import { weightOfAll } from "./event-firings.js";
import { rerunEvent } from "./rerun.js";

const EVENTS_PER_BATCH = 32;
/** An event that writes more rows than this commits by itself, so that a batch is no larger than a turn. */
const MOST_WEIGHT_IN_A_BATCH = 125;

/** The one query that each post makes, signed or not, so it goes without the ORM. */
const SOURCE = "select namespace, id, name, provider, secret from connection where id = $1";

export interface Receipt {
  readonly duplicate: boolean;
  /** Those that it made, or for a duplicate ran again. */
  readonly deliveries: number;
  /** Unset if none of them failed. */
  readonly failed?: number;
}

/** Finds a connection by its id, before any body is read. What it answers with handles one event to its commit. */
export type Intake = (connectionId: string) => Promise<(post: Post) => Promise<Receipt>>;

interface Received {
  readonly source: Source;
  readonly event: VerifiedEvent;
}

function receiptOf({ provider }: Source, fired: readonly Fired[], duplicate: boolean): Receipt {
  const failed = fired.filter(({ outcome }) => outcome === "FAILED");
  // The causes name tokens and principals, which are not the source's to see.
  if (failed.some(({ refusal }) => SCHEMES[provider].isToldOf(refusal)))
    throw new Rejection(
      "DELIVERY_FAILED",
      `${countOf(failed.length, "subscription")} could make no task of this event, and "caproute deliveries --outcome failed" says why; send it again to rerun only what failed`,
    );
  return { duplicate, deliveries: fired.length, ...(failed.length > 0 && { failed: failed.length }) };
}

/** Handles events of one connection. */
async function receive(context: Context, listener: EventListener, batch: Batch<Received>): Promise<Promise<Receipt>[]> {
  const [{ source }] = batch;
  const events = batch.map(({ event }) => event);
  const arrivals = await prepareArrivals(context, listener, source, events);
  const isLight = ({ firings }: Arrival): boolean => weightOfAll(firings) <= MOST_WEIGHT_IN_A_BATCH;
  const together = await commitArrivals(context, source, arrivals.filter(isLight));
  return arrivals.map(async (arrival) => {
    const first = (isLight(arrival) ? together : await commitArrivals(context, source, [arrival])).get(arrival);
    return receiptOf(source, first ?? (await rerunEvent(context, source.namespace, arrival.firings)), !first);
  });
}

export function createIntake(context: Context, listener: EventListener): Intake {
  const { database, engine, keyring, log } = context;
  const enqueue = inBatches<Received, Receipt>(EVENTS_PER_BATCH, (batch) => receive(context, listener, batch));
  return async (id) => {
    if (!/^[\da-f-]{36}$/.test(id)) throw unknownPath();
    if (!engine.ready) throw databaseUnavailable(undefined);
    const [source] = await database.query<Source>(SOURCE, [id]);
    if (!source?.secret) throw unknownPath();
    let secret: string;
    try {
      secret = keyring.open(source.secret, id);
    } catch (err) {
      log.error({ err, namespace: source.namespace, connection: source.name }, "cannot decrypt a connection's secret");
      throw err;
    }
    return async (post) => enqueue(id, { source, event: await SCHEMES[source.provider].read(post, secret) });
  };
}
