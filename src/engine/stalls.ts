import { OUTAGE_AFTER } from "../core/commands/due.js";
import type { Replica } from "./replica.js";

/** A try that begins later than this after the last one ended was not waiting for it. */
const PAUSE_MS = 2_000;

/** Notices that a namespace's commands were held up, by a lock or a long turn, for as long as an outage. */
export class Stalls {
  #since = 0;
  #lastEnd = -Infinity;

  constructor(
    private readonly replica: Replica,
    private readonly namespace: string,
  ) {}

  /** Comes before each try to write, so that no lease runs out whose renewal was among those held up. */
  async beforeTry(): Promise<void> {
    const now = this.replica.clock.now();
    if (now - this.#lastEnd > PAUSE_MS) this.#since = now;
    if (now - this.#since > OUTAGE_AFTER) await this.replica.store.recordOutage(this.namespace, now - this.#since);
  }

  blocked(): void {
    this.#lastEnd = this.replica.clock.now();
  }

  /** A turn that began at that time has committed. */
  wrote(started: number): void {
    this.#since = started;
    this.#lastEnd = this.replica.clock.now();
  }
}
