import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../api/context.js";
import { type Events, type Position, pollEvents } from "../../store/task-events/read.js";

const POLL_MS = 20;
/** With no other replica, a poll finds only what was stored by a call that seemed to fail, or by a replica that is new. */
const ALONE_POLL_MS = 500;
/** A poll takes this many positions from each of its two lists. */
const MOST_POLLED = 500;
/** After this long without an event, a position no longer delays those that have just had one. */
const QUIET_MS = 1_000;

/** No rows means that the watcher must read them itself. */
type Listener = (rows: readonly Events[]) => void;

interface Wait {
  readonly key: string;
  readonly position: Position;
  readonly listeners: Set<Listener>;
  readonly since: number;
  polledAt: number;
}

function keyOf({ namespace, leaseId, count }: Position): string {
  return `${namespace} ${leaseId} ${count}`;
}

/**
 * Brings new events to the watchers that have sent all the earlier ones: at once from this replica, and from others by
 * one poll for them all. It keeps no events. A watcher that is held up does not wait here, and so costs nothing.
 */
export class EventFeed {
  /** Each list is in the order of polling. */
  readonly #active = new Map<string, Wait>();
  readonly #quiet = new Map<string, Wait>();
  #isPolling = false;

  constructor(private readonly context: Context) {}

  /** Calls `hear` once, when its lease has events after the position. Returns what ends the wait. */
  wait(position: Position, hear: Listener): () => void {
    const key = keyOf(position);
    const known = this.#find(key);
    const wait = known ?? { key, position, listeners: new Set(), since: performance.now(), polledAt: -Infinity };
    if (!known) this.#active.set(key, wait);
    wait.listeners.add(hear);
    if (!this.#isPolling) this.context.finishBeforeClosing(this.#keepPolling());
    return () => {
      wait.listeners.delete(hear);
      if (wait.listeners.size === 0 && this.#find(key) === wait) this.#forget(key);
    };
  }

  /** The rows must be committed, and be the next after the position. */
  publish(position: Position, rows: readonly Events[]): void {
    const key = keyOf(position);
    const wait = this.#find(key);
    this.#forget(key);
    for (const hear of wait?.listeners ?? []) hear(rows);
  }

  #find(key: string): Wait | undefined {
    return this.#active.get(key) ?? this.#quiet.get(key);
  }

  #forget(key: string): void {
    this.#active.delete(key);
    this.#quiet.delete(key);
  }

  async #keepPolling(): Promise<void> {
    const { stopping, engine, log } = this.context;
    this.#isPolling = true;
    for (let took = 0; this.#active.size + this.#quiet.size > 0 && !stopping.aborted; ) {
      // Resting as long as the poll took leaves a struggling database to the calls.
      await sleep(Math.max(POLL_MS - took, Math.min(took, ALONE_POLL_MS)));
      const started = performance.now();
      if (engine.ready)
        await this.#poll(started).catch((err: unknown) => log.debug({ err }, "could not poll for events"));
      took = performance.now() - started;
    }
    this.#isPolling = false;
  }

  async #poll(now: number): Promise<void> {
    const { database, engine } = this.context;
    const due: Wait[] = [];
    for (const list of [this.#active, this.#quiet]) {
      const most = due.length + MOST_POLLED;
      for (const wait of list.values()) {
        if (due.length === most) break;
        if (!engine.alone || now - wait.polledAt >= ALONE_POLL_MS) due.push(wait);
      }
    }
    if (due.length === 0) return;
    for (const wait of due) {
      wait.polledAt = now;
      this.#forget(wait.key);
      (now - wait.since < QUIET_MS ? this.#active : this.#quiet).set(wait.key, wait);
    }
    const positions = due.map(({ position }) => position);
    for (const [at, rows] of await pollEvents(database.forJob("events"), positions))
      this.publish(positions[at] as Position, rows);
  }
}
