import { OUTAGE_AFTER } from "../core/commands/due.js";
import { RecentStalls } from "./horizon.js";
import type { Replica } from "./replica.js";

/** A try that begins later than this after the last one ended was not waiting for it. */
const PAUSE_MS = 2_000;

/** The holders that a longer turn answers have lost that much of their TTL. */
const LONG_TURN_MS = 250;

/** Notices that a namespace's commands were held up: by a lock, a load, a long turn or failures. */
export class Stalls {
  readonly longTurns = new RecentStalls();
  #since = 0;
  #lastWrite = -Infinity;
  #lastEnd = -Infinity;

  constructor(
    private readonly replica: Replica,
    private readonly namespace: string,
  ) {}

  /**
   * Comes before each try to write, so that no lease runs out whose renewal was among those held up. `arrived` is when
   * the oldest waiting command did.
   */
  beforeTry(arrived: number): Promise<void> | undefined {
    const now = this.replica.clock.now();
    this.#since = Math.min(Math.max(arrived, this.#lastWrite), now - this.#lastEnd > PAUSE_MS ? now : this.#since);
    const stalled = now - this.#since;
    return stalled > OUTAGE_AFTER ? this.replica.store.recordOutage(this.namespace, stalled) : undefined;
  }

  failed(): void {
    this.#lastEnd = this.replica.clock.now();
  }

  /** A turn that began at that time has committed. */
  wrote(started: number): void {
    this.#since = started;
    this.#lastWrite = started;
    this.#lastEnd = this.replica.clock.now();
    if (this.#lastEnd - started > LONG_TURN_MS) this.longTurns.note(started, this.#lastEnd);
  }
}
