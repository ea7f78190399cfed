import type { Holder } from "./capacity.js";

/** Once this much has been decoded, the event loop does its I/O before any more is. */
export const BYTES_AT_ONCE = 65_536;
/** After longer decoding than this, others get twice as long, since one call needs several rounds of I/O. */
const LONG_MS = 10;
const LONGEST_REST_MS = 100;

/** Does its work, and tells `spend` how many bytes that went through. */
export type Work<Result> = (spend: (bytes: number) => void) => Result;

/** Moves a map's first entry to its end, or drops it. */
function rotate<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, keep: boolean): void {
  map.delete(key);
  if (keep) map.set(key, value);
}

/**
 * Keeps many large requests from adding up to one long stall. Namespaces take turns, and within each its tokens do.
 * Whatever waits here holds a place, which bounds the queues.
 */
export class Rotation {
  readonly #queues = new Map<Holder["namespace"], Map<Holder["token"], (() => void)[]>>();
  #bytes = 0;
  #millis = 0;
  #scheduled = false;

  run<Result>({ namespace, token }: Holder, work: Work<Result>): Result | Promise<Result> {
    if (this.#bytes < BYTES_AT_ONCE) return this.#measured(work);
    return new Promise((resolve, reject) => {
      const tokens = this.#queues.get(namespace) ?? new Map();
      const queue = tokens.get(token) ?? [];
      this.#queues.set(namespace, tokens.set(token, queue));
      queue.push(() => {
        try {
          resolve(this.#measured(work));
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  readonly #spend = (bytes: number): void => {
    this.#bytes += bytes;
  };

  #measured<Result>(work: Work<Result>): Result {
    if (!this.#scheduled) setImmediate(this.#rest);
    this.#scheduled = true;
    const started = performance.now();
    try {
      return work(this.#spend);
    } finally {
      this.#millis += performance.now() - started;
    }
  }

  readonly #rest = (): void => {
    if (this.#millis > LONG_MS) setTimeout(this.#resume, Math.min(2 * this.#millis, LONGEST_REST_MS));
    else this.#resume();
  };

  readonly #resume = (): void => {
    this.#bytes = 0;
    this.#millis = 0;
    this.#scheduled = false;
    // An entry that goes to the end of a map comes round again in the same loop.
    for (const [namespace, tokens] of this.#queues) {
      if (this.#bytes >= BYTES_AT_ONCE) return;
      const [token, queue] = tokens.entries().next().value as [Holder["token"], (() => void)[]];
      queue.shift()?.();
      rotate(tokens, token, queue, queue.length > 0);
      rotate(this.#queues, namespace, tokens, tokens.size > 0);
    }
  };
}
