import type { Clock } from "./clock.js";

/** How much faster the database's clock may run than this process's. */
const DRIFT = 0.001;
const TRUSTED_MS = 5_000;

/** The database's clock, between readings of it. */
export class DatabaseClock {
  #offset = Number.NaN;
  #observed = -Infinity;

  constructor(private readonly clock: Pick<Clock, "now">) {}

  /** Takes a reading that the database made after `sent`, by the replica's clock, and that has just arrived. */
  observe(reading: number, sent: number): void {
    const now = this.clock.now();
    const kept = this.#offset + (now - this.#observed) * DRIFT;
    // Readings are rounded to a millisecond. One that contradicts the kept offset means that the clock was set.
    const [least, most] = [reading - 0.5 - now, reading + 0.5 - sent];
    this.#offset = kept >= least ? Math.min(kept, most) : most;
    this.#observed = now;
  }

  estimate(): number {
    return Math.ceil(this.clock.now() + this.#offset);
  }

  /** A time that the clock has not passed, so that no TTL counted from it is short. Undefined with no fresh reading. */
  atLatest(): number | undefined {
    const now = this.clock.now();
    const age = now - this.#observed;
    return age > TRUSTED_MS ? undefined : Math.ceil(now + this.#offset + age * DRIFT);
  }
}
