import { setTimeout as sleep } from "node:timers/promises";
import { Rejection, STATUS } from "../core/rejection.js";

/** While items overlap, the next batch gathers for this many times as long as the last one took, which is long on a busy server. */
const GATHER_FACTOR = 2;
const MOST_GATHER_MS = 200;

/** Never empty. */
export type Batch<Item> = readonly [Item, ...Item[]];

/** Answers with a result for each item, in order. The next batch does not wait for a result that is a promise. */
type RunBatch<Item, Result> = (items: Batch<Item>) => Promise<readonly (Result | Promise<Result>)[]>;

interface Waiting<Item, Result> {
  readonly item: Item;
  resolve(result: Result | Promise<Result>): void;
  reject(error: unknown): void;
}

async function settle<Item, Result>(
  batch: readonly Waiting<Item, Result>[],
  run: RunBatch<Item, Result>,
): Promise<void> {
  try {
    const results = await run(batch.map(({ item }) => item) as [Item, ...Item[]]);
    for (const [at, result] of results.entries()) batch[at]?.resolve(result);
  } catch (error) {
    // Such a batch may have committed, and is no item's fault.
    const away = error instanceof Rejection && error.code === STATUS.UNAVAILABLE;
    if (away || batch.length === 1) for (const { reject } of batch) reject(error);
    else
      for (const half of [batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1)]) await settle(half, run);
  }
}

/**
 * Runs one batch at a time for each key. An item that finds none running goes at once, and those that come meanwhile
 * go together in the next, so the busier the server, the less each costs. A batch that fails is halved until the item
 * at fault fails alone. Each waiting item is a call, so the limit on calls in flight bounds the queue.
 */
export function inBatches<Item, Result>(
  most: number,
  run: RunBatch<Item, Result>,
): (key: string, item: Item) => Promise<Result> {
  const queues = new Map<string, Waiting<Item, Result>[]>();

  async function drain(key: string, queue: Waiting<Item, Result>[]): Promise<void> {
    queues.set(key, queue);
    while (queue.length > 0) {
      const [batch, started] = [queue.splice(0, most), performance.now()];
      await settle(batch, run);
      const overlap = batch.length + queue.length > 1;
      if (overlap && queue.length < most)
        await sleep(Math.min(GATHER_FACTOR * (performance.now() - started), MOST_GATHER_MS));
    }
    queues.delete(key);
  }

  return (key, item) =>
    new Promise((resolve, reject) => {
      const queue = queues.get(key);
      if (queue) queue.push({ item, resolve, reject });
      else void drain(key, [{ item, resolve, reject }]);
    });
}
