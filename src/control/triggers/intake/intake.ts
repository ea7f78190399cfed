import { type Batch, inBatches } from "../../../api/batches.js";
import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf } from "../../../core/words.js";
import { databaseUnavailable } from "../../../store/unavailable.js";
import { type Post, SCHEMES, type VerifiedEvent } from "../connections/schemes.js";
import type { Fired } from "../shared/firing.js";
import { type Arrival, type EventListener, matchEvents } from "./arrivals.js";
import { commitArrivals } from "./commit-arrivals.js";
import { weightOfAll } from "./event-firings.js";
import { rerunEvent } from "./rerun.js";
import { type Source, Sources, unknownPath, type Verifiers } from "./sources.js";

const EVENTS_PER_BATCH = 32;
/** An event that writes more rows than this commits by itself, so that a batch is no larger than a turn. */
const MOST_WEIGHT_IN_A_BATCH = 125;
/** Larger inputs are made for one event at a time, since a small event with many subscriptions takes much memory. */
const MOST_BYTES_IN_A_BATCH = 512 * 1024;

export interface Receipt {
  readonly duplicate: boolean;
  /** Those that it made, or for a duplicate ran again. */
  readonly deliveries: number;
  /** Unset if none of them failed. */
  readonly failed?: number;
}

/** Finds a connection by its id, before any body is read. `accept` handles one event to its commit. */
export type Intake = (connectionId: string) => Promise<{ namespace: string; accept(post: Post): Promise<Receipt> }>;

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

/** Runs a namespace's jobs one after another. */
type InTurn = (namespace: string, job: () => Promise<Receipt>) => Promise<Receipt>;

/** Handles events of one connection, which one secret has verified. */
async function receive(
  context: Context,
  listener: EventListener,
  inTurn: InTurn,
  batch: Batch<Received>,
): Promise<Promise<Receipt>[]> {
  const [{ source }] = batch;
  const events = batch.map(({ event }) => event);
  const matches = await matchEvents(context, listener, source, events);
  const arrivals = await Promise.all(
    matches.map((match) => (match.bytes <= MOST_BYTES_IN_A_BATCH ? match.prepare() : undefined)),
  );
  const isLight = (arrival: Arrival | undefined): arrival is Arrival =>
    arrival !== undefined && weightOfAll(arrival.firings) <= MOST_WEIGHT_IN_A_BATCH;
  const together = await commitArrivals(context, source, arrivals.filter(isLight));

  async function answer(arrival: Arrival): Promise<Receipt> {
    const first = (isLight(arrival) ? together : await commitArrivals(context, source, [arrival])).get(arrival);
    return receiptOf(source, first ?? (await rerunEvent(context, source.namespace, arrival.firings)), !first);
  }
  return matches.map((match, at) => {
    const arrival = arrivals[at];
    return arrival ? answer(arrival) : inTurn(source.namespace, async () => answer(await match.prepare()));
  });
}

function isBadSignature(error: unknown): boolean {
  return error instanceof Rejection && error.reason === "SIGNATURE_INVALID";
}

function marksOf(verifiers: Verifiers): string {
  return verifiers.map(({ source }) => source.mark).join();
}

export function createIntake(context: Context, listener: EventListener): Intake {
  const sources = new Sources(context);
  const inTurn: InTurn = inBatches(1, async ([job]) => [await job()]);
  const enqueue = inBatches<Received, Receipt>(EVENTS_PER_BATCH, (batch) => receive(context, listener, inTurn, batch));

  async function accept([{ source, secret }, older]: Verifiers, post: Post): Promise<Receipt> {
    let event: VerifiedEvent;
    try {
      event = await context.engine.inSlices(SCHEMES[source.provider].read(post, secret));
    } catch (error) {
      if (older && isBadSignature(error)) return accept([older], post);
      throw error;
    }
    return enqueue(source.mark, { source, event });
  }

  return async (id) => {
    if (!/^[\da-f-]{36}$/.test(id)) throw unknownPath();
    if (!context.engine.ready) throw databaseUnavailable(undefined);
    const known = await sources.recall(id);
    const acceptOrRetry = (post: Post): Promise<Receipt> =>
      accept(known, post).catch(async (error: unknown) => {
        if (!isBadSignature(error)) throw error;
        // The connection may have another secret by now, or be gone.
        const current = await sources.read(id);
        if (marksOf(current) === marksOf(known)) throw error;
        return accept(current, post);
      });
    return { namespace: known[0].source.namespace, accept: acceptOrRetry };
  };
}
