import { setImmediate } from "node:timers/promises";
import { randomFrom } from "../../bench/random.js";
import { Heap } from "../../src/core/heap.js";
import type { Clock } from "../../src/engine/clock.js";

/** No story takes nearly this many, unless something spins. */
const MOST_EVENTS = 1_000_000;

interface Event {
  readonly time: number;
  readonly order: number;
  run(): void;
}

/** Virtual time and seeded chance. It runs one event at a time, and then all the promises which that one settled. */
export class Scheduler {
  now = Date.UTC(2025, 0);
  /** From 0 up to 1. */
  readonly random: () => number;
  readonly #events = new Heap<Event>((a, b) => a.time - b.time || a.order - b.order);
  #scheduled = 0;

  constructor(seed: number) {
    this.random = randomFrom(seed);
  }

  chance(share: number): boolean {
    return this.random() < share;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)] as Item;
  }

  after(millis: number, run: () => void): void {
    this.#events.add({ time: this.now + millis, order: this.#scheduled++, run });
  }

  /** For what happens inside the simulation. A test moves time on with `until`. */
  sleep(millis: number): Promise<void> {
    return new Promise((resolve) => this.after(millis, resolve));
  }

  /** Runs events until `work` settles, and fails if that takes longer than `patience`. */
  async until<Result>(work: Promise<Result>, patience = 60_000): Promise<Result> {
    const deadline = this.now + patience;
    let settled = false;
    const settle = (): void => {
      settled = true;
    };
    work.then(settle, settle);
    for (await setImmediate(); !settled; await setImmediate()) {
      if (this.#scheduled > MOST_EVENTS) throw new Error("the simulation does not come to rest");
      const event = this.#events.first;
      if (!event || event.time > deadline) throw new Error(`a call did not settle in ${patience} ms`);
      this.#events.takeFirst();
      this.now = event.time;
      event.run();
    }
    return work;
  }
}

/** One process's clock. While the process is frozen, nothing that it waits for reaches it. */
export class VirtualClock implements Clock {
  readonly #origin: number;
  #missed: (() => void)[] | undefined;

  constructor(private readonly scheduler: Scheduler) {
    this.#origin = scheduler.now - scheduler.random() * 1_000;
  }

  now(): number {
    return this.scheduler.now - this.#origin;
  }

  after(millis: number, callback: () => void): () => void {
    let cancelled = false;
    const fire = (): void => {
      if (this.#missed) this.#missed.push(fire);
      else if (!cancelled) callback();
    };
    this.scheduler.after(millis, fire);
    return () => {
      cancelled = true;
    };
  }

  soon(callback: () => void): void {
    this.after(0, callback);
  }

  randomId(): string {
    return this.scheduler.random().toString(16).slice(2).padEnd(8, "0");
  }

  freeze(): void {
    this.#missed ??= [];
  }

  thaw(): void {
    for (const fire of this.#missed ?? []) this.scheduler.after(0, fire);
    this.#missed = undefined;
  }
}
