import pLimit, { type LimitFunction } from "p-limit";
import type { Fleet } from "../core/fleet/fleet.js";
import { Rejection } from "../core/rejection.js";
import type { Sliced } from "../core/slices.js";
import type { Context } from "./context.js";
import type { Asker } from "./resource/declaration.js";

/** Between two turns, a namespace runs at most this many of one caller's parts, each of this length. */
const PARTS_AT_ONCE = 4;
const PART_MS = 5;

const queues = new Map<string, LimitFunction>();

function queued<Result>(key: string, part: () => Promise<Result>): Promise<Result> {
  const queue = queues.get(key) ?? pLimit(PARTS_AT_ONCE);
  queues.set(key, queue);
  return queue(part).finally(() => {
    if (queue.activeCount + queue.pendingCount === 0) queues.delete(key);
  });
}

/**
 * A read whose work grows with the fleet. Unlike a sliced `engine.read` it lets the namespace's own turns run between its
 * parts, so the fleet can change at any `yield`. It starts again if the namespace was loaded anew.
 */
export async function readInParts<Result>(
  { engine }: { readonly engine: Pick<Context["engine"], "read"> },
  { namespace, exchange, caller }: Pick<Asker, "namespace" | "exchange"> & Partial<Asker>,
  read: (fleet: Fleet, now: number) => Sliced<Result>,
): Promise<Result> {
  let reading: { fleet: Fleet; work: Sliced<Result> } | undefined;
  function part(fleet: Fleet, now: number): IteratorResult<void, Result> {
    if (reading?.fleet !== fleet) reading = { fleet, work: read(fleet, now) };
    const deadline = performance.now() + PART_MS;
    let step = reading.work.next();
    while (!step.done && performance.now() < deadline) step = reading.work.next();
    return step;
  }
  for (;;) {
    const step = await queued(`${namespace} ${caller?.tokenId ?? ""}`, () => engine.read(namespace, part, caller));
    if (step.done) return step.value;
    if (exchange?.cancelled) throw new Rejection("CALL_CANCELLED", "the call was cancelled");
  }
}
