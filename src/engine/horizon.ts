// A renewal that arrived in time must find its lease, however long we took to get to it. So leases and heartbeats run
// out only up to a horizon: the time up to which every renewal has been dealt with. All times here are the replica's.
import { OUTAGE_AFTER } from "../core/commands/due.js";
import type { Clock } from "./clock.js";

const TICK_MS = 50;
/** A tick that is later than this shows that the process stood still. */
const LATE_TICK_MS = 50;
/** Time enough to read the renewals that piled up in a stall so long that it gives grace. */
const AFTER_OUTAGE_MS = 500;
/** However far another replica says that it is behind. */
const MOST_FOR_OTHERS_MS = 2 * OUTAGE_AFTER;

/** Each stall holds the horizon at its start for as long again as it lasted, while holders catch up. */
export class RecentStalls {
  #stalls: { readonly start: number; readonly until: number }[] = [];

  note(start: number, end: number): void {
    const until = end + (end - start > OUTAGE_AFTER ? AFTER_OUTAGE_MS : end - start);
    this.#stalls = [...this.#stalls.filter((stall) => stall.until > end), { start, until }];
  }

  /** Infinity if none holds it. */
  horizonAt(now: number): number {
    return this.#stalls.find(({ until }) => until > now)?.start ?? Infinity;
  }
}

/** What holds the horizon back in every namespace: a stall of this process, or another replica that is behind. */
export class Horizon {
  /** As of the last beat. */
  ofOthers = Infinity;
  readonly #stalls = new RecentStalls();
  #lastTick = Infinity;
  #cancel: (() => void) | undefined;

  constructor(private readonly clock: Pick<Clock, "now" | "after">) {}

  start(): void {
    this.#noticeStall();
    this.#lastTick = this.clock.now();
    this.#cancel = this.clock.after(TICK_MS, () => this.start());
  }

  stop(): void {
    this.#cancel?.();
    this.#lastTick = Infinity;
  }

  get own(): number {
    // After a stall, a turn can come before the tick.
    this.#noticeStall();
    return this.#stalls.horizonAt(this.clock.now());
  }

  get time(): number {
    return Math.min(this.own, Math.max(this.ofOthers, this.clock.now() - MOST_FOR_OTHERS_MS));
  }

  #noticeStall(): void {
    const now = this.clock.now();
    if (now - this.#lastTick <= TICK_MS + LATE_TICK_MS) return;
    this.#stalls.note(this.#lastTick, now);
    this.#lastTick = now;
  }
}
